import copy
import json
import pickle

import pytest
from django.template import Context, Template
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from curatorium.core.errors import Refused
from curatorium.core.message_field import MessageJSONField, pack, unpack
from curatorium.core.translation import (
    Message,
    joined,
    language_name,
    number,
    percentage,
    place_name,
    plural,
    translated,
    years_in_words,
)
from curatorium.terms.dates import YearRange, describe_years

FRENCH = {
    "No %(field)s fits “%(value)s”.": "Aucun %(field)s ne convient à « %(value)s ».",
    "Title": "Titre",
    "%(count)s objects": "%(count)s objets",
}


@pytest.fixture
def in_french(monkeypatch):
    monkeypatch.setattr(translation, "get_language", lambda: "fr")
    monkeypatch.setattr(translation, "gettext", lambda text: FRENCH.get(text, text))
    monkeypatch.setattr(translation, "ngettext", lambda one, many, count: FRENCH[many])


def refusal(value="Title"):
    return Message("No %(field)s fits “%(value)s”.", field=Message("Title").lower(), value=value)


def test_a_message_is_english_until_a_page_shows_it(in_french):
    assert refusal() == "No title fits “Title”."
    shown = Template("{{ text }}").render(Context({"text": str(Refused(refusal("<b>")))}))
    assert shown == "Aucun titre ne convient à « &lt;b&gt; »."


def test_what_a_person_typed_is_never_translated(in_french):
    assert translated("Title") == "Title"
    assert translated(refusal()) == "Aucun titre ne convient à « Title »."


def test_counts_are_grouped_as_the_language_does(in_french):
    counted = plural("%(count)s object", "%(count)s objects", 1234)
    assert (counted, translated(counted)) == ("1,234 objects", "1\u202f234 objets")
    assert plural("%(count)s object", "%(count)s objects", 1) == "1 object"


def test_joined_messages_are_each_translated(in_french):
    assert translated(joined([Message("Title"), "", "100%"], by=", ")) == "Titre, 100%"


@pytest.mark.parametrize(
    "kept", [copy.deepcopy, lambda text: pickle.loads(pickle.dumps(text)), lambda text: unpack(pack(text))]
)
def test_a_kept_message_can_still_be_translated(in_french, kept):
    assert translated(kept(refusal())) == "Aucun titre ne convient à « Title »."


@given(st.text('\x1e%(s)[]"a1'))
def test_any_text_is_read_back_as_it_was_stored(text):
    for one in (text, refusal(text), pack(refusal(text))):
        assert (unpack(pack(one)), type(unpack(pack(one)))) == (one, type(one))


@pytest.mark.parametrize(
    ("made", "english", "french"),
    [
        (percentage(0.125, 1), "12.5%", "12,5\xa0%"),
        (number(-1234.56, 1), "-1,234.6", "-1\u202f234,6"),
        (number(0.5, 2, signed=True), "+0.50", "+0,50"),
        (place_name("Germany"), "Germany", "Allemagne"),
        (place_name("North Africa"), "North Africa", "Afrique septentrionale"),
        (place_name("Atlantis"), "Atlantis", "Atlantis"),
        (language_name("pt-br"), "Portuguese (br)", "portugais (br)"),
    ],
)
def test_numbers_and_names_follow_the_locale(in_french, made, english, french):
    assert (made, translated(unpack(pack(made)))) == (english, french)


@given(st.integers(-20_000, 2000), st.integers(0, 3000))
def test_years_read_in_english_as_they_are_described(begin, length):
    years = YearRange(begin, begin + length)
    assert years_in_words(years) == describe_years(years)


@pytest.mark.parametrize("wrap", [lambda one: {"in": one}, lambda one: [one, {}]])
def test_json_keeps_the_messages_among_its_keys_and_values(in_french, wrap):
    field, title = MessageJSONField(), Message("Title")
    content = wrap({title: [title, "Title", 3]})
    read = field.from_db_value(json.dumps(field.get_prep_value(content)), None, None)
    assert read == content
    [(key, values)] = read["in" if isinstance(read, dict) else 0].items()
    assert list(map(translated, [key, *values])) == ["Titre", "Titre", "Title", 3]
