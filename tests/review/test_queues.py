from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from curatorium.catalog.actions import ensure_collection, open_collections
from curatorium.catalog.models import Object
from curatorium.inference.proposals.models import Proposal
from curatorium.review.assignments import make_queue
from curatorium.review.decision_core import reserve
from curatorium.review.enqueue import enqueue
from curatorium.review.models import Decision, Item, Submission
from curatorium.review.queries import with_review_state, with_verdict
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, make_run, make_user, review, values, write_table


def test_each_queue_serves_its_own(run, engine, curator, desk):
    Proposal.objects.update(confidence=0.9)
    Proposal.objects.filter(value="Peru").update(confidence=0.2)
    command("judge", "--run", run.pk)
    for key, first in {"uncatalogued": "007", "errors": "1990.1", "unsure": "007", "source": None}.items():
        assert desk(curator).next_id(f"?queue={key}") == first
        Item.objects.update(reserved_by=None, reserved_until=None)
    assert desk(curator).next("?queue=nothing").status_code == 400


def test_a_record_at_odds_with_itself_is_a_likely_error(engine, curator, desk):
    museum = make_collection([{"id": "a", "creator": "Jan Steen (1626–1679)", "date": "1850"}], images=False)
    command("judge", "--run", make_run(museum, {"a": {"period": "1850"}}).pk)
    assert "died in 1679" in desk(curator).next("?queue=errors").text


def test_regions_and_scripts_take_turns(curator, desk):
    rows = [("Italy", "A"), ("Italy", "B"), ("Italy", "C"), ("Mali", "D"), ("Italy", "كتاب")]
    museum = make_collection([{"id": t, "origin": o, "title": t} for o, t in rows], images=False)
    run, seen = make_run(museum, {title: {"period": "1800"} for _, title in rows}), []
    while one := desk(curator).next_id("?queue=neglected"):
        seen.append(one)
        review(curator, run, one, period="accept")
    assert (set(seen[:3]), seen[3:]) == ({"A", "D", "كتاب"}, ["B", "C"])
    assert desk(curator).get("/review/progress/").context["overall"]["by_people"] == 5


def test_the_audit_is_drawn_at_random_and_gives_no_verdict_away(judged, curator, desk, api):
    Item.objects.filter(object__external_id="1990.1").update(draw=0)
    page = desk(curator).next("?queue=audit")
    assert page.context["object"].external_id == "1990.1"
    assert not any(word in page.text for word in ("Incorrect", "✓ Correct", "suggestion", 'name="accept_all'))
    assert desk(curator).next_id("?queue=errors") is None
    assert not with_verdict(Object.objects.all(), "incorrect").exists()
    assert {one["verdict"] for one in api(curator).post("/api/v1/review/next/").json()["proposals"]} == {None}
    desk(curator).send("1990.1", action_origin="accept", action_period="accept")
    assert values("1990.1", "origin") == ["Korea"]
    assert {(one.way, one.verdict.label) for one in Decision.objects.all()} == {
        *(("audit", "incorrect"), ("audit", "correct"))
    }


def test_a_change_in_the_source_waits_for_a_person(run, curator, desk):
    review(curator, run, "1990.1", origin="keep")
    command(
        "import", write_table([{"id": "1990.1", "origin": "Seoul"}], images=False), "--collection", "Museum"
    )
    page = desk(curator).next("?queue=source")
    assert "The source now says" in page.text
    assert not page.context["can_accept_all"]
    desk(curator).send("1990.1", action_origin="accept")
    claim = page.context["object"].claims.get(field="origin", current=True)
    assert (claim.wording, claim.source.kind) == ("Seoul", "import")
    assert Decision.objects.latest("pk").proposal_right is None


def test_an_assigned_selection_comes_first_until_it_is_removed(run, curator, admin, desk):
    queue = make_queue(admin, "Spies", Object.objects.filter(external_id="007"))
    desk(admin).post(f"/review/queues/{queue.key}/assign/", {"person": curator.pk})
    assert desk(curator).next_id() == "007"
    assert desk(curator).post(f"/review/queues/{queue.pk}/remove/").status_code == 403
    desk(admin).post(f"/review/queues/{queue.pk}/remove/")
    item = run.items.get(object__external_id="007")
    form = {"version": item.object.version, "request_key": "k", "accept_all": ""}
    reply = desk(curator).post(
        f"/review/{item.pk}/?queue={queue.key}", form, headers={"Accept": "application/json"}
    )
    assert desk(curator).get(reply.json()["next"]).context["object"].external_id == "1990.10"


