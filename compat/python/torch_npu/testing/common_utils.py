from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from opwright.torch import npu


def get_npu_device() -> str:
    return f"npu:{npu.current_device()}"


def create_common_tensor(
    item: Sequence[Any], minValue: float, maxValue: float, device: str | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """Random values on the CPU and on the device. `item` is a dtype, a format and a shape."""
    dtype, _, shape = item
    values = torch.from_numpy(np.random.uniform(minValue, maxValue, shape).astype(dtype))
    return values, values.to(device or get_npu_device())
