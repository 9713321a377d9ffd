"""Turns FX nodes into nodes of a graph, through a converter for each operator."""

import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

import torch
from torch.fx import Node
from torch.utils import _pytree as pytree

from opwright import ops
from opwright.errors import UnsupportedError
from opwright.graph import GraphBuilder, Value

Converter = Callable[..., Any]
Result = TypeVar("Result")

_converters: dict[Any, Converter] = {}
_required: set[Any] = set()
_current: ContextVar["Lowering"] = ContextVar("lowering")
# The libraries that opwright.torch.load_ops has loaded, by operator.
known_libraries: dict[str, str] = {}


class _LacksLibraryError(Exception):
    pass


class Lowering:
    """What a converter works with. `node` is the one that it converts."""

    def __init__(self, libraries: Sequence[str]) -> None:
        self.builder = GraphBuilder("torch", libraries)
        self.values: dict[Node, Any] = {}
        self._libraries = libraries

    @staticmethod
    def current() -> "Lowering":
        if (lowering := _current.get(None)) is None:
            raise RuntimeError("graph nodes can be added only inside a converter")
        return lowering

    @staticmethod
    def attempt(work: Callable[["Lowering"], Result]) -> Result:
        """A builder learns its libraries first, so the work starts again for each that it needs."""
        libraries: list[str] = []
        while True:
            token = _current.set(Lowering(libraries))
            try:
                return work(_current.get())
            except _LacksLibraryError as error:
                libraries.append(error.args[0])
            finally:
                _current.reset(token)

    @property
    def dtype(self) -> torch.dtype:
        """Of the node's first result."""
        dtype: torch.dtype = pytree.tree_leaves(self.node.meta["val"])[0].dtype
        return dtype

    def require(self, library: str) -> None:
        if library not in self._libraries:
            raise _LacksLibraryError(library)

    def add_input(self, node: Node, example: Any) -> None:
        """Anything but a tensor becomes part of the graph."""
        if isinstance(example, torch.Tensor):
            shape = [hint_of(size) for size in example.shape]
            self.values[node] = self.builder.input(node.name, dtype_name(example.dtype), shape)
        else:
            self.values[node] = hint_of(example)

    def convert(self, node: Node) -> Any:
        self.node = node
        arguments, options = torch.fx.map_arg((node.args, node.kwargs), self.values.__getitem__)
        if node.target is operator.getitem:
            result = operator.getitem(*arguments)
        else:
            result = _converters[node.target](self, *arguments, **options)
        expected = node.meta["val"]
        if isinstance(expected, torch.Tensor):
            result = cast(result, expected.dtype)
        self.values[node] = result
        return result


def register_converter(*operators: Any, is_required: bool = False) -> Callable[[Result], Result]:
    """The converter gets the Lowering and then the operator's arguments, with values for tensors.

    If it raises, the node is left to PyTorch, unless it is required.
    """

    def register(converter: Any) -> Any:
        for each in operators:
            is_packet = isinstance(each, torch._ops.OpOverloadPacket)
            for overload in (
                [getattr(each, name) for name in each.overloads()] if is_packet else [each]
            ):
                _converters[overload] = converter
                if is_required:
                    _required.add(overload)
        return converter

    return register


def register_library_operator(overload: Any, name: str, library: str) -> None:
    known_libraries[name] = library
    parameters = overload._schema.arguments

    @register_converter(overload)
    def convert(lowering: Lowering, *arguments: Any, **options: Any) -> Any:
        lowering.require(library)
        given = dict(zip((each.name for each in parameters), arguments, strict=False)) | options
        inputs = [given.pop(each.name, None) for each in parameters if "Tensor" in str(each.type)]
        return lowering.builder.op(name, *inputs, **given)


def has_converter(node: Node) -> bool:
    return node.target in _converters


def is_required(node: Node) -> bool:
    return node.target in _required


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def cast(value: Value, dtype: torch.dtype) -> Value:
    if value.dtype == dtype_name(dtype):
        return value
    return ops.not_equal(value, 0) if dtype == torch.bool else ops.cast(value, dtype_name(dtype))


def hint_of(number: Any) -> Any:
    """The value that a symbol had while tracing, without a guard on it."""
    if not isinstance(number, torch.SymInt | torch.SymFloat | torch.SymBool):
        return number
    if number.node.hint is None:
        raise UnsupportedError("a size depends on data")
    return number.node.hint
