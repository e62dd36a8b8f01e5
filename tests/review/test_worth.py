"""What a run on all the evidence queues, what it replaces, and what the desk shows of its evidence."""

from datetime import timedelta

import pytest
from django.utils import timezone

from curatorium.catalog.models import Object
from curatorium.inference.evidence import Evidence, EvidenceKind, stored_evidence
from curatorium.inference.proposals.models import Proposal, Run
from curatorium.judging.actions import record_verdicts, verdicts_by_rule
from curatorium.review import assignments, queues
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.enqueue import enqueue
from curatorium.review.models import Item
from curatorium.review.queries import HouseRules
from curatorium.review.worth import findings_of
from tests.support.making import command, make_collection, make_run, make_user, review, values

DESCRIPTION = "A <stool> of cedar, carved by Osei Bonsu for a chief."
QUOTED = Evidence(EvidenceKind.RECORD, "carved by Osei Bonsu", "description")
GAP = {"value": "Osei Bonsu", "items": [QUOTED], "reason": "The description says so."}
DOUBT = {"value": "Japan", "doubt": True}


@pytest.fixture
def museum(db):
    rows = [
        {"id": "stool", "title": "Stool", "origin": "Ghana", "description": DESCRIPTION},
        {"id": "print", "creator": "Hokusai (1760–1849)", "origin": "Peru"},
        {"id": "jar", "title": "Moon jar", "creator": "Unknown", "origin": "Korea"},
    ]
    return make_collection(rows, images=False)


def propose(museum, said, run=None):
    """`said` has each object's proposals by field: a value, or a dict with more."""
    run = run or Run.objects.create(collection=museum, evidence="all", engine={"model": "none"})
    for name, fields in said.items():
        for field, one in fields.items():
            one = {"value": one} if isinstance(one, str) else one
            evidence = stored_evidence(one.get("items", ()), one.get("reason", ""), one.get("hint", ""))
            run.proposals.create(
                object=museum.holdings.get(external_id=name),
                field=field,
                status=Proposal.Status.PROPOSED if one["value"] else Proposal.Status.ABSTAINED,
                value=one["value"],
                alternatives=one.get("alternatives", []),
                confidence=0.9,
                evidence=evidence | {"doubt": one.get("doubt", False)},
            )
    record_verdicts(verdicts_by_rule(run.proposals.all()))
    enqueue(run)
    return run


def drain(client, **asked):
    """All that the API serves, as each object with its values."""
    served = []
    while (reply := client.post("/api/v1/review/next/", asked)).status_code == 200:
        item = reply.json()
        served.append((item["object"]["external_id"], {p["field"]: p["value"] for p in item["proposals"]}))
        decisions = [{"proposal": one["id"], "action": "cannot_tell"} for one in item["proposals"]]
        sent = {"version": item["version"], "request_key": str(item["item"]), "decisions": decisions}
        assert client.post(f"/api/v1/review/{item['item']}/decide/", sent).status_code == 201
    return served


def test_only_gaps_and_doubts_are_queued_unless_all_are_asked_for(museum, api, curator):
    said = {
        "stool": {"creator": GAP, "origin": "Ghana", "period": ""},
        "print": {"creator": "Hiroshige", "origin": DOUBT},
        "jar": {"origin": "China"},
    }
    run = propose(museum, said)
    assert str(findings_of(run)) == "Objects: 2 to review, 1 with nothing worth reviewing."
    assert drain(api(curator)) == [("stool", {"creator": "Osei Bonsu"}), ("print", {"origin": "Japan"})]
    assert not run.items.filter(state="partly")
    assert drain(api(curator), all=True) == [("jar", {"origin": "China"})]
    assert command("score", "--run", run.pk).json["fields"]["origin"]["n"] == 3


@pytest.mark.parametrize(
    ("name", "field", "said", "is_queued"),
    [
        ("jar", "creator", "Kim Hong-do", True),  # "Unknown" is a gap
        ("stool", "creator", "Unknown", False),
        ("print", "origin", {"value": "", "doubt": True, "hint": "East Asia"}, True),
        ("print", "origin", {"value": "Lima, Peru", "doubt": True}, False),
        ("stool", "culture", {"value": "", "hint": "Africa"}, False),
    ],
)
def test_what_helps(museum, name, field, said, is_queued):
    assert findings_of(propose(museum, {name: {field: said}})).waiting == is_queued


def test_a_record_that_contradicts_itself_is_a_doubt(db):
    museum = make_collection([{"id": "a", "creator": "Hokusai (1760–1849)", "date": "1920"}], images=False)
    assert propose(museum, {"a": {"creator": ""}}).items.get().fields == ["creator"]


