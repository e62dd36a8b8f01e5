"""What a run stores is English to programs, and is translated when a page shows it."""

import pytest
from django.utils import translation

from curatorium.core.translation import translated
from curatorium.judging.cases import Case, Reference
from curatorium.judging.models import Verdict
from curatorium.judging.rules import settle
from tests.support.look_alikes import proposal, propose
from tests.support.making import make_collection


@pytest.fixture
def in_brackets(monkeypatch):
    monkeypatch.setattr(translation, "gettext", lambda english: f"[{english}]")


@pytest.mark.usefixtures("db", "engine")
def test_stored_reasons_and_evidence_are_english_until_shown(in_brackets):
    make_collection([{"id": "1", "culture": "Japanese", "period": "1850"}], images=False)
    made = proposal(propose("--model", "none", "--judge"), "1", "origin")
    english = "The culture, “Japanese”, points to Japan."
    assert "@messages" not in made.evidence
    for text in (made.evidence["reason"], made.evidence["items"][0]["text"]):
        assert (text, translated(text)) == (english, "[The [culture], “Japanese”, points to Japan.]")
    reason = Verdict.objects.get(proposal=made).reason
    assert translated(reason) == f"[{reason}]"


@pytest.mark.parametrize(
    ("field", "proposed", "catalogued", "shown"),
    [
        ("creator", "Monet, Claude", "Claude Monet", "[The same maker as “Claude Monet”: [the same name].]"),
        ("period", "1650", "1850", "[Read as 1650, it is earlier than “1850”.]"),
        ("origin", "Peru", "Japan", "[[It points to Peru, and not to Japan]; the catalogue has “Japan”.]"),
    ],
)
def test_every_clause_of_a_reason_is_translated(in_brackets, field, proposed, catalogued, shown):
    reason = settle(Case(field, proposed, (Reference(catalogued),))).reason
    assert (translated(reason), reason) == (shown, shown.replace("[", "").replace("]", ""))
