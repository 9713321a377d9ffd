"""Converts models into C modules for firmware, with custom operators."""

from opwright._core import custom_code_to_op_key
from opwright.aot._converter import AotConverter
from opwright.aot._node import Node, Operand
from opwright.aot._operator import AirOperator, AotOperator
from opwright.aot._registry import RegistryContext, build_default_registry_context

__all__ = [
    "AirOperator",
    "AotConverter",
    "AotOperator",
    "Node",
    "Operand",
    "RegistryContext",
    "build_default_registry_context",
    "custom_code_to_op_key",
]