def test_no_date_is_a_gap_unless_it_has_years(db):
    rows = [
        {"id": "a", "date": "no date"},
        {"id": "b", "date": "no date", "year_begin": 1815, "year_end": 1885},
    ]
    run = propose(make_collection(rows, images=False), {name: {"period": "19th century"} for name in "ab"})
    assert run.items.get(state="open").object.external_id == "a"


def test_it_says_when_nothing_was_found(museum, desk, curator):
    run = propose(museum, {"jar": {"origin": "Korea"}})
    for page in (desk(curator).get(f"/runs/{run.pk}/"), desk(curator).next()):
        assert "found nothing worth reviewing" in page.text
        assert "queue=every" in page.text
    assert desk(curator).get("/review/progress/").context["overall"]["left"] == 0


def test_a_selection_can_show_every_proposal_as_a_scores_review_button_asks(museum, desk, curator):
    propose(museum, {"stool": {"creator": GAP}, "jar": {"origin": "China"}})
    key = assignments.make_queue(curator, "Jars", museum.holdings.filter(external_id="jar")).key
    assert desk(curator).next_id(f"?queue={key}") is None
    assert desk(curator).next_id(f"?queue={key}{queues.WITH_EVERY}") == "jar"


def test_a_new_run_replaces_what_is_undecided_field_by_field(museum, api, curator):
    first = propose(museum, {"stool": {"creator": "Kofi", "period": "1930"}, "print": {"origin": DOUBT}})
    propose(museum, {"stool": {"creator": GAP}, "print": {"origin": "Peru"}})
    enqueue(first)
    assert drain(api(curator)) == [("stool", {"period": "1930"}), ("stool", {"creator": "Osei Bonsu"})]


def test_it_replaces_a_run_on_images_but_not_another_systems(museum, api, curator):
    old = Run.objects.create(collection=museum)
    propose(museum, {"stool": {"title": "Chair", "creator": "Kofi", "origin": "Peru"}}, old)
    make_run(museum, {"stool": {"creator": "Ama"}})
    propose(museum, {"stool": {"creator": GAP}})
    assert drain(api(curator)) == [("stool", {"creator": "Ama"}), ("stool", {"creator": "Osei Bonsu"})]


def test_nobody_is_asked_again_about_what_they_ruled_on(museum, curator):
    said = {"stool": {"creator": GAP}, "print": {"origin": DOUBT}}
    first = propose(museum, said)
    review(curator, first, "stool", creator="reject")
    review(curator, first, "print", origin="keep")
    assert findings_of(propose(museum, said)).is_nothing


def test_what_is_open_or_flagged_stays_and_is_not_queued_twice(museum, desk, curator):
    said = {"stool": {"creator": GAP}, "print": {"origin": DOUBT}}
    first = propose(museum, said)
    page = desk(curator).next()
    assignments.flag(curator, first.items.get(object__external_id="print"), None, "Look")
    assert findings_of(propose(museum, said)).waiting == 0
    assert desk(curator).submit(page, accept_all="").status_code == 302
    assert values("stool", "creator") == ["Osei Bonsu"]
    assert first.items.filter(state="flagged").count() == 1


def test_a_page_left_open_still_saves_after_it_was_replaced(museum, desk, curator):
    first = propose(museum, {"stool": {"creator": GAP, "period": "1930"}})
    page = desk(curator).next()
    first.items.update(reserved_until=timezone.now() - timedelta(minutes=1))
    propose(museum, {"stool": {"creator": "Kofi"}})
    assert desk(curator).submit(page, accept_all="").status_code == 302
    assert (values("stool", "creator"), values("stool", "period")) == (["Osei Bonsu"], ["1930"])


def test_a_retry_that_finds_something_queues_it(museum, api, curator):
    run = propose(museum, {"stool": {"origin": "Ghana"}})
    propose(museum, {"stool": {"creator": GAP}}, run)
    assert drain(api(curator)) == [("stool", {"creator": "Osei Bonsu"})]


def test_audits_are_drawn_from_every_proposal(museum, desk, api, admin):
    run = propose(museum, {"jar": {"origin": "Korea"}, "print": {"creator": "Hokusai", "origin": DOUBT}})
    set_house_rules(admin, HouseRules(audit_share=1))
    assert findings_of(run).waiting == 2
    page = desk(admin).open("print")
    assert {"creator", "origin"} == {row.field.name for row in page.context["rows"]}
    assert "In doubt" not in page.text
    Item.objects.update(reserved_by=None, reserved_until=None)
    set_house_rules(admin, HouseRules())
    assert findings_of(run).waiting == 1
    assert desk(admin).next_id("?queue=audit")
    assert desk(make_user("curator")).next_id("?queue=audit")
    assert run.items.filter(audit=True, state="open").count() == 2


