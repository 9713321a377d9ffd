"""Runs Ascend C operators, graphs and models on the CPU, and carries the `opwright` command."""

from opwright import ops
from opwright._core import __version__
from opwright.errors import (
    Error,
    InvalidArgumentError,
    KernelFaultError,
    OutOfMemoryError,
    UnsupportedError,
)
from opwright.graph import Graph, GraphBuilder, Value
from opwright.model import Model, ModelPort, load
from opwright.operators import OperatorLibrary, load_ops
from opwright.session import Allocator, MemBlock, Profile, Session, Stream
from opwright.tensor import Tensor

__all__ = [
    "Allocator",
    "Error",
    "Graph",
    "GraphBuilder",
    "InvalidArgumentError",
    "KernelFaultError",
    "MemBlock",
    "Model",
    "ModelPort",
    "OperatorLibrary",
    "OutOfMemoryError",
    "Profile",
    "Session",
    "Stream",
    "Tensor",
    "UnsupportedError",
    "Value",
    "__version__",
    "load",
    "load_ops",
    "ops",
]
