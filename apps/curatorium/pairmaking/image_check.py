"""Whether an image shows its object.

The model is not asked for a pair's answer: that would keep only what it knows already, and it knows some
cultures far better than others. Nor is its Yes taken at its word, since a model may say Yes, or No, to
everything. It is asked the same of the object's own kind and of decoys, and only the order counts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from curatorium.core.translation import Message
from curatorium.terms.phrases import words_of

CHOICES = ("Yes", "No")
DECOYS = (
    "bowl", "sword", "painting", "statue", "carpet", "building",
    "person", "guitar", "map", "necklace", "book", "chair",
)  # fmt: skip
LONGEST_DESCRIPTION = 80
MOST_AHEAD = 2
_TIE = 1e-3


class NoReading(Exception):
    """The model's replies cannot be used. This is a failure, and says nothing of the image."""


@dataclass(frozen=True)
class Lineup:
    own: str
    decoys: list[str]

    @classmethod
    def of(cls, kind: str, title: str) -> "Lineup":
        """The title serves only for want of a kind, since a small model assents to any long phrase."""
        own = " ".join((kind.lower() or title).split())[:LONGEST_DESCRIPTION]
        words = {word.removesuffix("s") for word in words_of(own)}
        return cls(own, [decoy for decoy in DECOYS if decoy not in words])

    @property
    def prompts(self) -> list[str]:
        return [f"Is this a picture of “{text}”? Answer Yes or No." for text in (self.own, *self.decoys)]

    def read(self, margins: Sequence[float]) -> tuple[bool, str]:
        """Whether to keep the image, and why. A margin is the log-probability of Yes less that of No."""
        if any(map(math.isnan, margins)):
            raise NoReading(Message("The model answered neither Yes nor No."))
        if max(margins) <= min(margins) + _TIE:
            raise NoReading(
                Message("The model gave one answer to everything, so it cannot tell pictures apart.")
            )
        own, rivals = margins[0], sorted(zip(margins[1:], self.decoys, strict=True), reverse=True)
        ahead = [decoy for margin, decoy in rivals if margin > own + _TIE]
        if ahead:
            note = Message(
                "%(count)s of %(total)s decoys fit the image better than “%(kind)s”, "
                "“%(decoy)s” best of all.",
                count=len(ahead),
                total=len(rivals),
                kind=self.own,
                decoy=ahead[0],
            )
        else:
            note = Message(
                "0 of %(total)s decoys fit the image better than “%(kind)s”.",
                total=len(rivals),
                kind=self.own,
            )
        # Where a server gives no probabilities, a No ties with most of the decoys.
        return len(ahead) <= MOST_AHEAD and own > min(margins) + _TIE, note
