"""Simulates the auto-accept policy's own `acceptance_window` on one slice whose true precision is known.

Proposals arrive in order. A random share is audited, a little behind the arrivals, and the policy looks again
after every audit. A plain Wilson bound over all audits runs beside it for comparison.
"""

import argparse
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from curatorium.core.statistics import Share
from curatorium.review.acceptance_window import AcceptanceWindow, Audit, acceptance_window

Policy = Callable[[Sequence[Audit], float], AcceptanceWindow | None]
AUDITS_WAITING = 3


@dataclass(frozen=True)
class Trial:
    accepted: dict[int, bool]  # by position, whether it was right
    acts_at_end: bool


def simulate(
    truth: Sequence[float], required: float, share: float, seed: int, policy: Policy = acceptance_window
) -> Trial:
    """`truth` is the chance that each proposal in turn is right."""
    chance = random.Random(seed)
    right = [chance.random() < precision for precision in truth]
    drawn = [position for position in range(len(truth)) if chance.random() < share]
    left = set(range(len(truth))) - set(drawn)
    audits: list[Audit] = []
    accepted, allowed = {}, None
    for count, position in enumerate(drawn, 1):
        audits.append(Audit(position, right[position]))
        waiting = [Audit(later, None) for later in drawn[count : count + AUDITS_WAITING]]
        if allowed := policy(audits + waiting, required):
            covered = left.intersection(range(allowed.after + 1, int(min(allowed.before, len(truth)))))
            accepted |= {one: right[one] for one in covered}
            left -= covered
    return Trial(accepted, allowed is not None)


def wilson(audits: Sequence[Audit], required: float) -> AcceptanceWindow | None:
    outcomes = [audit.right for audit in audits if audit.right is not None]
    before = next((audit.position for audit in audits if audit.right is None), math.inf)
    return (
        AcceptanceWindow(-1, before) if Share(sum(outcomes), len(outcomes)).interval[0] >= required else None
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--required", type=float, default=0.95)
    parser.add_argument("--share", type=float, default=0.1)
    options = parser.parse_args()
    steady = [(precision, precision) for precision in (0.9, 0.94, 0.95, 0.97, 0.99, 0.998)]
    print("truth | policy | trials that acted | accepted | right | accepted after the fall | acting at end")
    for early, late in [*steady, (0.998, 0.9), (0.998, 0.7)]:
        truth = [early] * 3000 + [late] * 1000
        for name, policy in (("ours", acceptance_window), ("Wilson", wilson)):
            trials = [
                simulate(truth, options.required, options.share, seed, policy)
                for seed in range(options.trials)
            ]
            outcomes = [right for trial in trials for right in trial.accepted.values()]
            after_fall = fmean(sum(position >= 3000 for position in trial.accepted) for trial in trials)
            cells = (
                f"{early:.1%}" if early == late else f"{early:.1%}, then {late:.0%}",
                name,
                f"{fmean(bool(trial.accepted) for trial in trials):.1%}",
                f"{len(outcomes) / len(trials) / len(truth):.1%}",
                f"{fmean(outcomes):.1%}" if outcomes else "-",
                "-" if early == late else f"{after_fall:.0f}",
                f"{fmean(trial.acts_at_end for trial in trials):.1%}",
            )
            print(" | ".join(cells))


if __name__ == "__main__":
    main()
