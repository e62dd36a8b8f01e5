"""The judge as an ensemble: a small model's margins with those of an entailment model, the reader.

The weights in ensemble.json belong to one judge model's margins: after a change, run bench.calibrate_judge.
"""

import json
import logging
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from anyascii import anyascii

from curatorium.judging.calibration import MARGIN_LIMIT, Thresholds, shipped_thresholds
from curatorium.judging.cases import Label
from curatorium.judging.questions import LONGEST_TEXT
from curatorium_workers.engines.base import Engine, EngineSpec, EngineUnavailable, Request

READER = EngineSpec("MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", dtype="float32")
RELATIONS = ("entailment", "neutral", "contradiction")
WEIGHTS = Path(__file__).with_name("ensemble.json")
_LABELS = (Label.CORRECT, Label.PARTIAL, Label.INCORRECT)
_STEPS = 2000
_SECONDS_BETWEEN_TRIES = 600

Signs = dict[str, float]  # what is known of a proposal beside a reference, by name
Weights = dict[str, list[float]]  # for each sign, its weight towards correct, partial and incorrect


@dataclass(frozen=True)
class Ensemble:
    weights: Weights
    reader: Callable[[], Engine]  # called only when there is something to read
    alone: Mapping[str, Thresholds] = field(default_factory=dict)  # for when the reader cannot be loaded

    def margins(self, signs: Signs) -> tuple[float | None, float]:
        """The log-odds of correct, and of partial against incorrect. A broader wording cannot be correct."""
        weights = np.array([self.weights[name] for name in signs])
        correct, partial, incorrect = np.array(list(signs.values())) @ weights
        if "broader" in signs:
            return None, _clipped(np.logaddexp(correct, partial) - incorrect)
        return _clipped(correct - np.logaddexp(partial, incorrect)), _clipped(partial - incorrect)


def _clipped(margin: float) -> float:
    return float(np.clip(margin, -MARGIN_LIMIT, MARGIN_LIMIT))


def ensemble_for(model: str, reader: Callable[[], Engine]) -> Ensemble | None:
    """None for a judge model that ships with no weights, and so judges alone."""
    weights = json.loads(WEIGHTS.read_text(encoding="utf-8")).get(model)
    return Ensemble(weights, reader, shipped_thresholds(without_reader(model))) if weights else None


def without_reader(model: str) -> str:
    """The name under which the thresholds for an ensemble's judge model alone are shipped."""
    return f"{model}, without the reader"


class _HeldReader:
    """Loads the reader once. After a failure it waits, lest every batch wait for an unreachable hub."""

    def __init__(self) -> None:
        self._engine: Engine | None = None
        self._failure, self._next_try = "", -math.inf

    def __call__(self) -> Engine:
        if self._engine is None and time.monotonic() >= self._next_try:
            from curatorium_workers.entailment import EntailmentEngine

            try:
                self._engine = EntailmentEngine(READER)
            except EngineUnavailable as error:
                self._failure, self._next_try = str(error), time.monotonic() + _SECONDS_BETWEEN_TRIES
                logging.getLogger(__name__).warning("The judge goes on without its reader. %s", error)
        if self._engine is None:
            raise EngineUnavailable(self._failure)
        return self._engine


open_reader = _HeldReader()


def readings(reference: str, proposal: str) -> tuple[Request, Request]:
    """Does the proposal follow from the reference, and the reverse?"""
    known, proposed = (" ".join(text.split())[:LONGEST_TEXT] for text in (reference, proposal))
    return Request(proposed, system=known, choices=RELATIONS), Request(
        known, system=proposed, choices=RELATIONS
    )


def signs_of(
    reference: str, proposal: str, margins: Sequence[float], relations: Sequence[Sequence[float]]
) -> Signs:
    """`margins` are the judge model's: one for a broader wording, else two. `relations` answer `readings`."""
    signs = {"always": 1.0}
    if len(margins) == 1:
        signs |= {"broader": 1.0, "judge: a kind of it": margins[0]}
    else:
        signs |= {"judge: follows": margins[0], "judge: reverse": margins[1]}
    for way, (entailed, neutral, contradicted) in zip(("follows", "reverse"), relations, strict=True):
        signs[f"reader: {way}, over neutral"] = entailed - neutral
        signs[f"reader: {way}, over contradicted"] = entailed - contradicted
    known, proposed = _trigrams(reference), _trigrams(proposal)
    signs["letters: of the reference"] = len(known & proposed) / max(1, len(known))
    signs["letters: of the proposal"] = len(known & proposed) / max(1, len(proposed))
    return signs


def _trigrams(text: str) -> set[str]:
    words = [f" {word} " for word in re.findall("[a-z0-9]+", anyascii(text[:LONGEST_TEXT]).lower())]
    return {word[at : at + 3] for word in words for at in range(len(word) - 2)}


def fit_weights(examples: Sequence[tuple[Signs, Label]]) -> Weights:
    """Multinomial logistic regression, with a ridge penalty on signs brought to one scale."""
    names = sorted({name for signs, _ in examples for name in signs})
    table = np.array([[signs.get(name, 0.0) for name in names] for signs, _ in examples])
    truth = np.array([[label is one for one in _LABELS] for _, label in examples])
    scale = np.sqrt((table**2).mean(0)) + 1e-9
    table /= scale
    step = 2 / (np.linalg.norm(table, 2) ** 2 + 2)  # the longest that is sure to descend
    weights = np.zeros((len(names), len(_LABELS)))
    for _ in range(_STEPS):
        logits = table @ weights
        chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        weights -= step * (table.T @ (chances - truth) + weights)
    return dict(zip(names, (weights / scale[:, None]).round(4).tolist(), strict=True))
