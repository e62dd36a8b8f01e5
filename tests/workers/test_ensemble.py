import math

import pytest

from curatorium.inference.proposals.models import JUDGE_MODEL
from curatorium.judging.calibration import Thresholds, shipped_thresholds
from curatorium.judging.cases import Label
from curatorium_workers import ensemble
from curatorium_workers.engines.base import EngineSpec, EngineUnavailable, Reply
from curatorium_workers.ensemble import Ensemble, ensemble_for, fit_weights, signs_of
from curatorium_workers.judge import Failure, ask_model, judge_cases
from curatorium_workers.verdicts import rule_on
from tests.workers.test_judge import Scripted, case

SHIPPED = shipped_thresholds(JUDGE_MODEL)
FOLLOWS, UNRELATED, OPPOSED = (0, -7, -9), (-7, 0, -5), (-9, -7, 0)
JUG = case("title", "Jug", "Кувшин")
NAME = case("creator", "Jacopo Robusti", "Tintoretto")


class Reader:
    def __init__(self, follows, reverse=None):
        self.replies, self.requests = (follows, reverse or follows), []

    def answer(self, requests):
        self.requests += requests
        replies = [self.replies[request.system != "Jug"] for request in requests]
        return [one if isinstance(one, Reply) else Reply(choice_logprobs=one) for one in replies]


def joined(cases, reader, margin=0.8):
    return ask_model(cases, Scripted(lambda _: margin), SHIPPED, ensemble_for(JUDGE_MODEL, reader))


def unavailable():
    raise EngineUnavailable("No connection.")


@pytest.mark.parametrize(
    ("follows", "reverse", "label"),
    [(FOLLOWS, FOLLOWS, "correct"), (FOLLOWS, UNRELATED, "partial"), (OPPOSED, OPPOSED, "incorrect")],
)
def test_the_reader_decides_where_the_judge_model_wavers(follows, reverse, label):
    assert joined([JUG], lambda: Reader(follows, reverse))[0].label == label


def test_a_class_word_is_at_best_partial_whatever_both_say():
    (ruling,) = joined([case("title", "Jug", "Vessel")], lambda: Reader(FOLLOWS), margin=9)
    assert (ruling.label, ruling.margin) == ("partial", None)


def test_the_reader_is_not_opened_for_names_or_for_what_the_rules_settle():
    cases = [NAME, case("title", "Jug", "A jug")]
    rulings = judge_cases(
        cases, lambda: Scripted(lambda _: 3), SHIPPED, ensemble_for(JUDGE_MODEL, pytest.fail)
    )
    assert [(each.label, each.margin) for each in rulings] == [("correct", 3), ("correct", None)]


def test_a_pair_is_read_once_each_way():
    reader = Reader(FOLLOWS)
    joined([JUG, JUG], lambda: reader)
    assert [(one.system, one.prompt) for one in reader.requests] == [("Jug", "Кувшин"), ("Кувшин", "Jug")]


@pytest.mark.parametrize("reply", [Reply(error="Out of memory."), (math.nan, 0, 0)])
def test_a_failed_reading_is_no_verdict_and_spares_the_others(reply):
    failed, fine = joined([JUG, NAME], lambda: Reader(FOLLOWS, reply))
    assert isinstance(failed, Failure)
    assert fine.label == "correct"


def test_without_the_reader_the_model_judges_by_its_own_thresholds_and_says_so():
    alone = ensemble_for(JUDGE_MODEL, unavailable).alone["term"]
    margin = alone.incorrect_below - 0.01
    assert SHIPPED["term"].label(margin) != "incorrect"
    jug, name = joined([JUG, NAME], unavailable, margin)
    assert (jug.label, jug.margin) == ("incorrect", None)
    assert "could not be loaded" in jug.reason
    assert (name.label, name.margin) == ("correct", pytest.approx(margin))


def test_without_the_reader_names_keep_the_sites_thresholds():
    refitted = SHIPPED | {"name": Thresholds(5, 6)}
    rulings = ask_model([JUG, NAME], Scripted(lambda _: 3), refitted, ensemble_for(JUDGE_MODEL, unavailable))
    assert [ruling.label for ruling in rulings] == ["correct", "incorrect"]


def test_another_judge_model_judges_alone():
    assert ensemble_for("another/model", pytest.fail) is None


def test_the_site_joins_the_reader_and_keeps_its_replies(db, engine, monkeypatch, settings):
    settings.CACHE_REPLIES = True
    reader = Reader(FOLLOWS)
    reader.revision = "fake"
    monkeypatch.setattr(ensemble, "open_reader", lambda: reader)
    engine.reply = lambda request: Reply(choice_logprobs=(-0.5, -1.0))
    assert [rule_on([JUG], EngineSpec(JUDGE_MODEL))[0].label for _ in range(2)] == ["correct"] * 2
    assert len(reader.requests) == 2


def test_fitted_weights_find_the_sign_that_matters():
    relations = {
        Label.CORRECT: (FOLLOWS, FOLLOWS),
        Label.PARTIAL: (FOLLOWS, UNRELATED),
        Label.INCORRECT: (OPPOSED, OPPOSED),
    }
    examples = [
        (signs_of("Jug", "Cup", (noise, -noise), pair), label)
        for label, pair in relations.items()
        for noise in range(-5, 6)
    ]
    ensemble = Ensemble(fit_weights(examples), pytest.fail)
    for signs, label in examples:
        same, implied = ensemble.margins(signs)
        assert label == ("correct" if same > 0 else "partial" if implied > 0 else "incorrect")


@pytest.mark.full
def test_a_reader_that_cannot_be_loaded_is_not_tried_for_every_batch(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(ensemble, "READER", EngineSpec(str(tmp_path)))
    open_reader = type(ensemble.open_reader)()
    for _ in range(2):
        with pytest.raises(EngineUnavailable, match=r"no config\.json"):
            open_reader()
    assert caplog.text.count("goes on without its reader") == 1
