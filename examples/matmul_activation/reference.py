"""What the operator must compute."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def MatmulActivation(
    a: ArrayLike, b: ArrayLike, bias: ArrayLike | None = None, activation: str = "relu"
) -> NDArray[np.float64]:
    x = np.asarray(a, np.float64) @ np.asarray(b, np.float64)
    if bias is not None:
        x += np.asarray(bias)
    gates = {
        "relu": x > 0,
        "gelu": (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2,
        "silu": (1 + np.tanh(x / 2)) / 2,
    }
    return x * gates[activation]


def MatmulActivation_arguments(draw: Any, m: int, k: int, n: int) -> dict[str, Any]:
    """What `opwright test` calls it with."""
    return {
        "a": draw("a", m, k, low=-1, high=1),
        "b": draw("b", k, n, low=-1, high=1),
        "bias": draw("bias", n) if (m + n) % 3 != 0 else None,
        "activation": ("relu", "gelu", "silu")[k % 3],
    }


# Sums of up to 65,536 terms, in float.
TOLERANCES = {"MatmulActivation": 1e-3}
