"""The one interface through which proposals, questions and the judge reach a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from curatorium.core.errors import Refused, ServiceUnavailable
from curatorium.inference.requests import Reply, Request

LONGEST_SIDE = 2048  # of a picture as it is given to a model's own preprocessing


class EngineUnavailable(Refused):
    """The model cannot be loaded or reached at all, so no request would succeed."""


class ServerAway(EngineUnavailable, ServiceUnavailable):
    """A model's server is down, hangs or is overwhelmed, which a job waits out."""


@dataclass(frozen=True)
class EngineSpec:
    model: str  # a hub id, a folder, or the name that a server knows it by
    revision: str = ""
    device: str = "auto"
    dtype: str = "auto"  # "auto" is the best for the device; "checkpoint" keeps float32 weights in float32
    four_bit: bool = False
    split_images: bool = False  # tiling, for models in which it is optional
    base_url: str = ""  # when set, an OpenAI-compatible server answers
    api_key: str = field(default="", repr=False)
    concurrency: int = 4
    timeout: float = 120.0


class Engine(Protocol):
    @property
    def revision(self) -> str:
        """Names the exact weights that answer, as far as they can be known."""

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        """Greedy replies, in the order of the requests."""
