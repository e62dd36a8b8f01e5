import random
from collections import Counter
from dataclasses import asdict

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from curatorium.catalog.models import Object
from curatorium.pairmaking.dates import Span, wrong_spans
from curatorium.pairmaking.distractors import first_distinct, wrong_values
from curatorium.pairmaking.drafts import balanced_choice
from curatorium.pairmaking.facts import Fact, Value
from curatorium.pairmaking.models import Batch
from curatorium.terms.dates import YearRange


@given(st.integers(-3000, 2020), st.integers(0, 300), st.integers(0, 99))
def test_wrong_dates_never_overlap_the_true_one_or_lie_ahead(begin, length, seed):
    years = YearRange(begin, min(begin + length, 2020))
    right = Span.holding(years)
    assume(right and all(years))
    assert right.years.holds(years)
    wrong = wrong_spans(right, [years], 3, random.Random(seed))
    assert len(wrong) == 3
    for at, one in enumerate(wrong):
        assert one.first and one.last and one.years.begin < 2100
        assert all(one.years.gap_to(other.years) for other in [right, *wrong[:at]])


def test_the_right_date_falls_anywhere_among_the_wrong():
    right = Span("century", 9, 9)
    ranks = Counter(
        sum(one < right for one in wrong_spans(right, [], 3, random.Random(n))) for n in range(200)
    )
    assert min(ranks[rank] for rank in range(4)) > 30


def named(text, **more):
    return Value(more.pop("key", text), {"en": text}, **more)


@pytest.mark.parametrize(
    ("about", "right", "others", "unsafe", "safe"),
    [
        ("creator", named("Rembrandt van Rijn"), ["Jan Lievens"],
         ["Rijn, Rembrandt van", "Rembrandt", "Jan Lievens"], "Frans Hals"),
        ("culture", named("Japanese"), [], ["Japan", "East Asian", "Japanese, Kyoto", "Unplaced people"],
         "Korean"),
        ("culture", named("Greek, Attic"), ["Italy"], ["Greek", "Italian, Milan", "Athenian"], "Chinese"),
        ("culture", named("Moche"), [], ["Peruvian", "Andean"], "Yoruba"),
    ],
)  # fmt: skip
def test_no_wrong_option_may_be_true(about, right, others, unsafe, safe):
    fact = Fact(about, right, "", others=list(map(named, others)))
    pool = {about: [asdict(named(text)) for text in [*unsafe, safe]]}
    assert [one.name for one in wrong_values(fact, Object(), pool, random.Random(0))] == [safe]


def test_countries_are_neighbours_that_the_object_has_no_claim_on():
    fact = Fact("origin", named("France", country="FR"), "", others=[named("Flemish"), named("Italian")])
    for seed in range(20):
        wrong = [one.country for one in wrong_values(fact, Object(), {}, random.Random(seed))]
        assert len(wrong) > 3 and not {"FR", "BE", "IT", "JP", "PE"} & set(wrong)


def test_items_that_hold_each_other_are_not_opposed():
    oak = named("oak", key="Q1", kin=["Q1", "Q2"])
    pool = [
        named("wood", key="Q2", kin=["Q2"]),
        named("holm", key="Q3", kin=["Q1"]),
        named("gold", key="Q4", kin=["Q4"]),
    ]
    wrong = wrong_values(Fact("P186", oak, ""), Object(), {"P186": list(map(asdict, pool))}, random.Random(0))
    assert [one.name for one in wrong] == ["gold"]


def test_options_differ_in_the_language_that_shows_them():
    assert first_distinct("Guinea", ["", "Guinea", "Guinea-Bissau", "Mali", "mali", "Togo"]) == [
        "Mali",
        "Togo",
    ]


def test_a_balanced_choice_is_even_seeded_and_not_a_cycle():
    def choices(seed):
        batch = Batch(asked={"languages": ["en"], "seed": seed})
        return [balanced_choice(batch, "group", 4) for _ in range(40)]

    assert Counter(choices(1)) == dict.fromkeys(range(4), 10)
    assert choices(1) == choices(1) != choices(2) and choices(1)[:20] != choices(1)[20:]
