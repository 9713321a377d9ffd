"""What the operator must compute."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def FlashAttention(
    q: ArrayLike, k: ArrayLike, v: ArrayLike, causal: bool = False, scale: float = 0.0
) -> NDArray[np.float64]:
    queries, keys, values = (np.asarray(each, np.float64) for each in (q, k, v))
    scores = queries @ keys.swapaxes(-1, -2) * (scale or queries.shape[-1] ** -0.5)
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ values


def FlashAttention_arguments(draw: Any, heads: int, queries: int, keys: int) -> dict[str, Any]:
    """What `opwright test` calls it with."""
    depth = 16 * (1 + (queries + keys) % 8)
    lengths = {"q": queries, "k": keys, "v": keys}
    tensors = {name: draw(name, 1, heads, length, depth) for name, length in lengths.items()}
    return tensors | {"causal": heads % 2 == 0}
