import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.review.values.near_duplicates import near_duplicates


@pytest.mark.parametrize(
    "values",
    [
        ("Māori", "Maori", "MAORI", "maori."),
        ("Albrecht Dürer", "Durer, Albrecht", "Albrecht Duerer"),
        ("Yup'ik", "Yupik", "Yup’ik"),
        ("Japanese", "Japanees", "Japanse"),
        ("mask", "masks"),
        ("Cheyenne River", "CheyenneRiver", "Cheyenne-River"),
    ],
)
def test_variants_join_the_commonest(values):
    assert near_duplicates(values) == [list(values)]


@pytest.mark.parametrize(
    "values",
    [
        ("Iran", "Iraq"),
        ("Gambia", "Zambia"),
        ("Austria", "Australia"),
        ("Inuit", "Inuit?"),
        ("Dynasty XVIII", "Dynasty XVII", "Dynasty XXVIII"),
        ("1850-1860", "1860-1850", "18501860"),
        ("500", "-500"),
        ("Group A", "Group B"),
        ("明治時代初期", "明治時代後期"),
        ("?", "-"),
    ],
)
def test_different_things_stay_apart(values):
    assert near_duplicates(values) == [[one] for one in values]


@given(st.lists(st.text("abé ,?1", max_size=8) | st.text(max_size=4), unique=True))
def test_every_value_is_in_one_group(values):
    assert sorted(one for group in near_duplicates(tuple(values)) for one in group) == sorted(values)
