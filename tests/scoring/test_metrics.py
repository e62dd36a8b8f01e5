import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.core.statistics import Share
from curatorium.scoring.metrics import NOT_SCORED, SCORED, Mark, Scores


def scores_of(*objects):
    scores = Scores()
    for outcomes in objects:
        scores.add_object(Mark(field, outcome) for field, outcome in outcomes.items())
    return scores


def test_a_case_worked_by_hand():
    scores = scores_of(
        {"origin": "correct", "period": "correct", "creator": "no_reference"},
        {"origin": "correct", "period": "abstained"},
        {"origin": "partial", "period": "unsure"},
        {"origin": "failed", "period": "correct"},
        {"origin": "no_reference", "period": "unjudged"},
    )
    assert (scores.exact_match, scores.partial_match) == (Share(2, 4), Share(3, 4))
    assert [scores.accuracy(field) for field in ("origin", "period")] == [Share(2, 3), Share(2, 4)]
    assert scores.accuracy("creator").value is None


@given(st.lists(st.dictionaries(st.sampled_from("abc"), st.sampled_from(SCORED + NOT_SCORED))))
def test_scores_are_ordered_and_ignore_what_is_not_scored(objects):
    scores = scores_of(*objects)
    assert scores.exact_match.hits <= scores.partial_match.hits <= scores.objects <= len(objects)
    without = scores_of(*({f: o for f, o in one.items() if o in SCORED} for one in reversed(objects)))
    assert (without.exact_match, without.accuracy("a")) == (scores.exact_match, scores.accuracy("a"))


def test_the_interval_is_wilsons():
    # Newcombe (1998), Statistics in Medicine 17, table I.
    assert Share(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Share(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)
