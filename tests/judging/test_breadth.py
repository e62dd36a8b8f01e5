import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.judging.breadth import looks_broader


@pytest.mark.parametrize(
    ("proposal", "reference", "broader"),
    [
        ("Weapon", "Katana", True),
        ("Some kind of bird", "A heron", True),
        ("Aus Metall", "Aus Silber", True),
        ("金属", "銅", True),
        ("طائر", "صقر", True),
        ("A cathedral", "Rouen Cathedral at Sunset", True),
        ("Osiris", "Isis et Osiris", True),
        ("龙", "龙和凤", True),
        ("Osiris and Isis", "Isis and Osiris", False),
        ("Horus", "Isis and Osiris", False),
        ("Spinning", "She is spinning and sits at a wheel", False),
        ("茶", "龙井茶", True),
        ("Ass", "Glass", False),
        ("Holz", "Wood", False),
        ("Katana", "Weapon", False),
        ("Pitcher", "Ewer", False),
        ("Mantle", "Cloak", False),
        ("A bird perched on a flowering branch", "Magpie", False),
    ],
)
def test_a_class_word_or_one_item_in_place_of_the_whole(proposal, reference, broader):
    assert looks_broader(proposal, reference) is broader


@given(st.text())
def test_no_text_is_broader_than_itself(text):
    assert not looks_broader(text, text)
