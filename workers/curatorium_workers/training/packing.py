"""Lays an image's questions out as one row of tokens, in which each sees the image and none sees another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch

from curatorium_workers.engines.base import Request
from curatorium_workers.engines.chat import BadRequest, Chat
from curatorium_workers.engines.prefix_tree import PrefixTree


class Teaching(NamedTuple):
    """One image, or none, and each question, answer, start of the answer and earlier turns about it."""

    image: Path | None
    exchanges: Sequence[tuple[str, str, str, Sequence[str]]]


@dataclass
class Packed:
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    branches: list[tuple[list[int], int]] = field(default_factory=list)  # its slots, and how many are new
    predicting: list[int] = field(default_factory=list)  # the slots whose output the loss reads
    targets: list[int] = field(default_factory=list)
    left_out: int = 0

    def sees(self, length: int) -> torch.Tensor:
        """Which slots each slot attends to. One of padding sees itself."""
        mask = torch.eye(length, dtype=torch.bool)
        for slots, new in self.branches:
            path = torch.tensor(slots)
            mask[path[-new:, None], path] = torch.ones(new, len(slots), dtype=torch.bool).tril(
                len(slots) - new
            )
        return mask


def pack(teaching: Teaching, chat: Chat, image_id: int, image_ids: Sequence[int], end_id: int) -> Packed:
    """`end_id` closes an answer, unless the chat template closes turns with another."""
    packed, tree = Packed(), PrefixTree()
    for question, answer, answer_start, earlier in teaching.exchanges:
        try:
            request = Request(question, teaching.image, answer_start=answer_start, choices=(answer,))
            prompt = chat.prompt(request, earlier)
            asked = prompt.ids
            if teaching.image:
                at = asked.index(image_id)
                asked = [*asked[:at], *image_ids, *asked[at + 1 :]]
            chat.room(prompt, len(asked))
        except BadRequest:
            packed.left_out += 1
            continue
        ids = asked + prompt.choice_ids[0]
        slots = tree.add(ids)
        if new := len(tree) - len(packed.ids):
            packed.ids += ids[-new:]
            packed.positions += range(len(ids) - new, len(ids))
            packed.branches.append((slots, new))
        end = next((token for token in reversed(prompt.ids) if token in chat.end_ids), end_id)
        packed.predicting += slots[len(asked) - 1 :]
        packed.targets += [*prompt.choice_ids[0], end]
    return packed
