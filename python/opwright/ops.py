"""The built-in operators as functions. docs/graph-operators.md says what they do."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from opwright.graph import Graph, Operand, Value, built_in, dtype_name

Axes: TypeAlias = int | Sequence[int] | None
# Fixed, or computed by the graph: as a whole, or some of them.
Sizes: TypeAlias = Value | int | Sequence[int | Value]


def _unary(op: str) -> Callable[[Value], Value]:
    return lambda x: built_in(op, x)[0]


def _binary(op: str) -> Callable[[Operand, Operand], Value]:
    return lambda a, b: built_in(op, a, b)[0]


neg = _unary("Neg")
abs = _unary("Abs")
relu = _unary("Relu")
exp = _unary("Exp")
log = _unary("Log")
sqrt = _unary("Sqrt")
sin = _unary("Sin")
cos = _unary("Cos")
tanh = _unary("Tanh")
erf = _unary("Erf")
floor = _unary("Floor")
ceil = _unary("Ceil")
sigmoid = _unary("Sigmoid")
silu = _unary("Silu")
gelu = _unary("Gelu")
logical_not = _unary("Not")
identity = _unary("Identity")
shape = _unary("Shape")
nonzero = _unary("NonZero")

add = _binary("Add")
sub = _binary("Sub")
mul = _binary("Mul")
div = _binary("Div")
floor_div = _binary("FloorDiv")
mod = _binary("Mod")
pow = _binary("Pow")
maximum = _binary("Max")
minimum = _binary("Min")
equal = _binary("Equal")
not_equal = _binary("NotEqual")
less = _binary("Less")
less_equal = _binary("LessOrEqual")
greater = _binary("Greater")
greater_equal = _binary("GreaterOrEqual")
logical_and = _binary("And")
logical_or = _binary("Or")
matmul = _binary("MatMul")


def _sizes(sizes: Sizes) -> Any:
    if isinstance(sizes, Value):
        return sizes
    if isinstance(sizes, int):
        return np.array([sizes])
    if not any(isinstance(size, Value) for size in sizes):
        return np.array(sizes) if len(sizes) else np.zeros(0, np.int64)
    return concat(
        [reshape(size, [1]) if isinstance(size, Value) else np.array([size]) for size in sizes]
    )


def cast(x: Value, dtype: DTypeLike) -> Value:
    return built_in("Cast", x, to=dtype_name(dtype))[0]


def where(condition: Operand, a: Operand, b: Operand) -> Value:
    return built_in("Where", condition, a, b)[0]


def reshape(x: Value, shape: Sizes) -> Value:
    return built_in("Reshape", x, _sizes(shape))[0]


def expand(x: Operand, shape: Sizes) -> Value:
    return built_in("Expand", x, _sizes(shape))[0]


def squeeze(x: Value, axes: int | Sequence[int]) -> Value:
    return built_in("Squeeze", x, axes=axes)[0]


def unsqueeze(x: Value, axes: int | Sequence[int]) -> Value:
    return built_in("Unsqueeze", x, axes=axes)[0]


def transpose(x: Value, axes: Sequence[int] | None = None) -> Value:
    return built_in("Transpose", x, axes=axes)[0]


def slice(x: Operand, starts: Sizes, ends: Sizes, axes: Axes = None, steps: Axes = None) -> Value:
    return built_in("Slice", x, _sizes(starts), _sizes(ends), axes=axes, steps=steps)[0]


def concat(parts: Sequence[Operand], axis: int = 0) -> Value:
    return built_in("Concat", parts, axis=axis)[0]


def split(x: Value, sizes: Sequence[int], axis: int = 0) -> list[Value]:
    return built_in("Split", x, sizes=sizes, axis=axis)


def arange(start: Operand, end: Operand, step: Operand = 1) -> Value:
    return built_in("Range", start, end, step)[0]


def gather(x: Operand, indices: Operand, axis: int = 0) -> Value:
    return built_in("Gather", x, indices, axis=axis)[0]


def gather_elements(x: Operand, indices: Operand, axis: int = 0) -> Value:
    return built_in("GatherElements", x, indices, axis=axis)[0]


def scatter(
    x: Operand, indices: Operand, updates: Operand, axis: int = 0, add: bool = False
) -> Value:
    return built_in("Scatter", x, indices, updates, axis=axis, add=add)[0]


def reduce_sum(x: Value, axes: Axes = None, keepdims: bool = False) -> Value:
    return built_in("ReduceSum", x, axes=axes, keepdims=keepdims)[0]


def reduce_mean(x: Value, axes: Axes = None, keepdims: bool = False) -> Value:
    return built_in("ReduceMean", x, axes=axes, keepdims=keepdims)[0]


def reduce_max(x: Value, axes: Axes = None, keepdims: bool = False) -> Value:
    return built_in("ReduceMax", x, axes=axes, keepdims=keepdims)[0]


def reduce_min(x: Value, axes: Axes = None, keepdims: bool = False) -> Value:
    return built_in("ReduceMin", x, axes=axes, keepdims=keepdims)[0]


def argmax(x: Value, axis: int = -1) -> Value:
    return built_in("ArgMax", x, axis=axis)[0]


def cumsum(x: Value, axis: int = -1) -> Value:
    return built_in("CumSum", x, axis=axis)[0]


def softmax(x: Value, axis: int = -1) -> Value:
    return built_in("Softmax", x, axis=axis)[0]


def top_k(x: Value, k: int, axis: int = -1) -> tuple[Value, Value]:
    values, indices = built_in("TopK", x, k=k, axis=axis)
    return values, indices


def layer_norm(
    x: Value, gain: "Operand | None" = None, bias: "Operand | None" = None, epsilon: float = 1e-5
) -> Value:
    return built_in("LayerNorm", x, gain, bias, epsilon=epsilon)[0]


def rms_norm(
    x: Value, gain: "Operand | None" = None, bias: "Operand | None" = None, epsilon: float = 1e-5
) -> Value:
    return built_in("RmsNorm", x, gain, bias, epsilon=epsilon)[0]


def batch_norm(
    x: Value, gain: Operand, bias: Operand, mean: Operand, variance: Operand, epsilon: float = 1e-5
) -> Value:
    return built_in("BatchNorm", x, gain, bias, mean, variance, epsilon=epsilon)[0]


def conv(
    x: Operand,
    weights: Operand,
    bias: "Operand | None" = None,
    *,
    strides: Axes = None,
    pads: Axes = None,
    dilations: Axes = None,
    groups: int = 1,
) -> Value:
    window = {"strides": strides, "pads": pads, "dilations": dilations}
    return built_in("Conv", x, weights, bias, groups=groups, **window)[0]


def max_pool(
    x: Value, size: Axes, *, strides: Axes = None, pads: Axes = None, dilations: Axes = None
) -> Value:
    return built_in("MaxPool", x, size=size, strides=strides, pads=pads, dilations=dilations)[0]


def average_pool(
    x: Value, size: Axes, *, strides: Axes = None, pads: Axes = None, dilations: Axes = None
) -> Value:
    return built_in("AveragePool", x, size=size, strides=strides, pads=pads, dilations=dilations)[0]


def if_else(
    condition: Value, then_branch: Graph, else_branch: Graph, inputs: Sequence[Operand] = ()
) -> list[Value]:
    listed = [
        each if isinstance(each, Value) else condition.builder.constant(each) for each in inputs
    ]
    return built_in(
        "If", condition, listed or None, then_branch=then_branch, else_branch=else_branch
    )


def while_loop(condition: Graph, body: Graph, inputs: Sequence[Operand]) -> list[Value]:
    return built_in("While", inputs, condition=condition, body=body)
