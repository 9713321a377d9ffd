"""What the operator must compute."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def Snake(x: NDArray[Any], alpha: float = 1.0) -> NDArray[np.float64]:
    wide = np.asarray(x, np.float64)
    return wide + np.sin(alpha * wide) ** 2 / alpha
