from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from curatorium.datasets.recipes import Recipe
from curatorium.datasets.snapshots.balance import quotas

CELLS = st.dictionaries(st.tuples(st.sampled_from("ABCD"), st.sampled_from("wxyz")), st.integers(1, 10**7))
CAPS = st.none() | st.integers(1, 5000)


def totals(cells, axis):
    return sum((Counter({cell[axis]: size}) for cell, size in cells.items()), Counter())


@given(CELLS, CAPS, CAPS, st.floats(1, 100))
def test_both_caps_hold_and_no_row_is_repeated(sizes, country_cap, language_cap, temperature):
    kept = quotas(
        sizes, Recipe([], country_cap=country_cap, language_cap=language_cap, temperature=temperature)
    )
    assert all(0 <= kept[cell] <= size for cell, size in sizes.items())
    for axis, cap in enumerate((country_cap, language_cap)):
        assert not cap or all(total <= cap for total in totals(kept, axis).values())
    assert quotas(sizes, Recipe([])) == sizes


@given(CELLS, st.integers(1, 5000))
def test_a_cap_takes_no_more_than_it_must(sizes, cap):
    kept = totals(quotas(sizes, Recipe([], country_cap=cap)), 0)
    assert kept == {country: min(total, cap) for country, total in totals(sizes, 0).items()}


def test_temperature_thins_the_large_and_leaves_the_small():
    sizes = {("A", "en"): 900, ("B", "en"): 100, ("C", "en"): 1}
    assert list(quotas(sizes, Recipe([], temperature=2)).values()) == [300, 100, 1]
