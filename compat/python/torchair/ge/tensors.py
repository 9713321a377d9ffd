from enum import IntEnum
from typing import Any

import torch
from torch.utils import _pytree as pytree

from opwright import Value
from opwright.fx.lowering import dtype_name


class DataType(IntEnum):
    DT_FLOAT = 0
    DT_FLOAT16 = 1
    DT_INT8 = 2
    DT_INT32 = 3
    DT_UINT8 = 4
    DT_INT16 = 6
    DT_UINT16 = 7
    DT_UINT32 = 8
    DT_INT64 = 9
    DT_UINT64 = 10
    DT_DOUBLE = 11
    DT_BOOL = 12
    DT_BF16 = 27


_OTHER_NAMES = {"float": "float32", "double": "float64", "bf16": "bfloat16"}


def name_of(dtype: int) -> str:
    name = DataType(dtype).name.removeprefix("DT_").lower()
    return _OTHER_NAMES.get(name, name)


_BY_NAME = {name_of(dtype): dtype for dtype in DataType}


class Tensor:
    """`value` is the same tensor for opwright.ops."""

    def __init__(self, value: Value) -> None:
        self.value = value
        self.dtype = _BY_NAME[value.dtype]
        self.symsize = list(value.shape)
        self.rank = len(value.shape)


class TensorSpec:
    def __init__(self, example: torch.Tensor) -> None:
        self.dtype = _BY_NAME[dtype_name(example.dtype)]
        self.size = list(example.shape)
        self.rank = example.dim()


def unwrapped(values: Any) -> Any:
    return pytree.tree_map_only(Tensor, lambda tensor: tensor.value, values)
