"""Attention as plain matrix products. In bfloat16 on a CPU, PyTorch's fused kernel is much the slower."""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_BY_HEAD = "curatorium_by_head"


def quicken(model: Any, encoder: Any) -> None:
    if model.device.type == "cpu" and model.dtype == torch.bfloat16:
        encoder.config._attn_implementation = _BY_HEAD
        model.get_decoder().config._attn_implementation = "eager"


def _by_head(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """For an image encoder. One head's scores stay in the processor's cache."""
    if attention_mask is not None and not attention_mask.all():
        return sdpa_attention_forward(module, query, key, value, attention_mask, scaling=scaling)
    heads = zip(*(part.contiguous().flatten(0, 1) for part in (query * scaling, key, value)), strict=True)
    attended = torch.stack([(asking @ keys.T).softmax(-1) @ values for asking, keys, values in heads])
    return attended.unflatten(0, query.shape[:2]).transpose(1, 2).contiguous(), None


AttentionInterface.register(_BY_HEAD, _by_head)
AttentionMaskInterface.register(_BY_HEAD, sdpa_mask)
