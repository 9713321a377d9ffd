"""What the operator must compute."""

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
