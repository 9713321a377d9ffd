"""The backend opwright of torch.compile. It needs no npu device."""

from opwright.fx import aten
from opwright.fx.backend import compile_graph
from opwright.fx.lowering import Lowering, register_converter, register_library_operator

__all__ = ["Lowering", "aten", "compile_graph", "register_converter", "register_library_operator"]
