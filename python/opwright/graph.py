"""Builds graphs. Each node is checked at the line that adds it."""

import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from opwright import _core
from opwright.errors import InvalidArgumentError
from opwright.operators import OperatorLibrary
from opwright.tensor import Tensor, native_array, native_inputs

Operand: TypeAlias = "Value | ArrayLike"
Libraries: TypeAlias = Iterable[str | os.PathLike[str] | OperatorLibrary]


class Graph:
    """Immutable. It prints with a line for each node."""

    def __init__(self, native: _core.Graph) -> None:
        self._native = native

    def __repr__(self) -> str:
        return self._native.text()

    def dump(self, folder: str | os.PathLike[str] = ".") -> Path:
        """Writes a ge_onnx_*.pbtxt, which Netron shows."""
        return Path(os.fsdecode(self._native.dump(os.fsencode(folder))))

    def evaluate(self, inputs: Sequence[Any]) -> list[Tensor]:
        """Runs the nodes one by one on their plain references, without compiling."""
        return [Tensor(each) for each in self._native.evaluate(native_inputs(inputs))]


def _overload(op: str, is_reflected: bool = False) -> Callable[["Value", Operand], "Value"]:
    def apply(self: "Value", other: Operand) -> "Value":
        return built_in(op, *((other, self) if is_reflected else (self, other)))[0]

    return apply


class Value:
    """A tensor in a graph that is being built. Its operators add nodes."""

    __slots__ = ("_native",)
    # Or else an array on the left would take it for one of its elements.
    __array_ufunc__ = None

    def __init__(self, native: _core.Value) -> None:
        self._native = native

    @property
    def dtype(self) -> str:
        return self._native.type()[0]

    @property
    def shape(self) -> tuple[int, ...]:
        """A size of -1 is known only at run time."""
        return self._native.type()[1]

    @property
    def builder(self) -> "GraphBuilder":
        builder = GraphBuilder.__new__(GraphBuilder)
        builder._native = self._native.builder()
        return builder

    __add__, __radd__ = _overload("Add"), _overload("Add", True)
    __sub__, __rsub__ = _overload("Sub"), _overload("Sub", True)
    __mul__, __rmul__ = _overload("Mul"), _overload("Mul", True)
    __truediv__, __rtruediv__ = _overload("Div"), _overload("Div", True)
    __floordiv__, __rfloordiv__ = _overload("FloorDiv"), _overload("FloorDiv", True)
    __mod__, __rmod__ = _overload("Mod"), _overload("Mod", True)
    __pow__, __rpow__ = _overload("Pow"), _overload("Pow", True)
    __matmul__, __rmatmul__ = _overload("MatMul"), _overload("MatMul", True)
    __and__, __rand__ = _overload("And"), _overload("And", True)
    __or__, __ror__ = _overload("Or"), _overload("Or", True)
    __lt__, __le__ = _overload("Less"), _overload("LessOrEqual")
    __gt__, __ge__ = _overload("Greater"), _overload("GreaterOrEqual")
    __eq__ = _overload("Equal")  # type: ignore[assignment]
    __ne__ = _overload("NotEqual")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __neg__(self) -> "Value":
        return built_in("Neg", self)[0]

    def __abs__(self) -> "Value":
        return built_in("Abs", self)[0]

    def __invert__(self) -> "Value":
        return built_in("Not", self)[0]

    def __getitem__(self, index: "int | slice | tuple[int | slice, ...]") -> "Value":
        """Takes integers and slices of them, for the first axes."""
        value = self
        for axis, part in reversed(list(enumerate(index if isinstance(index, tuple) else [index]))):
            if not isinstance(part, slice):
                value = built_in("Gather", value, part, axis=axis)[0]
            elif part != slice(None):
                first, last = (0, sys.maxsize) if (part.step or 1) > 0 else (-1, -sys.maxsize)
                starts = [first if part.start is None else part.start]
                ends = [last if part.stop is None else part.stop]
                value = built_in("Slice", value, starts, ends, axes=axis, steps=part.step)[0]
        return value

    def __iter__(self) -> Iterator["Value"]:
        if not self.shape or self.shape[0] < 0:
            raise InvalidArgumentError(f"{self} has no first axis of a known size to iterate over")
        return (self[index] for index in range(self.shape[0]))

    def __bool__(self) -> NoReturn:
        raise InvalidArgumentError("a graph's value is not known yet; use ops.where or ops.if_else")

    def __repr__(self) -> str:
        return f"<Value {self.dtype}{list(self.shape)}>"


