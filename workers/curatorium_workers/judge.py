"""The whole judge: rules first, then a language model for what they leave."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from curatorium.catalog.fields import CREATOR, FieldKind, field_kind
from curatorium.core.translation import Message, joined
from curatorium.judging.calibration import (
    BROADER,
    IMPLIED,
    MARGIN_LIMIT,
    TRANSCRIBED,
    Thresholds,
    calibration_cases,
    fit_thresholds,
    kind_of,
)
from curatorium.judging.cases import Case, Label, Ruling
from curatorium.judging.questions import (
    CHOICES,
    LONGEST_TEXT,
    Question,
    Questions,
    in_two_scripts,
    questions_about,
    references_to_ask,
)
from curatorium.judging.rules import settle
from curatorium.judging.rules.choices import yes_or_no
from curatorium.terms.marking import gettext_noop
from curatorium_workers.engines.base import Engine, EngineUnavailable, Reply, Request
from curatorium_workers.ensemble import Ensemble, Signs, Weights, fit_weights, readings, signs_of

_REASONS = {
    Label.INCORRECT: gettext_noop("The judge model reads this as differing from “%(wording)s”."),
    Label.UNSURE: gettext_noop("The judge model cannot tell whether this means the same as “%(wording)s”."),
    Label.PARTIAL: gettext_noop("The judge model reads this as true of “%(wording)s”, but vaguer."),
    Label.CORRECT: gettext_noop("The judge model reads this as meaning the same as “%(wording)s”."),
}
_WORST_TO_BEST = list(_REASONS)
_WITHOUT_READER = Message("Its second, multilingual model could not be loaded, so this is less reliable.")
_MOST_UNSCORED = 0.1  # of the calibration cases: a chat model declines some, or its filter does
_NOT_ASKED = Ruling(Label.UNSURE, Message("The rules cannot settle this, and no model was asked."), "rule")
_TOO_LONG = Ruling(
    Label.UNSURE, Message("The proposal is too long for the judge model to read it all."), "rule"
)

Labelled = Sequence[tuple[Case, Label]]


@dataclass(frozen=True)
class Failure:
    """The model gave no usable reply. This is never a verdict."""

    error: str


@dataclass(frozen=True)
class Score:
    """The model's view of a proposal beside one reference, as log-probabilities of Yes less those of No."""

    reference: str
    margin: float | None  # that they are the same; None when the wording is plainly broader
    implied: float | None  # that the reference implies the proposal; None for names
    asked: tuple[float, ...] = ()  # the judge model's margin on each question
    signs: Signs = field(default_factory=dict)  # once the reader has been asked too


def judge_cases(
    cases: Sequence[Case],
    engine: Callable[[], Engine] | None,
    thresholds: Mapping[str, Thresholds],
    ensemble: Ensemble | None = None,
) -> list[Ruling | Failure]:
    """A ruling or failure for each case, in order.

    `engine` is called only if the rules leave something, and None means rules only. A model that cannot be
    opened at all raises EngineUnavailable, as the engine does. `ensemble` is from `ensemble_for`.
    """
    settled = [settle(case) or (_TOO_LONG if len(case.proposal) > LONGEST_TEXT else None) for case in cases]
    left = [case for case, ruling in zip(cases, settled, strict=True) if ruling is None]
    asked = iter(
        ask_model(left, engine(), thresholds, ensemble) if left and engine else [_NOT_ASKED] * len(left)
    )
    return [ruling or next(asked) for ruling in settled]


def ask_model(
    cases: Sequence[Case],
    engine: Engine,
    thresholds: Mapping[str, Thresholds],
    ensemble: Ensemble | None = None,
) -> list[Ruling | Failure]:
    """The model's own ruling on each case, against the reference that suits the proposal best."""
    scored = score_cases(cases, engine)
    try:
        return _best_rulings(cases, _with_ensemble(cases, scored, ensemble), thresholds)
    except EngineUnavailable:
        own = {
            kind: pair for kind, pair in thresholds.items() if kind in (kind_of(CREATOR.name), TRANSCRIBED)
        }
        rulings = _best_rulings(cases, scored, {**(ensemble.alone if ensemble else {}), **own})
    # These margins are on another scale than joined ones, so they are not kept to be refitted with them.
    return [
        ruling
        if isinstance(ruling, Failure) or field_kind(case.field) is FieldKind.NAME
        else replace(ruling, reason=joined([ruling.reason, _WITHOUT_READER]), margin=None)
        for case, ruling in zip(cases, rulings, strict=True)
    ]


