"""Withholding selections, and who may lift what."""

import random

import pytest
from django.core.exceptions import PermissionDenied

from curatorium.catalog import holds
from curatorium.catalog.actions import release, withhold
from curatorium.catalog.holds import undo_withholding, withhold_all
from curatorium.catalog.models import Object, Withholding
from curatorium.core.accounts.models import AuditEntry
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.working import work
from curatorium.datasets.actions import select, start_export
from curatorium.datasets.models import Export
from tests.support.communities import new_reviewer, reviewer_of, signed_in
from tests.support.making import command, make_collection, make_user, work_off, write_table


def withheld():
    return set(Object.objects.filter(withheld=True).values_list("external_id", flat=True))


def named(*ids):
    return Object.objects.filter(external_id__in=ids)


def test_a_curator_withholds_from_browse_after_a_preview_and_undoes_it(objects, curator, admin):
    start_export(select(objects["mask"].collection, "jsonl", None, False), "jsonl", admin)
    work_off()
    download, office = f"/exports/{Export.objects.get().pk}/download/", signed_in(admin)
    desk, path = signed_in(curator), "/withholdings/new/?within=culture%3DNative"
    assert path in desk.get("/objects/?culture=Native").text
    assert "The selection holds 2 objects" in desk.get(path).text
    assert desk.post(path, {"reason": "Asked", "count": 3}).status_code == 409
    assert desk.post(path, {"reason": " ", "count": 2}).status_code == 400
    assert desk.post(path, {"reason": "Asked"}).status_code == 400 and withheld() == {"label"}
    ticked = [objects["mask"].pk, objects["other"].pk]
    page = desk.post(path, {"reason": "Asked", "ticked": ticked}).url
    assert withheld() == {"label", "mask"} and office.get(download).status_code == 409
    assert "Withheld it: Asked" in desk.get(f"/objects/{objects['mask'].pk}/").text
    assert signed_in(make_user("curator")).post(page, {"undo": ""}).status_code == 403
    desk.post(page, {"undo": ""})
    assert withheld() == {"label"} and office.get(download).status_code == 200
    assert AuditEntry.objects.filter(person=str(curator), event="withholding").count() == 2


def test_only_the_community_or_an_admin_with_a_reason_lifts_its_withholding(
    aroha, community, curator, admin, objects
):
    made, mask = withhold_all(aroha, Object.objects.all(), "Tapu"), objects["mask"]
    assert withheld() == {"cloak", "mask", "label"} and made.size == 3
    assert "Ngāti Awa" in release(curator, mask) and "mask" in withheld()
    for person in (curator, new_reviewer(Object.objects.all())):
        with pytest.raises(PermissionDenied):
            undo_withholding(person, made, "I say so")
    with pytest.raises(PermissionDenied):
        release(curator, mask, "I say so")
    for by in (admin, None):
        with pytest.raises(Refused, match="Give a reason"):
            undo_withholding(by, made)
    assert release(admin, mask) and not release(admin, mask, "It is a replica")
    own = signed_in(aroha)
    assert "has lifted a withholding" in own.get("/", follow=True).text
    for path in (f"/community/objects/{mask.pk}/", f"/withholdings/{made.pk}/"):
        assert "It is a replica" in (page := own.get(path).text) and str(admin) in page
    undo_withholding(reviewer_of(community), made)
    assert withheld() == {"label"}
    assert "stays withheld" in release(aroha, objects["label"]) and withheld() == {"label"}


def test_a_hold_reaches_the_same_photograph_elsewhere_without_telling_of_it(aroha, curator, objects):
    copy = make_collection([{"id": "mask", "title": "Xanadu copy"}], "Elsewhere").holdings.get()
    own, path = signed_in(aroha), f"/community/objects/{objects['mask'].pk}/"
    page = own.post(path, {"do": "withhold", "withholding_reason": "Tapu"}, follow=True)
    assert "Xanadu" not in page.text and Object.objects.get(pk=copy.pk).withheld
    assert "same photograph" in release(curator, copy)
    own.post(path, {"do": "release"})
    assert withheld() == {"label"}


