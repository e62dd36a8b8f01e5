import math
import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from curatorium.judging.calibration import (
    ALWAYS_UNSURE,
    BROADER,
    CONFIDENCE,
    FEWEST_OF_EACH,
    MARGIN_LIMIT,
    Thresholds,
    calibration_cases,
    fit_thresholds,
    kind_of,
    read_labelled_cases,
    shipped_thresholds,
)
from tests.support.needs import ROOT


def two_bells(right, wrong, count=2000):
    chance = random.Random(0)
    return [(chance.gauss(mean, 1), mean == right) for mean in (right, wrong) for _ in range(count)]


def test_a_margin_between_the_thresholds_is_unsure():
    assert [Thresholds(-1, 1).label(m) for m in (-1.1, -1, 0.9, 1)] == [
        "incorrect",
        "unsure",
        "unsure",
        "correct",
    ]


def test_thresholds_lie_where_the_true_chance_reaches_the_confidence():
    # For unit bells at -6 and -4, the log-odds of being right are 2 * (margin + 5).
    half_band = math.log(CONFIDENCE / (1 - CONFIDENCE)) / 2
    fitted = fit_thresholds(two_bells(-4, -6))
    assert math.isclose(fitted.incorrect_below, -5 - half_band, abs_tol=0.06)
    assert math.isclose(fitted.correct_from, -5 + half_band, abs_tol=0.06)


def test_margins_that_tell_nothing_or_run_backwards_are_never_trusted():
    assert fit_thresholds([(1.0, index % 2 == 0) for index in range(40)]) == ALWAYS_UNSURE
    assert fit_thresholds([(index // 2, index % 2 == 0) for index in range(40)]) == ALWAYS_UNSURE
    assert fit_thresholds(two_bells(-1, 1, 50)) == ALWAYS_UNSURE


def test_perfectly_separated_margins_are_parted_between():
    fitted = fit_thresholds([(9.0, True), (-9.0, False)] * 10)
    assert -9 < fitted.incorrect_below < fitted.correct_from < 9


def test_too_few_examples_fit_nothing():
    assert fit_thresholds([(1.0, True)] * 100 + [(0.0, False)] * 9 + [(math.nan, False)]) is None


@given(st.lists(st.tuples(st.floats(-MARGIN_LIMIT, MARGIN_LIMIT), st.booleans()), min_size=30, max_size=50))
def test_any_examples_give_finite_ordered_thresholds_unless_too_few(examples):
    fitted = fit_thresholds(examples)
    right = sum(truth for _, truth in examples)
    assert (fitted is None) == (min(right, len(examples) - right) < FEWEST_OF_EACH)
    assert fitted is None or -math.inf < fitted.incorrect_below <= fitted.correct_from < math.inf


def test_the_default_judge_ships_calibrated_for_every_kind():
    shipped = shipped_thresholds("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    for kind in (kind_of("creator"), kind_of("title"), kind_of("vqa"), BROADER):
        assert -MARGIN_LIMIT < shipped[kind].incorrect_below < shipped[kind].correct_from < MARGIN_LIMIT
    assert shipped_thresholds("another/model") == {}


def test_the_held_out_cases_are_balanced_and_none_is_used_in_calibration():
    held_out = read_labelled_cases((ROOT / "bench/cases/held_out.csv").read_text(encoding="utf-8"))
    assert set(Counter((case.field, label) for case, label in held_out).values()) == {27}
    texts = [
        {(case.references, case.proposal) for case, _ in cases} for cases in (held_out, calibration_cases())
    ]
    assert not texts[0] & texts[1]
