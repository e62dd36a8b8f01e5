"""No text crashes a reader or a rule. One that hung would never let these finish."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curatorium.catalog import fields
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.rules import settle
from curatorium.terms.dates import describe_years, parse_years
from curatorium.terms.places import country_code, country_of, region_of

FIELDS = ["period", "origin", "culture", "title", "medium", "creator", "vqa"]
WORDS = (
    "0 1 2 00 19 50 1650 9999999 ² ٣ 十 〇 th s c. ca. - – / , ; ( ) ? . .. ± BC AD AH BP century millennium "
    "dynasty decade half third last early before after or not but XIX i Meiji Edo Ming 前 年 世紀 restored "
    "style May Japan Paris Texas Maya Asia Benin A. B) yes no unknown \n \x00 \ud800"
)
PIECES = WORDS.split(" ")
TEXTS = st.one_of(
    st.text(max_size=40),
    st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES), max_size=9)),
)
YEARS = st.none() | st.integers(-5000, 3000)
REFERENCES = st.lists(st.builds(Reference, TEXTS, YEARS, YEARS), max_size=2).map(tuple)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@seeded
@given(TEXTS)
def test_any_text_has_ordered_years_or_none(text):
    years = parse_years(text)
    assert years is None or (years.begin <= years.end and 0 not in years and describe_years(years))


@seeded
@given(TEXTS)
def test_a_text_with_a_country_code_has_a_country(text):
    assert region_of(text) != ""
    assert country_of(text) or not country_code(text)


@seeded
@given(
    st.sampled_from(FIELDS),
    TEXTS,
    REFERENCES,
    TEXTS,
    st.dictionaries(st.sampled_from(FIELDS), REFERENCES, max_size=2),
)
def test_any_case_gets_a_reasoned_ruling_or_none(field, proposal, references, question, record):
    ruling = settle(Case(field, proposal, references, question, record=record))
    assert ruling is None or ruling.reason
    assert references or ruling.label is Label.NO_REFERENCE


@seeded
@given(st.sampled_from(FIELDS), st.integers(1000, 1999), st.sampled_from(["Japan", "Peru", "Moon jar"]))
def test_the_catalogues_own_wording_is_correct_and_nothing_is_incorrect(field, year, words):
    references = (Reference(f"{words}, {year}"),)
    assert settle(Case(field, f"{words.upper()}, {year}", references)).label is Label.CORRECT
    assert settle(Case(field, " ", references)).label is Label.INCORRECT


@seeded
@given(st.integers(1000, 1700), st.integers(100, 299))
def test_a_year_is_read_as_itself_and_one_a_century_later_is_incorrect(year, later):
    assert parse_years(f"{year}") == (year, year)
    assert settle(Case("period", str(year + later), (Reference(str(year)),))).label is Label.INCORRECT


@pytest.mark.parametrize(
    ("like", "proposal", "reference", "label"),
    [
        ("creator", "Monet, Claude", "Claude Monet", Label.CORRECT),
        ("period", "17th century", "1650", Label.CORRECT),
        ("origin", "Japan", "Kyoto, Japan", Label.CORRECT),
        ("culture", "Maya", "Japanese", Label.INCORRECT),
        ("medium", "Silver and gold", "Gold, silver", Label.CORRECT),
    ],
)
def test_a_new_field_is_judged_as_others_of_its_kind(monkeypatch, like, proposal, reference, label):
    monkeypatch.setitem(fields.BUILT_IN, "ninth", replace(fields.FIELDS[like], name="ninth"))
    assert settle(Case("ninth", proposal, (Reference(reference),))).label is label


@pytest.mark.parametrize(
    "unit", ["1", "1-", "(", "a ", "a, ", "a and ", "not ", "x", "х", "十", "answer the ", "Japan or "]
)
def test_long_repetitive_text_is_never_correct(unit):
    for field in FIELDS:
        for length in (390, 3900, 100_000):
            text = unit * (length // len(unit)) + "z"
            ruling = settle(Case(field, text, (Reference("Peru, 1650"),), question=text))
            assert ruling is None or ruling.label is not Label.CORRECT
