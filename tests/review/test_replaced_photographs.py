import pytest

from curatorium.catalog.models import Object
from curatorium.inference.proposals.models import Proposal
from curatorium.review.acceptance_window import audits_needed
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.models import Item
from curatorium.review.queries import HouseRules, with_review_state
from curatorium.review.queues import QUEUES
from tests.support.making import (
    command,
    make_collection,
    make_run,
    picture,
    review,
    scratch,
    values,
    work_off,
    write_table,
)


def replace_photographs(*ids):
    folder = scratch()
    for one in ids:
        picture(f"another of {one}").save(folder / f"new-{one}.jpg")
    table = write_table([{"id": one, "title": one, "image": f"new-{one}.jpg"} for one in ids], folder)
    assert command("import", table, "--collection", "Museum").status == 0


def peru(ids):
    return make_run(make_collection([{"id": one} for one in ids]), {one: {"origin": "Peru"} for one in ids})


@pytest.fixture
def three(db):
    return peru("abc")


def test_nothing_serves_its_proposals(three, curator, desk, api):
    client = desk(curator)
    assert client.next_id() == "a"
    replace_photographs("a")
    assert api(curator).post("/api/v1/review/next/").json()["object"]["external_id"] != "a"
    [(*_, group)] = client.get("/review/bulk/").context["groups"]
    assert len(group.proposals) == with_review_state(Object.objects.all(), "open").count() == 2
    assert client.get("/review/progress/").context["overall"]["left"] == 2
    assert "a" not in {client.next_id(f"?queue={key}") for key in QUEUES}


def test_a_page_left_open_cannot_accept_them_and_keeps_its_typing(three, curator, desk, api):
    client, proposal = desk(curator), three.proposals.get(object__external_id="a")
    page, grid = client.open("a"), client.get(f"/review/bulk/{proposal.pk}/")
    replace_photographs("a")
    assert client.submit(grid).status_code == 409
    for sent in (page, client.open("a")):
        for form in ({"accept_all": ""}, {"action_origin": "accept"}):
            assert client.submit(sent, **form).status_code in (400, 409)
    asked = {"version": proposal.object.version, "request_key": "k"}
    asked["decisions"] = [{"proposal": proposal.pk, "action": "accept"}]
    assert api(curator).post(f"/api/v1/review/{page.context['item'].pk}/decide/", asked).status_code == 400
    assert values("a", "origin") == []
    refused = client.submit(page, action_origin="correct", value_origin="Chile")
    assert "since been replaced" in refused.text
    assert "Peru" not in refused.text
    client.submit(refused)
    assert values("a", "origin") == ["Chile"]


def test_auto_accept_leaves_them_and_does_not_wait_for_their_audit(curator, admin, engine):
    audits = [str(number) for number in range(audits_needed(0.5))]
    run = peru([*audits, "audit", "a", "b"])
    Proposal.objects.update(confidence=0.9)
    Item.objects.update(draw=0.1)
    Item.objects.filter(object__external_id__in="ab").update(draw=0.9)
    set_house_rules(admin, HouseRules(0, 0.5, 0.5, fill_empty=True))
    command("judge", "--run", run.pk)
    replace_photographs("audit", "a")
    for one in audits:
        review(curator, run, one, origin="accept")
    work_off()
    assert [values(one, "origin") for one in "ab"] == [[], ["Peru"]]
