"""The one interface through which proposals, questions and the judge reach a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from curatorium.core.errors import Refused, ServiceUnavailable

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


@dataclass(frozen=True)
class Request:
    prompt: str
    image: Path | None = None
    system: str = ""
    answer_start: str = ""  # words put in the model's mouth; the reply is what follows them
    max_tokens: int = 32
    stop: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # when given, these are scored and nothing is generated


@dataclass(frozen=True)
class Reply:
    text: str = ""
    token_ids: tuple[int, ...] | None = None  # from local models
    token_logprobs: tuple[float, ...] | None = None
    choice_logprobs: tuple[float, ...] | None = None  # each choice's total, in the request's order
    truncated: bool = False  # cut off by max_tokens
    error: str = ""  # why this request failed; the others in its batch are unaffected


class Engine(Protocol):
    @property
    def revision(self) -> str:
        """Names the exact weights that answer, as far as they can be known."""

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        """Greedy replies, in the order of the requests."""
