"""What is stored from an object's page is what the person meant."""

import re
import uuid

import pytest

from curatorium.catalog.models import Object
from curatorium.review.decisions import Statement
from tests.support.making import make_collection, review, values
from tests.support.snapshots import edit


@pytest.fixture
def page(client, curator):
    client.force_login(curator)
    return client


def save(page, field, *rows, **form):
    """A row is a wording, a qualifier and a source."""
    obj = Object.objects.get(external_id=form.pop("of", "1"))
    parts = zip(*((*row, "", "", "")[:4] for row in rows), strict=True)
    typed = dict(zip(("wording", "qualifier", "citation", "authority"), parts, strict=True))
    form = {"version": obj.version, "request_key": uuid.uuid4().hex, **typed, **form}
    return page.post(f"/objects/{obj.pk}/edit/{field}/", form)


def restore(page, field, *wordings):
    """Press the button beside these values."""
    obj = Object.objects.get(external_id="1")
    for name, ids in re.findall(
        r'name="field" value="(\w+)".*?name="claims" value="([\d ]*)"',
        page.get(f"/objects/{obj.pk}/").text,
        re.S,
    ):
        if name == field and [obj.claims.get(pk=pk).wording for pk in ids.split()] == list(wordings):
            form = {"field": name, "claims": ids, "version": obj.version, "request_key": uuid.uuid4().hex}
            return page.post(f"/objects/{obj.pk}/restore/", form)
    raise AssertionError(f"Nothing restores {wordings}")


REMBRANDT = ("Attributed to Rembrandt", "attributed to")


@pytest.mark.parametrize(
    ("rows", "stored"),
    [
        (
            [REMBRANDT, ("Ferdinand Bol", "attributed to")],
            [REMBRANDT, ("Attributed to Ferdinand Bol", "attributed to")],
        ),
        ([REMBRANDT, ("Ferdinand Bol",)], [REMBRANDT, ("Ferdinand Bol", "")]),
        ([("Ferdinand Bol", "attributed to")], [("Attributed to Ferdinand Bol", "attributed to")]),
        (
            [("Attributed to Ferdinand Bol", "attributed to")],
            [("Attributed to Ferdinand Bol", "attributed to")],
        ),
        ([("Attributed to Rembrandt", "")], [("Rembrandt", "")]),
        ([("Attributed to Rembrandt", "circle of")], [("Circle of Rembrandt", "circle of")]),
        ([("Circle of Rembrandt", "attributed to")], [("Circle of Rembrandt", "Circle of")]),
        ([("", "attributed to"), ("Attributed to Bol", "")], [("Attributed to Bol", "Attributed to")]),
    ],
)
def test_a_qualifier_follows_what_was_typed(page, rows, stored):
    make_collection([{"id": "1"}], images=False)
    save(page, "creator", ("Rembrandt", "attributed to"))
    assert save(page, "creator", *rows).status_code == 302
    claims = Object.objects.get().claims.filter(current=True)
    assert list(claims.values_list("wording", "qualifier")) == stored


@pytest.mark.parametrize(
    "wording", ["Rembrandt (attributed to)", "Rembrandt?", "Rembrandt, attributed", "伝雪舟"]
)
def test_a_qualifier_is_kept_or_cleared_wherever_it_stands(page, wording):
    make_collection([{"id": "1", "creator": wording}], images=False)
    claim = Object.objects.get().claims.get()
    save(page, "creator", (claim.wording, claim.qualifier, "A letter"))
    assert claim.qualifier and values("1", "creator") == [claim.wording]
    save(page, "creator", (claim.wording, ""))
    assert values("1", "creator") == ["雪舟" if "雪" in wording else "Rembrandt"]


def test_values_keep_their_order(page):
    dates = ["19th century", "Joseon dynasty (1392–1910)"]
    make_collection([{"id": "1", "date": dates[0], "period": dates[1]}], images=False)
    save(page, "period", (dates[0], "", "Kiln records"), (dates[1],))
    assert (values("1", "period"), Object.objects.get().century) == (dates, 19)
    save(page, "period", (dates[1],), (dates[0], "", "Kiln records"))
    assert (values("1", "period"), Object.objects.get().century) == (dates[::-1], 17)
    restore(page, "period", *dates)
    assert (values("1", "period"), Object.objects.get().century) == (dates, 19)


def test_every_earlier_state_can_be_restored(page, curator):
    make_collection([{"id": "1"}], images=False)
    edit(curator, "1", "creator", Statement("Rembrandt"))
    edit(curator, "1", "creator", Statement("Rembrandt"), Statement("Bol"))
    for state in (["Rembrandt"], [], ["Rembrandt", "Bol"], []):
        assert restore(page, "creator", *state).status_code == 302
        assert values("1", "creator") == state


def test_a_restored_value_is_still_the_models_word(page, run, curator):
    review(curator, run, "007", origin="accept")
    edit(curator, "007", "origin", Statement("Chile"))
    Object.objects.filter(external_id="007").update(external_id="1")
    restore(page, "origin", "Peru")
    assert Object.objects.get(external_id="1").claims.get(current=True).source.name == "Other system"


def test_a_key_saves_one_content(page):
    make_collection([{"id": "1"}], images=False)
    sent = [
        save(page, "origin", (text,), request_key="k", version=1) for text in ("Kyotto", "Kyotto", "Kyoto")
    ]
    assert [reply.status_code for reply in sent] == [302, 302, 409]
    assert ">Kyoto</textarea>" in sent[2].text and values("1", "origin") == ["Kyotto"]


@pytest.fixture
def through_api(run, curator, api):
    client, item = api(curator), run.items.get(object__external_id="007")

    def send(key="k", **decision):
        decision["proposal"] = run.proposals.get(object=item.object).pk
        body = {"version": item.object.version, "request_key": key, "decisions": [decision]}
        return client.post(f"/api/v1/review/{item.pk}/decide/", body)

    return send


@pytest.mark.parametrize(
    ("decision", "kind"),
    [({"action": "correct", "value": "Chile"}, "person"), ({"action": "accept"}, "accepted")],
)
def test_the_api_stores_a_values_details(through_api, decision, kind):
    assert (
        through_api(qualifier="probably", citation="A label", authority="Q298", **decision).status_code == 201
    )
    claim = Object.objects.get(external_id="007").claims.get()
    assert (claim.wording, claim.qualifier, claim.citation, claim.authority, claim.source.kind) == (
        *(f"Probably {decision.get('value', 'Peru')}", "probably", "A label"),
        *("http://www.wikidata.org/entity/Q298", kind),
    )


@pytest.mark.parametrize(
    "decision", [{"action": "keep", "citation": "A label"}, {"action": "accept", "sorce": "x"}]
)
def test_the_api_refuses_what_it_would_not_store(through_api, decision):
    reply = through_api(**decision)
    assert reply.status_code == 400 and list(decision)[1] in reply.text


def test_the_api_refuses_a_key_with_other_content(through_api):
    sent = [through_api(action="correct", value=text).status_code for text in ("Kyotto", "Kyotto", "Kyoto")]
    assert sent == [201, 201, 409]
