import pytest

from curatorium.terms.dates.periods import all_periods
from curatorium.terms.places import Kind, country_code, country_of, read_places, region_of
from curatorium.terms.places.gazetteer import all_places


@pytest.mark.parametrize(
    ("text", "country", "region"),
    [
        ("Japanese", "Japan", "East Asia"),
        ("日本", "Japan", "East Asia"),
        ("в Японии", "Japan", "East Asia"),
        ("Edo, Japan", "Japan", "East Asia"),
        ("Edo peoples", "Nigeria", "Sub-Saharan Africa"),
        ("Court of Benin, Nigeria", "Nigeria", "Sub-Saharan Africa"),
        ("Benin", "Benin", "Sub-Saharan Africa"),
        ("Greek, Attic", "Greece", "Europe"),
        ("Londres", "United Kingdom", "Europe"),
        ("Moche", "Peru", "South America"),
        ("probably Iran", "Iran", "West Asia"),
        ("Herat, present-day Afghanistan", "Afghanistan", "Central Asia"),
        ("Siam", "Thailand", "Southeast Asia"),
        ("ประเทศไทย", "Thailand", "Southeast Asia"),
        ("भारत", "India", "South Asia"),
        ("المصرية", "Egypt", "North Africa"),
        ("Roman, Egypt", "Egypt", "North Africa"),
        ("Paris, Texas", "United States", "North America"),
        ("Atlanta, Georgia, United States", "United States", "North America"),
        ("Mabuiag Island, Australia", "Australia", "Oceania"),
        ("Hawaiian", "United States", "Oceania"),
        ("Guatemala or Mexico", None, "Mexico and Central America"),
        ("Maya", None, "Mexico and Central America"),
        ("Taíno", None, "Caribbean"),
        ("Ottoman Empire", None, "West Asia"),
        ("Tibet", None, "East Asia"),
        ("Kashmir", None, "South Asia"),
        ("Japan or Peru", None, None),
        ("Asia", None, None),
        ("Islamic", None, None),
        ("unknown", None, None),
        ("", None, None),
    ],
)
def test_country_and_region(text, country, region):
    assert (country_of(text), region_of(text)) == (country, region)


def test_country_codes():
    assert [country_code(text) for text in ("Côte d’Ivoire", "Seoul", "Korea", "Tibet")] == [
        "CI",
        "KR",
        None,
        None,
    ]


def test_a_country_that_only_locates_a_town_is_not_a_second_answer():
    assert [place.name for place in read_places("Arita, Kyushu, Japan").narrowest] == ["Arita"]


def test_every_country_and_region_reads_back_as_itself():
    for place in all_places():
        if place.kind is Kind.COUNTRY:
            assert (country_of(place.name), bool(region_of(place.name))) == (place.name, True)
        elif place.kind is Kind.REGION:
            assert region_of(place.name) == place.name


def test_every_place_is_found_under_each_of_its_names():
    for place in all_places():
        for name in (place.name, *place.also):
            assert place in read_places(name, (place,)).places, name


def test_every_period_applies_in_a_known_place():
    assert [
        one.name for one in all_periods().values() if one.place and not read_places(one.place).places
    ] == []
