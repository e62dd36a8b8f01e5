"""How much each look-alike counts."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

NEIGHBOURS = 128
_SHARPNESS = 2.0
_RIDGE = 0.1
# The cosine distance between unrelated objects, assumed until a few precedents show the real one.
_USUAL_DISTANCE, _USUAL_DISTANCE_COUNTS_AS = 0.35, 3


def kernel_weights(query: Vectors, neighbours: Vectors) -> NDArray[np.float64]:
    """Kernel ridge regression's weights for unit vectors, which may be negative and need not sum to 1.

    Unlike a vote by similarity, ten shards of one pot count little more than one, and a query that is
    far from everything gets little weight at all.
    """
    count = len(neighbours)
    between = 1 - (neighbours @ neighbours.T).astype(np.float64)
    seen = np.median(between[np.triu_indices(count, 1)]) if count > 1 else 0.0
    usual = np.average([seen, _USUAL_DISTANCE], weights=[max(count - 1, 0), _USUAL_DISTANCE_COUNTS_AS])
    kernel = np.exp(-_SHARPNESS * between / usual) + _RIDGE * np.eye(count)
    return np.linalg.solve(kernel, np.exp(-_SHARPNESS * (1 - neighbours @ query) / usual)).astype(np.float64)
