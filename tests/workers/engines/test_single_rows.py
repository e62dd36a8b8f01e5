import torch
from torch import nn

from curatorium_workers.engines.single_rows import SingleRows


def test_a_batch_rounds_as_its_rows_do_alone():
    torch.manual_seed(1)
    layer = nn.Linear(1536, 576, dtype=torch.bfloat16)
    rows = torch.randn(1, 200, 1536, dtype=torch.bfloat16)
    with torch.inference_mode():
        alone = torch.cat([layer(row) for row in rows.split(1, dim=1)], dim=1)
        with SingleRows(layer).rounding():
            assert torch.equal(layer(rows), alone)
    assert "forward" not in vars(layer)
