"""How a model is to be trained. Without models or settings, since the processes that learn have none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from curatorium.core.errors import Refused
from curatorium.core.translation import Message

METHODS = {"lora": Message("LoRA: small adapters"), "full": Message("Every weight of the language model")}
WORDINGS = {
    "broad": Message("As asked: a country, a culture, a century"),
    "exact": Message("In the catalogue's own words"),
}
USUAL_RATES = {"lora": 2e-4, "full": 2e-5}
MOST = {"epochs": 100, "batch": 4096, "rank": 256, "processes": 64}
_WARM_UP = 0.03


@dataclass(frozen=True)
class Plan:
    method: str = "lora"
    epochs: int = 2
    batch: int = 8  # examples in a step, over all processes together
    learning_rate: float | None = None  # None is the method's usual one
    rank: int = 16
    fields: Sequence[str] = ()  # none is every field. Question-and-answer pairs are always taken.
    wording: str = "broad"
    processes: int = 1
    judge: bool = True  # whether the judge model settles the scores that the rules leave
    seed: int = 0

    def checked(self) -> "Plan":
        """The plan as it is stored."""
        for name, known in (("method", METHODS), ("wording", WORDINGS)):
            if getattr(self, name) not in known:
                raise Refused(f"The {name} is {' or '.join(known)}.")
        for name, most in MOST.items():
            if not 1 <= getattr(self, name) <= most:
                raise Refused(f"The setting “{name}” runs from 1 to {most:,}.")
        if not 0 < self.peak_rate < 1:
            raise Refused(Message("The learning rate lies between 0 and 1, such as 0.0002."))
        if not 0 <= self.seed < 2**32:
            raise Refused("The seed is a whole number from 0 to 4,294,967,295.")
        if self.batch < self.processes:
            raise Refused(
                Message(
                    "A batch of %(batch)s cannot be shared among %(processes)s processes.",
                    batch=self.batch,
                    processes=self.processes,
                )
            )
        return replace(self, fields=sorted(set(self.fields)), learning_rate=self.peak_rate)

    @property
    def peak_rate(self) -> float:
        return USUAL_RATES[self.method] if self.learning_rate is None else self.learning_rate

    def rate_at(self, step: int, steps: int) -> float:
        """A short warm-up and then a cosine, as Pangea had. Steps count from 1."""
        warm_up = math.ceil(_WARM_UP * steps)
        if step <= warm_up:
            return self.peak_rate * step / warm_up
        return self.peak_rate * (1 + math.cos(math.pi * (step - warm_up) / (steps + 1 - warm_up))) / 2