class GraphBuilder:
    """`ops` are libraries that `opwright build` has made."""

    def __init__(self, name: str = "graph", ops: Libraries = ()) -> None:
        self._native = _core.Builder(name, library_paths(ops))

    def input(self, name: str, dtype: DTypeLike, shape: Iterable[int]) -> Value:
        """A size of -1 is known only at run time."""
        try:
            sizes = [operator.index(size) for size in shape]
        except TypeError:
            raise InvalidArgumentError(f"the shape of {name} takes integers, not {shape}") from None
        return Value(self._native.input(name, dtype_name(dtype), sizes))

    def constant(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Value:
        """Copies the values. Python's floats become float32, and its integers int64."""
        return Value(self._native.constant(_as_array(values, dtype)))

    def variable(self, name: str, initial: ArrayLike, dtype: DTypeLike | None = None) -> Value:
        """It keeps its value between runs, and the graphs of a session share it by name."""
        return Value(self._native.variable(name, _as_array(initial, dtype)))

    def assign(self, variable: Value, value: Operand) -> None:
        """The variable has that value from the next run on."""
        self._native.assign(self._edge(variable), self._edge(value))

    def order(self, earlier: Value, later: Value) -> None:
        """A control edge: the node that gives `later` waits for the one that gives `earlier`."""
        self._native.order(self._edge(earlier), self._edge(later))

    def op(self, op: str, /, *inputs: Any, node_name: str = "", **attributes: Any) -> Any:
        """Adds a library's operator or a built-in one. Gives a Value, or a tuple of several.

        An optional input may be None, and a variadic one is a list of values.
        """
        outputs = self._add(op, inputs, attributes, node_name, False)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def build(self, outputs: Sequence[Value] | Value) -> Graph:
        listed = outputs if isinstance(outputs, Sequence) else [outputs]
        return Graph(self._native.build([self._edge(each) for each in listed]))

    def _edge(self, operand: Any) -> _core.Value:
        if isinstance(operand, Value):
            return operand._native
        if type(operand) is int and not -(2**63) <= operand < 2**63:
            if not 0 < operand < 2**64:
                raise InvalidArgumentError(f"the number {operand} fits no integer type")
            operand = np.uint64(operand)
        if type(operand) in (bool, int, float):
            return self._native.number(operand)
        return self._native.constant(_as_array(operand, None))

    def _port(self, given: Any) -> list[_core.Value]:
        if given is None:
            return []
        is_list = isinstance(given, list | tuple) and any(isinstance(each, Value) for each in given)
        return [self._edge(each) for each in (given if is_list else [given])]

    def _add(
        self,
        op: str,
        inputs: Sequence[Any],
        attributes: dict[str, Any],
        name: str,
        is_built_in: bool,
    ) -> list[Value]:
        ports = [self._port(each) for each in inputs]
        named = {
            key: value._native if isinstance(value, Graph) else value
            for key, value in attributes.items()
            if value is not None
        }
        return [
            Value(each) for each in self._native.add(op, ports, named, name, _origin(), is_built_in)
        ]


def built_in(op: str, *inputs: Any, **attributes: Any) -> list[Value]:
    """Adds it to the builder of the first value among the inputs."""
    for given in inputs:
        for each in given if isinstance(given, list | tuple) else [given]:
            if isinstance(each, Value):
                return each.builder._add(op, inputs, attributes, "", True)
    raise InvalidArgumentError(f"{op} needs a value of a graph among its inputs")


def dtype_name(dtype: DTypeLike) -> str:
    return dtype if isinstance(dtype, str) else np.dtype(dtype).name


def library_paths(ops: Libraries) -> list[bytes]:
    listed = [ops] if isinstance(ops, str | os.PathLike | OperatorLibrary) else ops
    return [
        os.fsencode(each._path if isinstance(each, OperatorLibrary) else each) for each in listed
    ]


def _as_array(values: Any, dtype: DTypeLike | None) -> Any:
    if dtype is None and not isinstance(values, list | tuple | int | float):
        return native_array(values)
    if dtype == "bfloat16":
        import ml_dtypes  # noqa: F401  It teaches NumPy the name.
    array = np.asarray(values, dtype)
    is_plain = dtype is None and not isinstance(values, np.generic)
    return array.astype(np.float32) if is_plain and array.dtype == np.float64 else array


def _origin() -> str:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    file = frame.f_code.co_filename.rpartition(os.sep)[2]
    return f"{file.encode(errors='replace').decode()}:{frame.f_lineno}"
