import numpy as np
import pytest

from curatorium.training.paired import change_in


def test_one_answer_an_object_gives_agresti_and_mins_interval():
    gained, lost, same = 20, 6, 74
    change = change_in("All", [(1, 0, 1)] * gained + [(1, 1, 0)] * lost + [(1, 1, 1)] * same)
    n, b, c = 102, gained + 0.5, lost + 0.5
    spread = 1.959964 * (b + c - (b - c) ** 2 / n) ** 0.5 / n
    assert (change.low, change.high) == pytest.approx(((b - c) / n - spread, (b - c) / n + spread))
    assert (change.finding, change.points, change.before.value) == ("better", "+14.0", 0.8)


def test_a_few_answers_prove_nothing():
    assert change_in("All", [(1, 0, 1)] * 2).finding == "no clear change"
    assert change_in("All", [(1, 0, 0)] * 5).high > 0.2
    assert change_in("All", [(1, 1, 0)] * 9).finding == "worse"


def test_the_interval_holds_the_truth_when_an_objects_answers_go_together():
    random, held = np.random.default_rng(0), 0
    for _ in range(400):
        before, after = random.random((2, 60)) < [[0.3], [0.5]]
        change = change_in("All", zip([4] * 60, 4 * before, 4 * after, strict=True))
        held += change.low <= 0.2 <= change.high
    assert 0.92 <= held / 400 <= 0.98
