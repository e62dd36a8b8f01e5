"""Runs many sequences through a decoder as one unpadded row, with their keys and values in one pool.

A sequence is a list of slots in the pool, so sequences that begin alike share those slots. Attention
still sees each sequence whole and alone, at the length it would have in a batch of one. Padding would
change the order of its sums, and in bfloat16 that changes answers.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward

_NAME = "curatorium_packed"
_GROUP_SLOTS = 16384  # attention copies a shared beginning for each span in a group, so this bounds memory


@dataclass(frozen=True)
class Span:
    """A sequence whose last `new` tokens are yet to be computed."""

    slots: torch.Tensor
    new: int


class Pool:
    """Every layer's keys and values, by slot."""

    def __init__(self, size: int, start: Sequence[torch.Tensor] = ()) -> None:
        self._size = size
        self._layers: dict[int, torch.Tensor] = {}
        for layer, states in enumerate(start):
            self.layer(layer, states)[: len(states)] = states

    def layer(self, index: int, like: torch.Tensor) -> torch.Tensor:
        if index not in self._layers:
            self._layers[index] = like.new_empty(self._size, *like.shape[1:])
        return self._layers[index]

    def copy_of(self, slots: torch.Tensor) -> list[torch.Tensor]:
        return [states[slots.to(states.device)] for _, states in sorted(self._layers.items())]


@dataclass(frozen=True)
class _Group:
    """Spans of one shape, which attention takes as a batch."""

    count: int
    tokens: torch.Tensor  # where their new tokens are in the row
    slots: torch.Tensor
    mask: torch.Tensor | None


@dataclass(frozen=True)
class _Step:
    pool: Pool
    written: torch.Tensor
    groups: list[_Group]


def forward(decoder: Any, embeddings: torch.Tensor, spans: Sequence[Span], pool: Pool) -> torch.Tensor:
    """Final hidden states of the spans' new tokens, whose embeddings are given end to end."""
    device = embeddings.device
    written = torch.cat([span.slots[-span.new :] for span in spans]).to(device)
    positions = torch.cat([torch.arange(len(span.slots) - span.new, len(span.slots)) for span in spans])
    usual = decoder.config._attn_implementation
    decoder.config._attn_implementation = _NAME
    try:
        output = decoder(
            inputs_embeds=embeddings[None],
            position_ids=positions[None].to(device),
            use_cache=False,
            packed_step=_Step(pool, written, _groups(spans, device)),
        )
    finally:
        decoder.config._attn_implementation = usual
    return output.last_hidden_state[0]


def _groups(spans: Sequence[Span], device: torch.device) -> list[_Group]:
    by_shape = defaultdict(list)
    at = 0
    for span in spans:
        by_shape[span.new, len(span.slots)].append((torch.arange(at, at + span.new), span.slots))
        at += span.new
    groups = []
    for (new, length), members in by_shape.items():
        mask = None  # a whole sequence is plainly causal, and a single token sees everything
        if 1 < new < length:
            mask = torch.ones(1, 1, new, length, dtype=torch.bool, device=device).tril(length - new)
        most = max(1, _GROUP_SLOTS // length)
        for some in (members[start : start + most] for start in range(0, len(members), most)):
            tokens, slots = (torch.cat(part).to(device) for part in zip(*some, strict=True))
            groups.append(_Group(len(some), tokens, slots, mask))
    return groups


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    packed_step: _Step,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    states = torch.stack((key[0].transpose(0, 1), value[0].transpose(0, 1)), dim=1)  # token, 2, head, width
    pool = packed_step.pool.layer(module.layer_idx, states)
    pool.index_copy_(0, packed_step.written, states)
    queries = query[0].transpose(0, 1)
    output = queries.new_empty(queries.shape)
    for group in packed_step.groups:
        asking = queries.index_select(0, group.tokens).unflatten(0, (group.count, -1)).transpose(1, 2)
        keys, values = (
            pool.index_select(0, group.slots).unflatten(0, (group.count, -1)).permute(2, 0, 3, 1, 4)
        )
        attended = sdpa_attention_forward(module, asking, keys, values, group.mask, scaling=scaling)[0]
        output.index_copy_(0, group.tokens, attended.flatten(0, 1))
    return output[None], None


AttentionInterface.register(_NAME, _attend)
