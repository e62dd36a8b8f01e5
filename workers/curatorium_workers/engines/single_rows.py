"""Makes a batched decoding step round exactly as decoding one sequence alone does.

For some shapes of weight, the CPU's matrix product adds in one order for a single row and in another for
several. In 16 bits the rare last-digit difference grows, layer by layer, into a different word.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial

import torch
from torch import nn

_PROBED_OUTPUTS = 200_000  # where the order differs, about one output in 10,000 does


class SingleRows:
    def __init__(self, *modules: nn.Module) -> None:
        self._layers = [layer for module in modules for layer in module.modules() if type(layer) is nn.Linear]

    @contextmanager
    def rounding(self) -> Iterator[None]:
        """Within this, the layers that round differently in a batch take their rows one at a time."""
        for layer in self._sensitive:
            layer.forward = partial(_row_by_row, layer)
        try:
            yield
        finally:
            for layer in self._sensitive:
                del layer.forward

    @cached_property
    def _sensitive(self) -> list[nn.Linear]:
        layers = [layer for layer in self._layers if layer.weight.is_cpu and layer.weight.element_size() == 2]
        examples = {layer.weight.shape: layer for layer in layers}
        differs = {shape: _rounds_differently(layer) for shape, layer in examples.items()}
        return [layer for layer in layers if differs[layer.weight.shape]]


def _rounds_differently(layer: nn.Linear) -> bool:
    count = min(512, max(4, _PROBED_OUTPUTS // layer.out_features))
    rows = torch.randn(count, layer.in_features, generator=torch.Generator().manual_seed(0)).to(layer.weight)
    return not torch.equal(layer(rows), _row_by_row(layer, rows))


def _row_by_row(layer: nn.Linear, rows: torch.Tensor) -> torch.Tensor:
    weight, bias = layer.weight, layer.bias
    return torch.cat([nn.functional.linear(row, weight, bias) for row in rows.split(1, dim=-2)], dim=-2)