def _best_rulings(
    cases: Sequence[Case], scored: Sequence[list[Score] | Failure], thresholds: Mapping[str, Thresholds]
) -> list[Ruling | Failure]:
    return [
        scores
        if isinstance(scores, Failure)
        else max((_rule(score, _kind(case, score), thresholds) for score in scores), key=_merit)
        for case, scores in zip(cases, scored, strict=True)
    ]


def _kind(case: Case, score: Score) -> str:
    transcribed = field_kind(case.field) is FieldKind.NAME and in_two_scripts(case.proposal, score.reference)
    return TRANSCRIBED if transcribed else kind_of(case.field)


def _merit(ruling: Ruling) -> tuple[int, float]:
    return _WORST_TO_BEST.index(ruling.label), -math.inf if ruling.margin is None else ruling.margin


def score_cases(cases: Sequence[Case], engine: Engine) -> list[list[Score] | Failure]:
    """A score for each reference of each case, from one batch without repeats."""
    asked = [{each: questions_about(case, each) for each in references_to_ask(case)} for case in cases]
    batch = sorted({one for by_reference in asked for pair in by_reference.values() for one in _each(pair)})
    replies = engine.answer([Request(one.prompt, system=one.system, choices=CHOICES) for one in batch])
    margins = dict(zip(batch, map(_margin, replies), strict=True))
    return [_scores(by_reference, margins) for by_reference in asked]


def _with_ensemble(
    cases: Sequence[Case], scored: list[list[Score] | Failure], ensemble: Ensemble | None
) -> list[list[Score] | Failure]:
    if ensemble is None:
        return scored

    def weighed(score: Score) -> Score:
        margin, implied = ensemble.margins(score.signs) if score.signs else (score.margin, score.implied)
        return replace(score, margin=margin, implied=implied)

    return [
        scores if isinstance(scores, Failure) else [*map(weighed, scores)]
        for scores in _with_signs(cases, scored, ensemble.reader)
    ]


def _with_signs(
    cases: Sequence[Case], scored: Sequence[list[Score] | Failure], reader: Callable[[], Engine]
) -> list[list[Score] | Failure]:
    """The reader knows languages but no artists, so it is not asked about names."""
    to_read = {
        at: scores
        for at, scores in enumerate(scored)
        if not isinstance(scores, Failure) and field_kind(cases[at].field) is not FieldKind.NAME
    }
    pairs = {(score.reference, cases[at].proposal) for at, scores in to_read.items() for score in scores}
    batch = [*dict.fromkeys(request for pair in sorted(pairs) for request in readings(*pair))]
    replies = dict(zip(batch, reader().answer(batch), strict=True)) if batch else {}
    return [
        _read(to_read[at], case.proposal, replies) if at in to_read else scored[at]
        for at, case in enumerate(cases)
    ]


def _read(scores: list[Score], proposal: str, replies: Mapping[Request, Reply]) -> list[Score] | Failure:
    read = []
    for score in scores:
        relations = []
        for request in readings(score.reference, proposal):
            reply = replies[request]
            if not reply.choice_logprobs or not all(map(math.isfinite, reply.choice_logprobs)):
                return Failure(reply.error or Message("The entailment model gave no probabilities."))
            relations.append(reply.choice_logprobs)
        read.append(replace(score, signs=signs_of(score.reference, proposal, score.asked, relations)))
    return read


def _each(questions: Questions) -> list[Question]:
    return [question for question in (questions.implied, *questions.sameness) if question]


def margin_in(reply: Reply) -> float:
    """Of Yes over No, or NaN for neither. Without logprobs it is the word, which calibration weighs."""
    if reply.choice_logprobs is None:
        said = yes_or_no(reply.text)
        return math.nan if len(said) != 1 else MARGIN_LIMIT if "yes" in said else -MARGIN_LIMIT
    yes, no = reply.choice_logprobs
    return math.nan if math.isnan(yes - no) else max(-MARGIN_LIMIT, min(MARGIN_LIMIT, yes - no))


