import pytest

from curatorium.pairmaking.image_check import Lineup


def test_no_decoy_is_the_objects_own_kind_and_a_title_is_a_last_resort():
    lineup = Lineup.of("Tea Bowls", "Moon over Pines")
    assert lineup.own == "tea bowls" and "bowl" not in lineup.decoys
    assert Lineup.of("", "Moon over\nPines").own == "Moon over Pines"


@pytest.mark.parametrize(("ahead", "kept"), [(0, True), (2, True), (3, False), (12, False)])
def test_only_the_order_counts(ahead, kept):
    for lean in (-9, 0, 9):
        margins = [lean, *[lean + 1] * ahead, *[lean - 1] * (12 - ahead)]
        assert Lineup.of("Drum", "").read(margins)[0] is kept


def test_a_bare_no_is_a_drop_once_the_model_has_said_yes_to_a_decoy():
    assert Lineup.of("Drum", "").read([-50, 50, *[-50] * 11]) == (
        False,
        "1 of 12 decoys fit the image better than “drum”, “bowl” best of all.",
    )
