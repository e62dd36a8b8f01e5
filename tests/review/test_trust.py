from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st

from bench.auto_accept import simulate
from curatorium.review.acceptance_window import RISK, Audit, acceptance_window, audits_needed, lower_bound


def audits(outcomes):
    return [Audit(position, right) for position, right in enumerate(outcomes)]


def test_trust_starts_with_the_audit_that_lifts_the_bound():
    needed = audits_needed(0.95)
    assert 0.95**needed <= RISK  # no fewer than a single look would need
    assert lower_bound([True] * (needed - 1)) < 0.95 <= lower_bound([True] * needed) + 1e-4
    assert acceptance_window(audits([True] * (needed - 1)), 0.95) is None
    assert acceptance_window(audits([True] * needed), 0.95).after == 0


def test_old_audits_do_not_mask_new_errors():
    assert acceptance_window(audits([True] * 5000 + [False]), 0.95)
    assert acceptance_window(audits([True] * 5000 + [False] * 3), 0.95) is None
    assert lower_bound([True] * 5000 + [False] * 3) < 0.95


def test_nothing_is_accepted_beyond_an_audit_that_waits():
    assert acceptance_window(audits([True] * 200 + [None, True, None]), 0.95).before == 200
    assert acceptance_window(audits([True] * 10 + [None] + [True] * 200), 0.95) is None
    assert acceptance_window(audits([True] * 200 + [None] + [False] * 3), 0.95) is None


def test_trust_regained_does_not_reach_into_the_bad_spell():
    assert acceptance_window(audits([True] * 200 + [False] * 30 + [True] * 400), 0.95).after == 230


@given(st.lists(st.booleans(), max_size=80))
def test_a_wrong_audit_never_gives_a_higher_bound_than_a_right_one(outcomes):
    assert 0 <= lower_bound([*outcomes, False]) <= lower_bound([*outcomes, True]) < 1


def test_in_simulation_a_judge_that_falls_short_is_rarely_trusted_however_often_one_looks():
    assert fmean(bool(simulate([0.79] * 400, 0.8, 0.2, seed).accepted) for seed in range(100)) <= RISK


def test_in_simulation_the_promise_is_kept_and_a_fall_is_noticed():
    for seed in range(10):
        trial = simulate([0.99] * 600 + [0.4] * 400, 0.8, 0.2, seed)
        assert len(trial.accepted) > 300
        assert fmean(trial.accepted.values()) >= 0.8
        assert max(trial.accepted) < 700
        assert not trial.acts_at_end
