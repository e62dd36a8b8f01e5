"""The whole judge: rules first, then a language model for what they leave."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from curatorium.judging import questions
from curatorium.judging.calibration import (
    MARGIN_LIMIT,
    Thresholds,
    calibration_cases,
    fit_thresholds,
    kind_of,
)
from curatorium.judging.cases import Case, Label, Ruling
from curatorium.judging.rules import settle
from curatorium_workers.engines.base import Engine, EngineUnavailable, Reply, Request


@dataclass(frozen=True)
class Failure:
    """The model gave no usable reply. This is never a verdict."""

    error: str


@dataclass(frozen=True)
class Score:
    margin: float  # log-probability of Yes less that of No
    reference: str  # the reference that scored highest


def judge_cases(
    cases: Sequence[Case], engine: Callable[[], Engine] | None, thresholds: Mapping[str, Thresholds]
) -> list[Ruling | Failure]:
    """A ruling or failure for each case, in order.

    `engine` is called only if the rules leave something, and None means rules only. A model that cannot be
    opened at all raises EngineUnavailable, as the engine does.
    """
    settled = [settle(case) for case in cases]
    left = [case for case, ruling in zip(cases, settled, strict=True) if ruling is None]
    asked: list[Ruling | Failure]
    if left and engine is not None:
        asked = [
            score if isinstance(score, Failure) else rule_by_score(score, thresholds.get(kind_of(case.field)))
            for case, score in zip(left, score_cases(left, engine()), strict=True)
        ]
    else:
        asked = [Ruling(Label.UNSURE, "The rules cannot settle this, and no model was asked.", "rule")] * len(
            left
        )
    answers = iter(asked)
    return [ruling or next(answers) for ruling in settled]


def score_cases(cases: Sequence[Case], engine: Engine) -> list[Score | Failure]:
    """The model's margin for each case against its best reference, from one batch without repeats."""
    asked = [
        {reference.wording: _request(case, reference.wording) for reference in case.references}
        for case in cases
    ]
    # Requests that begin alike stand together, so that the engine computes their beginning once.
    batch = sorted({request for one in asked for request in one.values()}, key=lambda r: (r.system, r.prompt))
    margins = dict(zip(batch, map(_margin, engine.answer(batch)), strict=True))
    return [_best({wording: margins[request] for wording, request in one.items()}) for one in asked]


def _request(case: Case, reference: str) -> Request:
    return Request(
        questions.question(case, reference), system=questions.INSTRUCTIONS, choices=questions.CHOICES
    )


def _margin(reply: Reply) -> float | Failure:
    if reply.error:
        return Failure(reply.error)
    if reply.choice_logprobs is None or len(reply.choice_logprobs) != len(questions.CHOICES):
        return Failure("The judge model gave no probabilities for Yes and No.")
    yes, no = reply.choice_logprobs
    if math.isnan(yes - no):
        return Failure("The judge model answered neither Yes nor No.")
    return max(-MARGIN_LIMIT, min(MARGIN_LIMIT, yes - no))


def _best(margins: Mapping[str, float | Failure]) -> Score | Failure:
    scores = []
    for wording, margin in margins.items():
        if isinstance(margin, Failure):  # the reference that failed may have been the one that matches
            return margin
        scores.append(Score(margin, wording))
    return max(scores, key=lambda score: score.margin, default=Failure("There is no reference to judge by."))


def rule_by_score(score: Score, thresholds: Thresholds | None) -> Ruling:
    if thresholds is None:
        reason = (
            "This judge model is not calibrated for such a field, so its score is recorded but not trusted."
        )
        return Ruling(Label.UNSURE, reason, "model", score.reference, margin=score.margin)
    label = thresholds.label(score.margin)
    reason = {
        Label.CORRECT: "The judge model reads this as meaning the same as “{}”.",
        Label.INCORRECT: "The judge model reads this as differing from “{}”.",
        Label.UNSURE: "The judge model cannot tell whether this means the same as “{}”.",
    }[label].format(score.reference)
    suggestion = score.reference if label is Label.INCORRECT else ""
    return Ruling(label, reason, "model", score.reference, suggestion, margin=score.margin)


def calibrate(engine: Engine) -> dict[str, Thresholds]:
    """Thresholds by kind for any judge model, from the model-labelled cases that ship with the package."""
    labelled = calibration_cases()
    examples = defaultdict(list)
    scores = score_cases([case for case, _ in labelled], engine)
    for (case, label), score in zip(labelled, scores, strict=True):
        if isinstance(score, Failure):
            raise EngineUnavailable(f"The judge model could not be calibrated: {score.error}")
        examples[kind_of(case.field)].append((score.margin, label is Label.CORRECT))
    return {kind: fitted for kind, pairs in examples.items() if (fitted := fit_thresholds(pairs))}
