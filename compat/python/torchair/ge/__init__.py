"""What a converter adds nodes with."""

from torchair.ge import attr
from torchair.ge.nodes import Cast, Const, custom_op
from torchair.ge.tensors import DataType, Tensor, TensorSpec

__all__ = ["Cast", "Const", "DataType", "Tensor", "TensorSpec", "attr", "custom_op"]
