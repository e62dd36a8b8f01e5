"""When audits justify accepting without a person. Plain Python; docs/auto-accept.md gives the reasoning.

The audits are a bet against "the precision is no better than p". The stake grows with each right one and
shrinks with each wrong one. Were the precision p or worse, it would reach 1/RISK with a chance of RISK at
most, however often one looks (Ville's inequality). The lower bound is the highest p that has been beaten.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

RISK = 0.05
# The bet is that errors are this share of those that p allows. A wrong audit leaves this share of the stake.
_ERROR_RATIO = 0.25
# The stake is capped, so that three wrong audits close together outweigh any number of old right ones.
_CAP = 16 / RISK


class Audit(NamedTuple):
    position: int  # in the queue
    right: bool | None  # None while it waits for a person


@dataclass(frozen=True)
class AcceptanceWindow:
    """The stretch of the queue in which a slice may be accepted."""

    after: int
    before: float  # the first audit that still waits, or infinity


def _stakes(outcomes: Iterable[bool], precision: float) -> Iterator[float]:
    gain = (1 - _ERROR_RATIO * (1 - precision)) / precision
    stake = 0.0
    for count, right in enumerate(outcomes, 1):
        # The one unit is paid in by instalments, so that a slice can recover from a bad start.
        stake = min(_CAP, (stake + 1 / (count * (count + 1))) * (gain if right else _ERROR_RATIO))
        yield stake


def _beats(outcomes: Sequence[bool], precision: float) -> bool:
    return bool(outcomes) and [*_stakes(outcomes, precision)][-1] >= 1 / RISK


def lower_bound(outcomes: Sequence[bool]) -> float:
    """The precision that these audits, oldest first, support now."""
    low, high = 0.0, 1.0
    for _ in range(14):
        middle = (low + high) / 2
        low, high = (middle, high) if _beats(outcomes, middle) else (low, middle)
    return low


def audits_needed(required: float) -> int:
    """The fewest audits, all right, that reach the required precision."""
    stakes = _stakes(iter(lambda: True, False), required)
    return next(count for count, stake in enumerate(stakes, 1) if stake >= 1 / RISK)


def acceptance_window(audits: Sequence[Audit], required: float) -> AcceptanceWindow | None:
    """`audits` are one slice's, in queue order. None means that nothing may be accepted now."""
    before = next((audit.position for audit in audits if audit.right is None), math.inf)
    if not _beats([audit.right for audit in audits if audit.right is not None], required):
        return None
    # Audits beyond one that waits can stop the policy but not start it: the hard ones may be those left.
    unbroken = [audit for audit in audits if audit.position < before]
    after, right_since = None, None
    for audit, stake in zip(unbroken, _stakes((bool(one.right) for one in unbroken), required), strict=True):
        if not audit.right:
            right_since = None
        elif right_since is None:
            right_since = audit.position
        if stake < 1 / RISK:
            after = None
        elif after is None:  # trust reaches back to the last wrong audit, and never into a bad spell
            after = right_since
    return None if after is None else AcceptanceWindow(after, before)