def test_a_skip_is_ones_own(run, curator, admin, desk):
    desk(curator).next()
    desk(curator).send("1990.10", skip="")
    assert desk(curator).next_id() == "1990.1"
    assert desk(curator).next_id("?queue=skipped") == "1990.10"
    desk(curator).send("1990.10", skip="")
    assert desk(admin).next_id() == "1990.10"


def test_a_flag_goes_to_the_colleague_who_is_named(run, curator, admin, desk):
    desk(curator).send("1990.10", flag="", flag_to=admin.pk, flag_note="Is it a late impression?")
    other = desk(make_user("curator"))
    assert (other.next_id("?queue=flagged"), other.next_id()) == (None, "1990.1")
    assert "Is it a late impression?" in desk(admin).next("?queue=flagged").text
    assert with_review_state(Object.objects.all(), "flagged").get().external_id == "1990.10"
    desk(admin).send("1990.10", accept_all="")
    assert desk(admin).next_id("?queue=flagged") is None


def test_a_preloaded_item_is_given_up_last_and_a_hold_expires(run, curator, desk):
    item = desk(curator).next().context["item"]
    assert desk(curator).post(f"/review/{item.pk}/ahead/").context["object"].external_id == "1990.1"
    assert [desk(make_user("curator")).next_id() for _ in range(3)] == ["007", "1990.1", None]
    late = desk(make_user("curator"))
    assert "has this open too" in late.get(f"/review/{item.pk}/").text
    Item.objects.filter(pk=item.pk).update(reserved_until=timezone.now() - timedelta(seconds=1))
    assert late.next_id() == "1990.10"


@pytest.mark.parametrize("since", ["nothing", "skipped", "taken", "assigned", "closed", "another run"])
def test_saving_leads_to_the_preloaded_item_only_while_that_is_next(run, curator, admin, desk, since):
    item, query = desk(curator).next().context["item"], "?collection=Museum"
    preloaded = desk(curator).post(f"/review/{item.pk}/ahead/").context["item"]
    if since == "skipped":
        preloaded.skips.create(user=curator)
    elif since == "taken":
        reserve(admin, preloaded)
    elif since == "assigned":
        queue = make_queue(admin, "Spies", Object.objects.filter(external_id="007"))
        curator.assignments.create(queue=queue.key)
    elif since == "closed":
        Item.objects.filter(pk=preloaded.pk).update(collection=ensure_collection("Closed"))
        open_collections(admin, curator, [run.collection])
        query = ""
    elif since == "another run":
        query = f"?run={make_run(run.collection, {'007': {'period': '1500'}}, 'Later').pk}"
    form = {"version": item.object.version, "request_key": "k", "accept_all": ""}
    reply = desk(curator).post(f"/review/{item.pk}/{query}", form, headers={"Accept": "application/json"})
    following = Item.objects.get(pk=reply.json()["stamp"].split()[0])
    assert following.object.external_id == ("1990.1" if since == "nothing" else "007")
    assert (following.reserved_by, following.reserved_ahead) == (curator, False)


def test_a_retried_proposal_reopens_its_item(run, curator):
    item = review(curator, run, "007", origin="accept").decisions.get().item
    Proposal.objects.create(run=run, object=item.object, field="period", status="proposed", value="1500")
    enqueue(run)
    assert list(run.items.filter(state="open").values_list("stratum__by_people", flat=True)) == [0, 0, 0]


