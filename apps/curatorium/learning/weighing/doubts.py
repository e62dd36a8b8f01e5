"""Whether the evidence speaks clearly against what the catalogue says."""

import math

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.inference.evidence import EvidenceKind
from curatorium.judging.cases import Label
from curatorium.learning.memory.words import log_age
from curatorium.learning.weighing.options import Truth, lie_apart
from curatorium.learning.weighing.outcome import Offer, Outcome

_SURE = 0.8
_IMPLAUSIBLE = 0.04
_OF_THE_REST = 0.1  # the part of what no candidate accounts for that falls to the catalogue's value
_NEAR_IN_AGE = 0.08  # about 50 years at 1600, and 250 at 1000 BCE


def is_doubted(outcome: Outcome, truth: Truth) -> bool:
    """A sure statement contradicts it, or nearly all the evidence points to other lands or ages."""
    if outcome.is_barred or not outcome.offers or field_kind(truth.field) in (FieldKind.TEXT, FieldKind.TERM):
        return False  # anything can be described in other words
    best = outcome.offers[0]
    is_stated = best.is_quoted or EvidenceKind.MODEL in best.kinds
    if outcome.is_shown and is_stated and best.confidence >= _SURE:
        return truth.ruling(best.wording) is Label.INCORRECT
    unaccounted = 1 - sum(one.chance for one in outcome.offers)
    near = sum(one.chance * _nearness(one, truth) for one in outcome.offers)
    return near + _OF_THE_REST * unaccounted < _IMPLAUSIBLE


def _nearness(offer: Offer, truth: Truth) -> float:
    """From 0 to 1. What cannot be compared casts no doubt."""
    main, kind = offer.hierarchy.main, field_kind(truth.field)
    if kind in (FieldKind.PLACE, FieldKind.CULTURE):
        return float(not all(lie_apart(main.wording, one.wording) for one in truth.values))
    spans = [one.years for one in truth.values if one.years]
    if not (spans and main.beside):
        return 1.0
    own, begin = min(spans, key=lambda years: years.length), int(main.key) * 100
    gap = max(0, log_age(begin + 99) - log_age(own.begin), log_age(own.end) - log_age(begin))
    return math.exp(-gap / _NEAR_IN_AGE)