def _margin(reply: Reply) -> float | Failure:
    if reply.error:
        return Failure(reply.error)
    margin = margin_in(reply)
    return Failure(Message("The judge model answered neither Yes nor No.")) if math.isnan(margin) else margin


def _scores(
    by_reference: Mapping[str, Questions], margins: Mapping[Question, float | Failure]
) -> list[Score] | Failure:
    scores = []
    for reference, questions in by_reference.items():
        answered = {}
        for question in _each(questions):
            margin = margins[question]
            if isinstance(margin, Failure):  # the reference that failed may have been the one that matches
                return margin
            answered[question] = margin
        same = fmean(answered[question] for question in questions.sameness) if questions.sameness else None
        implied = answered[questions.implied] if questions.implied else None
        each = tuple(answered[question] for question in questions.sameness or _each(questions))
        scores.append(Score(reference, same, implied, each))
    return scores or Failure(Message("There is no reference to judge by."))


def _rule(score: Score, kind: str, thresholds: Mapping[str, Thresholds]) -> Ruling:
    label = _label(score, kind, thresholds)
    margin = None if kind == TRANSCRIBED else score.margin  # kept margins are refitted by their field's kind
    if label is None:
        reason = Message("This judge model is not calibrated for such a case, so its score is not trusted.")
        return Ruling(Label.UNSURE, reason, "model", score.reference, margin=margin)
    suggestion = score.reference if label in (Label.INCORRECT, Label.PARTIAL) else ""
    reason = Message.of(_REASONS[label], "", {"wording": score.reference})
    return Ruling(label, reason, "model", score.reference, suggestion, margin=margin)


def _label(score: Score, kind: str, thresholds: Mapping[str, Thresholds]) -> Label | None:
    def read(name: str, margin: float | None) -> Label | None:
        return thresholds[name].label(margin) if name in thresholds and margin is not None else None

    if score.margin is None:
        label = read(BROADER, score.implied)
        return Label.PARTIAL if label is Label.CORRECT else label
    label = read(kind, score.margin)
    if label in (Label.INCORRECT, Label.UNSURE) and read(IMPLIED, score.implied) is Label.CORRECT:
        return Label.PARTIAL
    return label


def _scored_examples(
    labelled: Labelled | None, score: Callable[[list[Case]], list[list[Score] | Failure]]
) -> list[tuple[Score, str, Label]]:
    left = [(case, label) for case, label in labelled or calibration_cases() if settle(case) is None]
    scored, failures = [], []
    for (case, label), scores in zip(left, score([case for case, _ in left]), strict=True):
        if isinstance(scores, Failure):
            failures.append(scores.error)
        else:
            scored.append((scores[0], _kind(case, scores[0]), label))
    if len(failures) > _MOST_UNSCORED * len(left):
        raise EngineUnavailable(
            Message("The judge model could not be calibrated: %(failures)s", failures=failures[0])
        )
    return scored


def fit_ensemble(engine: Engine, reader: Engine, labelled: Labelled | None = None) -> Weights:
    """Weights that join a judge model to the reader, by default from the shipped cases."""
    scored = _scored_examples(
        labelled, lambda cases: _with_signs(cases, score_cases(cases, engine), lambda: reader)
    )
    return fit_weights([(score.signs, label) for score, _, label in scored if score.signs])


def calibrate(
    engine: Engine, ensemble: Ensemble | None = None, labelled: Labelled | None = None
) -> dict[str, Thresholds]:
    """Thresholds by kind for any judge model, by default from the shipped cases that the rules leave."""
    scored = _scored_examples(
        labelled, lambda cases: _with_ensemble(cases, score_cases(cases, engine), ensemble)
    )
    examples = defaultdict(list)
    for score, kind, label in scored:
        if score.margin is not None:
            examples[kind].append((score.margin, label is Label.CORRECT))
        elif score.implied is not None:
            examples[BROADER].append((score.implied, label is not Label.INCORRECT))
    thresholds = {kind: fitted for kind, pairs in examples.items() if (fitted := fit_thresholds(pairs))}
    not_called_correct = [
        (score.implied, label is Label.PARTIAL)
        for score, kind, label in scored
        if score.margin is not None
        and score.implied is not None
        and _label(score, kind, thresholds) is not Label.CORRECT
    ]
    implied = fit_thresholds(not_called_correct)
    return thresholds | {IMPLIED: implied} if implied else thresholds