def test_bulk_review_is_one_submission_and_leaves_other_fields_waiting(curator, admin, desk):
    rows = [{"id": "a"}, {"id": "b", "origin": "Chile"}, {"id": "c"}, {"id": "d"}, {"id": "audited"}]
    proposals = {row["id"]: {"origin": "Peru", "title": row["id"]} for row in rows}
    run = make_run(make_collection(rows, images=False), proposals)
    Item.objects.filter(object__external_id="audited").update(audit=True)
    [(_, value, group)] = desk(curator).get("/review/bulk/").context["groups"]
    assert (value, len(group.undisputed), len(group.disputed)) == ("Peru", 3, 1)
    example = group.proposals[0]
    cards = desk(curator).get(f"/review/bulk/{example}/").context["cards"]
    assert [ticked for _, _, ticked in cards] == [True, True, True, False]

    form = {f"version-{row.proposal.pk}": obj.version for obj, row, _ in cards} | {"request_key": "k"}
    ticked = [row.proposal.pk for _, row, ticked in cards if ticked]
    review(admin, run, "d", origin=("correct", "Mali"))
    assert desk(curator).post(f"/review/bulk/{example}/", {**form, "proposal": ticked}).status_code == 409
    assert values("a", "origin") == []
    desk(curator).post(f"/review/bulk/{example}/", {**form, "proposal": ticked[:2]})
    assert [values(one, "origin") for one in "abcd"] == [["Peru"], ["Chile"], ["Peru"], ["Mali"]]
    assert desk(curator).next_id() == "a"
    undo(curator, Submission.objects.get(user=curator))
    assert values("a", "origin") == values("c", "origin") == []


def test_an_unjudged_repeat_of_the_catalogue_is_not_counted_as_catalogued_otherwise(curator, desk):
    rows = [{"id": "a", "origin": "Peru"}, {"id": "b", "origin": "Chile"}, {"id": "c"}]
    make_run(make_collection(rows, images=False), {one: {"origin": "Peru"} for one in "abc"})
    assert "3 objects, 1 of them catalogued otherwise" in desk(curator).get("/review/bulk/").text


def test_exceptions_do_not_come_back_ticked(curator, desk):
    run = make_run(
        make_collection([{"id": one} for one in "abc"], images=False),
        {one: {"origin": "Peru"} for one in "abc"},
    )
    ids, client = list(run.proposals.values_list("pk", flat=True)), desk(curator)
    client.post(
        f"/review/bulk/{ids[0]}/",
        {f"version-{pk}": 1 for pk in ids} | {"request_key": "k", "proposal": ids[0]},
    )
    assert client.get("/review/bulk/").context["groups"] == []
    assert client.next_id() == "b"


@pytest.mark.parametrize(
    "path",
    [
        "/review/",
        "/review/queues/",
        "/review/bulk/",
        "grid",
        "/review/progress/",
        "/judge/",
        "/judge/auto-accept/",
    ],
)
def test_pages_make_as_many_queries_for_much_as_for_little(path, admin, engine, desk):
    def queries_with(name, size, fields):
        ids = [f"{name}{number}" for number in range(size)]
        museum = make_collection(
            [{"id": one, **dict.fromkeys(fields, "Peru")} for one in ids], name, images=False
        )
        run = make_run(museum, {one: dict.fromkeys(fields, "Peru") for one in ids}, name)
        command("judge", "--run", run.pk)
        make_queue(admin, name, museum.holdings.all())
        for one in ids[: size // 2]:
            run.items.filter(object__external_id=one).update(audit=True)
            review(admin, run, one, **dict.fromkeys(fields, "reject"))
        Item.objects.update(reserved_by=None, reserved_until=None)
        client = desk(admin)
        url = f"/review/bulk/{run.proposals.latest('pk').pk}/" if path == "grid" else path
        with CaptureQueriesContext(connection) as made:
            assert client.get(url, {"run": run.pk}, follow=True).status_code == 200
        counted = [query["sql"] for query in made if "'quiet', 'replaced'" not in query["sql"]]  # by index
        assert not any(word in sql for sql in counted for word in ("COUNT(", "OFFSET", "RANDOM", "RAND("))
        return len(made)

    assert (
        queries_with("Small", 4, ["origin"]) == queries_with("Large", 10, ["origin", "culture", "title"]) < 35
    )


def test_the_next_item_follows_a_change_in_what_is_open_to_the_person(run, curator, desk):
    elsewhere = ensure_collection("Elsewhere")
    for opened, is_served in ((None, True), ([elsewhere], False), ([run.collection], True), ([], False)):
        curator.sees_all_collections = opened is None
        curator.save()
        curator.collections.set(opened or [])
        assert bool(desk(curator).next_id()) == is_served
