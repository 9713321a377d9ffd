"""What the operator must compute."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def DecodeAttention(
    q: ArrayLike, k: ArrayLike, v: ArrayLike, lengths: ArrayLike
) -> NDArray[np.float64]:
    queries, keys, values = (np.asarray(each, np.float64) for each in (q, k, v))
    scores = np.einsum("bhd,bhkd->bhk", queries, keys) / np.sqrt(queries.shape[-1])
    is_seen = np.arange(keys.shape[2]) < np.asarray(lengths)[:, None, None]
    scores = np.where(is_seen, scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.einsum("bhk,bhkd->bhd", weights / weights.sum(-1, keepdims=True), values)


def DecodeAttention_arguments(draw: Any, heads: int, capacity: int) -> dict[str, Any]:
    """What `opwright test` calls it with."""
    batch, depth = 1 + heads % 3, 8 * (1 + capacity % 4)
    caches = {name: draw(name, batch, heads, capacity, depth) for name in "kv"}
    lengths = draw("lengths", batch, low=1, high=capacity + 1)
    return {"q": draw("q", batch, heads, depth), **caches, "lengths": lengths}


TOLERANCES = {"DecodeAttention": 1e-4}