def test_a_label_that_arrives_meanwhile_outlasts_the_undo(objects, curator):
    made = withhold_all(curator, named("mask", "cloak"), "Asked")
    rows = [{"id": "mask", "knowledge_labels": "TK Secret / Sacred"}]
    command("import", write_table(rows, images=False), "--collection", "Museum")
    undo_withholding(curator, made)
    assert withheld() == {"label", "mask"}


def test_an_object_is_withheld_while_any_reason_stands(objects, aroha, curator, admin):
    chance, haida = random.Random(21), new_reviewer(Object.objects.all())
    reasons = {name: {"own"} if name == "label" else set() for name in objects}
    made = []
    for step in range(80):
        name, by = chance.choice(sorted(objects)), chance.choice([aroha, haida, curator])
        action = chance.choice(["all", "undo", "undo", "release", "one", "overrule"])
        if action == "all":
            names = {"mask", *chance.sample(sorted(objects), 2)}
            made.append(withhold_all(by, named(*names), f"Reason {step}"))
            for one in names - ({"other"} if by == aroha else set()):
                reasons[one].add(made[-1])
        elif action == "undo" and made:
            undo_withholding((undone := made.pop(chance.randrange(len(made)))).user, undone)
            for held in reasons.values():
                held.discard(undone)
        elif action == "release":
            release(by, objects[name])
            reasons[name] = {one for one in reasons[name] if getattr(one, "user", curator) != by}
        elif action == "one":
            withhold(curator, objects[name], "Alone")
            reasons[name].add("own")
        elif action == "overrule":
            release(admin, objects[name], "Overruled")
            reasons[name] = set()
        assert withheld() == {one for one in reasons if reasons[one]}, (step, action)


def test_a_large_selection_is_a_job_that_can_be_undone_half_way(objects, curator, monkeypatch):
    monkeypatch.setattr(holds, "AT_ONCE", 1)
    made = withhold_all(curator, Object.objects.all(), "Asked")
    assert withhold_all(curator, Object.objects.all(), "Asked") == made
    for _ in range(2):
        work(take(free_chunks(Queue.FILES)))
    in_hand = take(free_chunks(Queue.FILES))
    assert withheld() == {"cloak", "mask", "label"}
    assert "2 of 4" in signed_in(curator).get(f"/withholdings/{made.pk}/").text
    undo_withholding(curator, made)
    work(in_hand)
    work_off()
    assert withheld() == {"label"} and not made.holds.filter(lifted=None).exists()


def test_the_command(objects, monkeypatch):
    monkeypatch.setattr(holds, "AT_ONCE", 1)
    for wrong in (
        [],
        ["--within", "cultur=Native"],
        ["--within", "mask"],
        ["--collection", "Museum", "--id", "x"],
    ):
        assert command("withhold", "--reason", "Asked", *wrong).status == 2
    native = ["--within", "https://museum.example/objects/?culture=Native&sort=title"]
    assert command("withhold", *native, "--dry-run").json == {"count": 2}
    assert command("withhold", *native).status == 2 and withheld() == {"label"}
    first = command("withhold", *native, "--reason", "Asked").json
    command("withhold", "--collection", "museum", "--id", "mask", "--id", "other", "--reason", "Too")
    assert first["standing"] == 2 and len(withheld()) == 4
    assert command("withhold", "--undo", first["withholding"]).json["standing"] == 0
    assert withheld() == {"label", "mask", "other"}
    assert [one["undone"] for one in command("withhold", "--list").json] == [True, False]


def test_the_api(objects, curator, api):
    script, body = api(curator), {"collection": "Museum", "within": "q=mask", "reason": "Asked"}
    assert script.post("/api/v1/withholdings/", body | {"dry_run": True}).json()["count"] == 1
    assert script.post("/api/v1/withholdings/", body | {"count": 2}).status_code == 409
    for wrong in ({"whithin": ""}, {"external_ids": []}, {"reason": ""}):
        assert script.post("/api/v1/withholdings/", body | wrong).status_code == 400
    assert not Withholding.objects.exists()
    made = script.post("/api/v1/withholdings/", body).json()
    assert (made["standing"], made["user"], made["community"], made["job"]) == (1, str(curator), None, None)
    assert script.post("/api/v1/withholdings/", body).json()["id"] == made["id"]
    assert script.post(f"/api/v1/withholdings/{made['id']}/undo/").json()["standing"] == 0
    assert withheld() == {"label"}
