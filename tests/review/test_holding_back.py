"""What Accept all, bulk review and auto-accept leave to a choice on the field itself."""

import pytest

from curatorium.catalog.models import Claim
from curatorium.datasets.snapshots.queries import read_rows
from curatorium.inference.proposals.models import Proposal
from curatorium.review.acceptance_window import audits_needed
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.models import Item
from curatorium.review.queries import HouseRules
from curatorium.review.statements import Statement
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, make_run, review, values, work_off
from tests.support.snapshots import edit, frozen

AUDITS = [f"audit {number}" for number in range(audits_needed(0.5) + 1)]


def broadened(run, user):
    run.proposals.filter(object__external_id="a").update(evidence={"broadened": True})


def broadened_elsewhere(run, user):
    run.proposals.filter(object__external_id="a").update(best_guess="Cusco")


def weak(run, user):
    run.proposals.filter(object__external_id="a").update(evidence={"shown": {"weak_lead": True}})


def earlier(run, value="Peru"):
    return make_run(run.collection, {"a": {"origin": value}}, "Earlier")


def rejected(run, user):
    review(user, earlier(run), "a", origin="reject")


def rejected_in_other_words(run, user):
    review(user, earlier(run, "Perú."), "a", origin="reject")


def kept_empty(run, user):
    review(user, earlier(run), "a", origin="keep")


def removed_by_hand(run, user):
    edit(user, "a", "origin", Statement("Peru"))
    edit(user, "a", "origin")


REASONS = [
    broadened,
    broadened_elsewhere,
    weak,
    rejected,
    rejected_in_other_words,
    kept_empty,
    removed_by_hand,
]


@pytest.fixture
def peru(db):
    ids = [AUDITS[0], "a", "b", "c", *AUDITS[1:]]
    museum = make_collection([{"id": one} for one in ids], images=False)
    return make_run(museum, {one: {"origin": "Peru"} for one in ids})


def page_of(client, run, external_id):
    return client.get(f"/review/{run.items.get(object__external_id=external_id).pk}/")


@pytest.mark.parametrize("reason", REASONS)
def test_only_a_choice_on_the_field_accepts_it(peru, curator, admin, desk, reason):
    reason(peru, admin)
    client = desk(curator)
    page = page_of(client, peru, "a")
    assert not page.context["can_accept_all"]
    assert any(why in page.text for why in ("Too vague", "Turned down"))
    assert client.submit(page, accept_all="").status_code == 400

    proposal, other = (peru.proposals.get(object__external_id=one) for one in "ab")
    grid = client.get(f"/review/bulk/{other.pk}/")
    assert proposal not in [row.proposal for _, row, _ in grid.context["cards"]]
    forced = {"proposal": proposal.pk, f"version-{proposal.pk}": proposal.object.version}
    assert "no longer open to bulk review" in client.submit(grid, **forced).text
    assert values("a", "origin") == []

    client.submit(page, action_origin="accept")
    assert values("a", "origin") == ["Peru"]


@pytest.mark.parametrize("reason", REASONS)
def test_auto_accept_leaves_it(peru, curator, admin, engine, reason):
    reason(peru, admin)
    Proposal.objects.update(confidence=0.9)
    Item.objects.update(draw=0.9)
    Item.objects.filter(object__external_id__in=AUDITS).update(draw=0.1)
    set_house_rules(admin, HouseRules(0, 0.5, 0.5, fill_empty=True))
    command("judge", "--run", peru.pk)
    for one in AUDITS:
        review(curator, peru, one, origin="accept")
    work_off()
    assert [values(one, "origin") for one in "abc"] == [[], ["Peru"], ["Peru"]]


def test_a_region_is_no_culture(museum, curator, desk):
    make_run(museum, {"007": {"culture": "Sub-Saharan Africa", "medium": "Wood"}})
    desk(curator).send("007", accept_all="")
    assert (values("007", "culture"), values("007", "medium")) == ([], ["Wood"])


@pytest.mark.parametrize("since", ["undone", "of another value"])
def test_a_rejection_holds_only_while_it_stands_and_for_its_value(peru, curator, admin, desk, since):
    if since == "undone":
        undo(admin, review(admin, earlier(peru), "a", origin="reject"))
    else:
        review(admin, earlier(peru, "Chile"), "a", origin="reject")
    client = desk(curator)
    client.submit(page_of(client, peru, "a"), accept_all="")
    assert values("a", "origin") == ["Peru"]


def test_accept_all_takes_no_proposal_that_came_after_the_page(run, curator, desk):
    client = desk(curator)
    page = client.open("007")
    Proposal.objects.create(
        run=run, object=page.context["object"], field="period", status="proposed", value="1500"
    )
    client.submit(page, accept_all="")
    assert (values("007", "origin"), values("007", "period")) == (["Peru"], [])
    assert Item.objects.get(object__external_id="007").state == "partly"


def test_a_verdict_that_came_after_the_page_changes_no_keys_meaning(run, curator, desk, engine):
    client = desk(curator)
    page = client.open("1990.10")
    command("judge", "--run", run.pk)
    assert client.submit(page, action_creator="accept").status_code == 409  # it said "Accept and replace"
    client.submit(page, accept_all="")
    assert not Claim.objects.get(field="creator").confirmed


@pytest.mark.parametrize("is_judged", [False, True])
def test_accept_all_vouches_only_for_what_the_proposal_bears_out(run, curator, desk, engine, is_judged):
    if is_judged:
        command("judge", "--run", run.pk)
    client = desk(curator)
    client.submit(client.open("1990.1"), accept_all="")
    assert {row.field: row.trust for row in read_rows(frozen())} == {"period": "person"}
    assert values("1990.1", "origin") == ["Korea"]
    item = Item.objects.get(object__external_id="1990.1")
    assert item.state == "done"
    assert "left unchecked" in client.get(f"/objects/{item.object_id}/").text


def test_agreeing_with_one_value_does_not_vouch_for_another(run, curator, desk):
    [germany] = Claim.objects.filter(wording="Germany")
    Claim.objects.create(object=germany.object, field="origin", wording="Italy", source=germany.source)
    desk(curator).send("1990.10", accept_all="")
    held = germany.object.claims.filter(field="origin", current=True)
    assert dict(held.values_list("wording", "confirmed")) == {"Germany": True, "Italy": False}
