import uuid

import pytest

from curatorium.catalog.models import Claim, Object
from curatorium.core.errors import Refused
from curatorium.inference.proposals.models import Proposal
from curatorium.review.decisions import Action, Choice, Sheet, Statement, decide
from curatorium.review.statements import authority_link
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, make_run, review, values


def edit(user, field, *statements):
    obj = Object.objects.get(external_id="1990.10")
    choice = Choice(field, Action.CORRECT, statements=statements)
    return decide(user, uuid.uuid4().hex, [Sheet(obj.pk, obj.version, [choice])])


def current(field, external_id="1990.10"):
    return list(Claim.objects.filter(object__external_id=external_id, field=field, current=True))


def test_a_direct_edit_adds_a_view_beside_the_catalogues(museum, curator):
    [imported] = current("creator")
    other = Statement("Hans Baldung", "attributed to", "Panofsky 1943, p. 156", "ulan 500000001")
    submission = edit(curator, "creator", Statement.of(imported), other)
    kept, added = current("creator")
    assert (kept.pk, kept.confirmed) == (imported.pk, True)
    assert Statement.of(added) == Statement(
        "Attributed to Hans Baldung", "attributed to", other.citation, "http://vocab.getty.edu/ulan/500000001"
    )
    undo(curator, submission)
    assert [(claim.pk, claim.confirmed) for claim in current("creator")] == [(imported.pk, False)]


def test_a_field_is_emptied_and_restored_exactly(museum, curator):
    Claim.objects.filter(field="period").update(year_begin=1513, authority="https://example.org/date")
    before = Statement.of(current("period")[0])
    edit(curator, "period")
    assert current("period") == []
    edit(curator, "period", before)
    assert [Statement.of(claim) for claim in current("period")] == [before]


def test_a_qualifier_is_not_said_twice_and_a_year_stays_a_year(museum, curator):
    edit(curator, "creator", Statement("Workshop of Dürer", "workshop of"))
    edit(curator, "period", Statement("1515"))
    assert values("1990.10", "creator") == ["Workshop of Dürer"]
    assert [(one.wording, one.year_begin, one.year_end) for one in current("period")] == [
        ("1515", 1515, 1515)
    ]


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        ("Q5580", "http://www.wikidata.org/entity/Q5580"),
        ("https://www.wikidata.org/wiki/Q5580", "http://www.wikidata.org/entity/Q5580"),
        ("TGN:7004334", "http://vocab.getty.edu/tgn/7004334"),
        ("http://vocab.getty.edu/page/aat/300010662", "http://vocab.getty.edu/aat/300010662"),
        (
            "https://www.getty.edu/vow/ULANFullDisplay?find=&subjectid=5001",
            "http://vocab.getty.edu/ulan/5001",
        ),
    ],
)
def test_authority_links(db, typed, link):
    assert authority_link(typed, "maker") == link


@pytest.mark.parametrize(
    "typed", ["500115493", "javascript:alert(1)", "https://wikidata.org.example/wiki/Q1"]
)
def test_other_links_are_refused(db, typed):
    with pytest.raises(Refused, match="not a ULAN, TGN, AAT or Wikidata"):
        authority_link(typed, "maker")


def test_a_refused_correction_keeps_all_the_typing(run, curator, desk):
    reply = desk(curator).send(
        "1990.1", action_origin="correct", value_origin=["Seoul", "Gwangju"], authority_origin=["", "nowhere"]
    )
    assert reply.status_code == 400
    assert all(f'value="{text}"' in reply.text for text in ("Seoul", "Gwangju", "nowhere"))


def test_accept_all_fills_and_confirms_but_never_replaces(museum, engine, curator, desk):
    proposed = {"culture": "Korea", "origin": "Asia", "period": "1920", "creator": "Kim (1901–1950)"}
    run = make_run(museum, {"1990.1": {**proposed, "medium": "Porcelain"}})
    command("judge", "--run", run.pk)
    assert "Conflicts with the record" in desk(curator).next().text
    desk(curator).send("1990.1", accept_all="")
    assert [values("1990.1", field) for field in (*proposed, "medium")] == [
        *(["Korean"], ["Korea"], ["18th century"], [], ["Porcelain"])
    ]


@pytest.mark.parametrize(("shown", "left"), [(None, ["Peru"]), ({"weak_lead": True}, [])])
def test_accept_all_passes_over_a_weak_lead(run, curator, desk, shown, left):
    Proposal.objects.update(evidence={"shown": shown})
    desk(curator).send("007", accept_all="")
    assert values("007", "origin") == left


def test_an_alternative_is_still_the_models_word(run, curator, desk):
    Proposal.objects.filter(value="Peru").update(alternatives=["Chile", "Bolivia"])
    desk(curator).send("007", action_origin="alternative-2")
    [claim] = current("origin", "007")
    assert (claim.wording, claim.source.kind) == ("Bolivia", "accepted")


def test_terms_are_the_collections_own_and_blind_to_accents(run, curator, desk):
    make_collection([{"id": "x", "creator": "Hans Dürer"}], "Another")

    def ask(field, typed):
        reply = desk(curator).get(f"/review/terms/{run.collection_id}/", {"field": field, "q": typed}).json()
        return [term["wording"] for term in reply["terms"]], reply["reading"]

    assert ask("creator", "durer") == (["Albrecht Dürer"], "")
    review(curator, run, "1990.1", creator=("correct", "Agnes Dürer"))
    assert ask("creator", "DÜR")[0] == ["Albrecht Dürer", "Agnes Dürer"]
    assert ask("period", "5th century BCE")[1] == "Understood as 500–401 BCE."
    assert ask("period", "whenever\x00")[1].startswith("Not understood")