def test_the_desk_shows_the_reason_the_quotation_and_the_count(museum, desk, curator):
    hint = {"value": "", "hint": "Africa", "alternatives": ["Africa", "Asante"]}
    propose(
        museum, {"stool": {"creator": GAP, "culture": hint, "origin": "Ghana"}, "print": {"origin": DOUBT}}
    )
    page = desk(curator).next()
    assert "A &lt;stool&gt; of cedar, <mark>carved by Osei Bonsu</mark> for a chief." in page.text
    assert all(
        said in page.text for said in ("The description says so.", "2 left", "◆ Supported", "Only a hint")
    )
    assert {row.field.name: row.offers for row in page.context["rows"]} == {
        "creator": {},
        "culture": {"alternative-1": "Asante"},
    }
    assert "1 left" in desk(curator).post(f"/review/{page.context['item'].pk}/ahead/").text
    assert desk(curator).submit(page, action_culture="accept").status_code == 400
    desk(curator).submit(page, accept_all="")
    assert (values("stool", "creator"), values("stool", "culture")) == (["Osei Bonsu"], [])


def test_a_long_queue_is_counted_roughly(museum, curator, monkeypatch):
    monkeypatch.setattr(queues, "MOST_COUNTED", 1)
    run = propose(museum, {name: {"period": "1800"} for name in ("stool", "print", "jar")})
    assert queues.left_in(queues.EVERYTHING, run.items.all(), curator) == "About 3 left"
    assert queues.left_in(queues.QUEUES["unsure"], run.items.all(), curator) == "Over 1 left"


def test_a_doubt_needs_a_key_of_its_own_and_offers_nothing_that_is_there(museum, desk, curator):
    propose(museum, {"print": {"origin": DOUBT | {"alternatives": ["peru", "China"]}}})
    page = desk(curator).next("?queue=errors")
    assert page.context["rows"][0].offers == {"alternative-1": "China"}
    assert not page.context["can_accept_all"]


def test_a_withheld_precedent_leaves_the_desk_and_the_api(museum, desk, api, curator):
    jar = museum.holdings.get(external_id="jar")
    claim = jar.claims.get(field="origin")
    item = Evidence(EvidenceKind.PRECEDENT, "Moon jar: Korea", object=jar.pk, claims=(claim.pk,))
    propose(museum, {"stool": {"culture": {"value": "Korean", "items": [item]}}})

    def shown():
        replies = desk(curator).next(), api(curator).post("/api/v1/review/next/")
        return ["Moon jar" in reply.text for reply in replies]

    assert shown() == [True, True]
    Object.objects.filter(pk=jar.pk).update(withheld=True)
    assert shown() == [False, False]


@pytest.mark.parametrize(
    ("field", "value", "kind", "text", "support"),
    [
        ("creator", "John Piper", "label", "J. PIPER 1940", "stated"),
        ("creator", "Jan van Eyck", "record", "van Gogh fecit", "none"),
        ("period", "ca. 1871", "record", "dated 1871", "stated"),
        ("period", "1871", "record", "no. 18712", "none"),
        ("culture", "Asante", "record", "an Asante stool", "stated"),
        ("culture", "attisch", "record", "Schwarzfigurige attische Olpe", "stated"),
        ("culture", "Asante", "record", "of cedar", "none"),
        ("culture", "Asante", "implied", "Made in Ghana", "indirect"),
        ("period", "19th century", "precedent", "Stool: ca. 1850", "indirect"),
        ("period", "19th century", "precedent", "Stool: 1650", "none"),
        ("creator", "Kofi Antubam", "model", "It looks like Kofi Antubam's work", "none"),
        ("creator", "John Piper", "record", "by John Smith", "none"),
    ],
)
def test_the_judge_says_how_far_the_evidence_goes(museum, field, value, kind, text, support):
    run = propose(museum, {"stool": {field: {"value": value, "items": [Evidence(EvidenceKind(kind), text)]}}})
    verdict = run.proposals.get().verdicts.get()
    assert (verdict.label, verdict.support) == ("no_reference", support)


@pytest.mark.parametrize(
    ("maker", "support", "conflict"), [("Bonsu, Osei", "stated", False), ("Claude Monet", "none", True)]
)
def test_the_judge_reads_the_record_for_a_proposal_without_evidence(museum, maker, support, conflict):
    [verdict] = verdicts_by_rule(make_run(museum, {"stool": {"creator": maker}}).proposals.all())
    assert (verdict.label, verdict.support, verdict.contradiction) == ("no_reference", support, conflict)
    assert "carved by Osei Bonsu" in verdict.reason


def test_a_conflict_with_the_record_outweighs_support(museum, desk, curator):
    propose(museum, {"print": {"period": {"value": "1920", "items": [Evidence(EvidenceKind.LABEL, "1920")]}}})
    page = desk(curator).next()
    assert "Hokusai died in 1849, before the date" in page.text
    assert not page.context["can_accept_all"]
