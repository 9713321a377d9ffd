"""Runs Ascend C operators on the CPU. This package also carries the `opwright` command."""

from opwright._core import __version__
from opwright.errors import (
    Error,
    InvalidArgumentError,
    KernelFaultError,
    OutOfMemoryError,
    UnsupportedError,
)
from opwright.operators import OperatorLibrary, load_ops

__all__ = [
    "Error",
    "InvalidArgumentError",
    "KernelFaultError",
    "OperatorLibrary",
    "OutOfMemoryError",
    "UnsupportedError",
    "__version__",
    "load_ops",
]
