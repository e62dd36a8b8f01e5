"""What the local engine asks of the two ways of running a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from PIL import Image

from curatorium.core.translation import Message
from curatorium_workers.engines.base import Reply
from curatorium_workers.engines.chat import Prompt

NOT_NUMBERS = Reply(error=Message("The model's numbers overflowed. Run it in bfloat16 or float32."))


@dataclass(eq=False)
class PreparedImage:
    inputs: Any  # whatever the runner's `prepare` made of the picture
    ids: list[int]  # the tokens that stand for it in a prompt, where known beforehand
    encoded: Any = None  # the encoder's output, kept for the image's other requests


@dataclass(frozen=True, eq=False)
class Job:
    prompt: Prompt
    images: tuple[PreparedImage, ...]  # shared only by jobs that show the same images in the same order


class Runner(Protocol):
    batch_tokens: int  # how many tokens a batch may hold, memory allowing

    def prepare(self, picture: Image.Image) -> PreparedImage:
        """Called on another thread, while the model runs."""

    def take_in(self, image: PreparedImage) -> None:
        """Does the model's work on an image that need not wait for a batch."""

    def run(self, jobs: Sequence[Job]) -> list[Reply]: ...


def likeliest(logits: torch.Tensor, suppressed: torch.Tensor) -> tuple[list[int], list[float]]:
    """Each row's greedy token, and its log-probability among those that may be generated."""
    scores = logits.float().index_fill(-1, suppressed, -torch.inf)
    tokens = scores.argmax(-1, keepdim=True)
    return tokens[:, 0].tolist(), scores.log_softmax(-1).gather(-1, tokens)[:, 0].tolist()
