"""Reading glossaries, and finding their terms."""

import random
import unicodedata

import pytest

from curatorium.catalog.glossaries.finder import Finder, Term
from curatorium.catalog.glossaries.readers import read_glossary
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.core.errors import Refused
from tests.support.glossaries import write_glossary
from tests.support.making import command
from tests.support.needs import shared_data

pytestmark = pytest.mark.any_database
TERMS = {
    "en": ["Eskimo", "Gypsy", "Moor", "medicine man", "half-breed", "Métis", "dwarf", "White"],
    "nl": ["Indiaan", "slaaf", "stam", "wit", "Eskimo", "primitief", "Moor"],
    "ru": ["эскимос"],
    "ar": ["عبيد"],
    "ja": ["土人"],
    "hi": ["अछूत"],
}
FINDER = Finder(
    [Term(one, language) for language, own in TERMS.items() for one in own]
    + [Term("race", "en", alternatives=["mixed race"], variants=["racial"], not_in=["medium"])]
)


def found(text, field="title", language=""):
    whole = unicodedata.normalize("NFC", text)
    return [whole[one.start : one.end] for one in FINDER.spots(text, field, language)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two ESKIMOS and an Eskimo's dog", ["ESKIMOS", "Eskimo"]),
        ("Gypsies, dwarves and Medicine Men", ["Gypsies", "dwarves", "Medicine Men"]),
        ("Moore's mooring, with stamens; witte", []),
        ("Medicine. Man with a half breed", ["half breed"]),
        ("Straße der Me\u0301tis, Eski\u00admo", ["Métis", "Eski\u00admo"]),
        ("Indianen, slaven en primitieve stammen", ["Indianen", "slaven", "primitieve", "stammen"]),
        ("Of mixed race, or racial", ["racial"]),
        ("Лодка эскимосов", ["эскимосов"]),
        ("سوق العَبِيد", ["العَبِيد"]),
        ("南洋の土人の像", ["土人"]),
        ("अछूत कन्या, अछूता", ["अछूत"]),
    ],
)
def test_whole_words_and_their_inflections_are_found_in_any_script(text, expected):
    assert found(text) == expected


def test_language_field_and_personal_names_narrow_it():
    assert found("Eskimo wit", language="en-GB") == found("Eskimo wit", language="fr") == ["Eskimo"]
    assert found("Eskimo wit", language="nl") == found("Eskimo wit") == ["Eskimo", "wit"]
    assert (
        found("race", "medium")
        == found("Clarence White", "creator")
        == found("White, Clarence", "creator")
        == []
    )
    assert found("Eskimo artist", "creator") == found("Unknown Eskimo", "creator") == ["Eskimo"]


def test_a_term_is_found_at_its_place_amid_any_text():
    chance = random.Random(1)
    for _ in range(300):
        before, after = ("".join(chance.choices("aßİﬁé\u0301語ك\u064e \n.\u200b😀½", k=6)) for _ in "ab")
        assert found(f"{before} EsKimo {after}") == ["EsKimo"]


@pytest.mark.parametrize(
    "saved",
    [
        "term,explanation,alternatives\nMétis,Why.,One|Two\n".encode(),
        'Term ;Use instead;Description\r\n Métis ;"One; Two";Why.\r\n;;\r\n'.encode("cp1252"),
        "TERM\tAlternatives\tNote\nMétis\tOne\tWhy.\nmétis\tTwo\t\n".encode("utf-16"),
        """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix d: <http://purl.org/dc/terms/> .
        <urn:a> a s:Concept; s:prefLabel "Métis"; s:scopeNote "Why."; d:isReplacedBy <urn:b>, <urn:c> .
        <urn:b> a s:Concept; s:prefLabel "One" . <urn:c> a s:Concept; s:prefLabel "Two" .""".encode(
            "utf-8-sig"
        ),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(saved):
    (term,) = read_glossary(write_glossary(saved)).terms
    assert (term.wording, term.explanation, sorted(term.alternatives)) == ("Métis", "Why.", ["One", "Two"])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Eskimo,Why\n", "name a column “term”"),
        ("term,explanation\n", "no terms"),
        ("term,explanation\nEskimo,Why\n,Lost\n", "Line 3 has no term"),
        ("term,language\nEskimo,12 345\n", "Line 2"),
        ("term\n???\n", "no word"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(text, fault):
    with pytest.raises(Refused, match=fault):
        read_glossary(write_glossary(text))


def test_words_matter(db):
    path = shared_data("vocabularies/words-matter.ttl")
    terms, credit = read_glossary(path)
    assert "Wereldculturen" in credit and "by-sa" in credit
    finder = Finder(terms)
    assert {one.wording for one in terms if one.not_in} == {"Inuit"}
    eskimo = finder.term("eskimo", "en")
    assert "Arctic" in eskimo.explanation and "Alutiiq" in eskimo.alternatives and eskimo.advice
    assert finder.term("eskimo", "nl").explanation != eskimo.explanation
    assert (finder.term("bombay", "en").alternatives, finder.term("burma").alternatives) == (["Mumbai"], [])
    assert finder.keys_in("Inuit, Indo-European, Zuid-Rhodesië, Hottentots", "title") == [
        "zuid rhodesie",
        "hottentot",
    ]
    assert command("glossary", "add", "Words Matter", path, "--language", "English").json["terms"] == 75
    assert command("glossary", "add", "Words Matter", path, "--language", "fr").status == 2
    assert not Vocabulary.objects.exists()
