"""What the operator must compute."""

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
