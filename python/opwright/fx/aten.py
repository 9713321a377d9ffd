"""Converters of ATen operators. What one does not accept is left to PyTorch."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from opwright import ops
from opwright.errors import UnsupportedError
from opwright.fx.lowering import Lowering, cast, dtype_name, register_converter
from opwright.graph import Value

aten, prims = torch.ops.aten, torch.ops.prims

# PyTorch writes these in the operators below.
DECOMPOSED = [
    getattr(aten, name)
    for name in [
        "_log_softmax",
        "_log_softmax_backward_data",
        "_native_batch_norm_legit_no_training",
        "_softmax_backward_data",
        "addcdiv",
        "addcmul",
        "gelu_backward",
        "hardsigmoid",
        "hardswish",
        "hardtanh",
        "leaky_relu",
        "masked_fill",
        "mse_loss",
        "mse_loss_backward",
        "native_layer_norm_backward",
        "sigmoid_backward",
        "silu_backward",
        "softplus",
        "stack",
        "tanh_backward",
        "threshold_backward",
    ]
]


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise UnsupportedError(otherwise)


def _widened(at: Lowering, operand: Any) -> Any:
    """As in PyTorch, 16-bit reals are computed in 32 bits."""
    dtype = torch.float32 if at.dtype in (torch.float16, torch.bfloat16) else at.dtype
    return cast(operand, dtype) if isinstance(operand, Value) else operand


def _scaled(value: Any, factor: float) -> Any:
    return value if factor == 1 else value * factor


def _arithmetic(function: Callable[..., Any]) -> Callable[..., Any]:
    def convert(at: Lowering, *operands: Any, **options: Any) -> Any:
        return function(*(_widened(at, each) for each in operands), **options)

    return convert


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _, *operands: function(*operands)


def _gelu(x: Value, approximate: str = "none") -> Value:
    if approximate == "none":
        return ops.gelu(x)
    return x * 0.5 * (1 + ops.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def _power(base: Any, exponent: Any) -> Value:
    is_real = [each.dtype.count("float") for each in (base, exponent) if isinstance(each, Value)]
    _require(all(is_real), "it is a power of integers")
    if isinstance(exponent, int | float) and exponent in (2, 3):
        return ops.mul(base * base, base) if exponent == 3 else ops.mul(base, base)
    return ops.pow(base, exponent)


def _clamp(x: Value, min: Any = None, max: Any = None) -> Value:
    x = x if min is None else ops.maximum(x, min)
    return x if max is None else ops.minimum(x, max)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(ops, name)
        for name in [
            "abs",
            "ceil",
            "cos",
            "div",
            "erf",
            "exp",
            "floor",
            "log",
            "maximum",
            "minimum",
            "mul",
            "neg",
            "relu",
            "sigmoid",
            "silu",
            "sin",
            "sqrt",
            "tanh",
        ]
    },
    "add": lambda a, b, alpha=1: a + _scaled(b, alpha),
    "sub": lambda a, b, alpha=1: a - _scaled(b, alpha),
    "rsub": lambda a, b, alpha=1: b - _scaled(a, alpha),
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / ops.sqrt(x),
    "clamp": _clamp,
    "clamp_min": ops.maximum,
    "clamp_max": ops.minimum,
    "gelu": _gelu,
    "pow": _power,
    "cumsum": lambda x, dim, dtype=None: ops.cumsum(x, dim),
    "_softmax": lambda x, dim, half_to_float: ops.softmax(x, dim),
}
_PLAIN: dict[str, Callable[..., Any]] = {
    "eq": ops.equal,
    "ne": ops.not_equal,
    "lt": ops.less,
    "le": ops.less_equal,
    "gt": ops.greater,
    "ge": ops.greater_equal,
    "bitwise_and": ops.logical_and,
    "bitwise_or": ops.logical_or,
    "bitwise_not": ops.logical_not,
    "logical_and": ops.logical_and,
    "logical_or": ops.logical_or,
    "logical_not": ops.logical_not,
    "mm": ops.matmul,
    "bmm": ops.matmul,
    "permute": ops.transpose,
    "t": ops.transpose,
    "unsqueeze": ops.unsqueeze,
    "view": ops.reshape,
    "_unsafe_view": ops.reshape,
    "alias": ops.identity,
    "detach": ops.identity,
    "select": lambda x, dim, index: ops.gather(x, index, dim),
    "index_select": lambda x, dim, indices: ops.gather(x, ops.reshape(indices, [-1]), dim),
    "embedding": lambda table, indices, *_: ops.gather(table, indices),
    "split_with_sizes": ops.split,
}
for _name, _function in _ARITHMETIC.items():
    register_converter(getattr(aten, _name))(_arithmetic(_function))
for _name, _function in _PLAIN.items():
    register_converter(getattr(aten, _name))(_plain(_function))


@register_converter(aten.view.dtype)
def _reinterpret(*_: Any) -> None:
    raise UnsupportedError("it reads bits as another type")


@register_converter(aten.where.self)
def _where(at: Lowering, condition: Value, a: Value, b: Value) -> Value:
    return ops.where(condition, cast(a, at.dtype), cast(b, at.dtype))


@register_converter(aten.clone, aten._to_copy, prims.convert_element_type)
def _copy(at: Lowering, x: Value, *_: Any, **options: Any) -> Value:
    source = at.node.all_input_nodes[0].meta["val"]
    _require(source.device == at.node.meta["val"].device, "it changes the device")
    return ops.identity(x)


@register_converter(aten.scalar_tensor.default)
def _number(at: Lowering, number: float, **_: Any) -> Value:
    return at.builder.constant(number, dtype_name(at.dtype))


@register_converter(aten.full.default)
def _full(at: Lowering, shape: Sequence[int], number: float, **_: Any) -> Value:
    return ops.expand(_number(at, number), shape)


@register_converter(aten.expand.default)
def _expand(_: Lowering, x: Value, shape: Sequence[int], implicit: bool = False) -> Value:
    return ops.expand(x, [1 if size == -1 else size for size in shape])


@register_converter(aten.transpose.int)
def _transpose(_: Lowering, x: Value, first: int, second: int) -> Value:
    axes = list(range(len(x.shape)))
    axes[first], axes[second] = axes[second], axes[first]
    return ops.transpose(x, axes)


@register_converter(aten.squeeze.default, aten.squeeze.dim, aten.squeeze.dims)
def _squeeze(_: Lowering, x: Value, dim: int | Sequence[int] | None = None) -> Value:
    axes = np.arange(len(x.shape))
    chosen = np.atleast_1d(axes if dim is None else axes[np.array(dim, int)])
    return ops.reshape(x, [n for axis, n in enumerate(x.shape) if n != 1 or axis not in chosen])


@register_converter(aten.slice.Tensor)
def _slice(
    _: Lowering, x: Value, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> Value:
    start, end, step = slice(start, end, step).indices(x.shape[dim])
    return ops.slice(x, start, end, dim, step)


@register_converter(aten.split.Tensor)
def _split(_: Lowering, x: Value, size: int, dim: int = 0) -> list[Value]:
    length = x.shape[dim]
    return ops.split(x, [min(size, length - start) for start in range(0, length, size)], dim)


@register_converter(aten.unbind.int)
def _unbind(_: Lowering, x: Value, dim: int = 0) -> list[Value]:
    return [ops.gather(x, index, dim) for index in range(x.shape[dim])]


@register_converter(aten.cat.default)
def _concatenate(at: Lowering, parts: Sequence[Value], dim: int = 0) -> Value:
    return ops.concat([cast(part, at.dtype) for part in parts], dim)


def _reduction(function: Callable[..., Value]) -> Callable[..., Value]:
    def convert(
        at: Lowering, x: Value, dim: Any = None, keepdim: bool = False, dtype: Any = None
    ) -> Value:
        return function(_widened(at, x), dim, keepdim)

    return convert


register_converter(aten.sum.default, aten.sum.dim_IntList)(_reduction(ops.reduce_sum))
register_converter(aten.mean.default, aten.mean.dim)(_reduction(ops.reduce_mean))
register_converter(aten.amax.default, aten.max.default)(_reduction(ops.reduce_max))
register_converter(aten.amin.default, aten.min.default)(_reduction(ops.reduce_min))


@register_converter(aten.addmm.default, aten.baddbmm.default)
def _add_product(
    _: Lowering, bias: Value, a: Value, b: Value, beta: float = 1, alpha: float = 1
) -> Any:
    product = _scaled(a @ b, alpha)
    return product if beta == 0 else product + _scaled(bias, beta)


@register_converter(aten.native_layer_norm.default)
def _layer_norm(
    _: Lowering, x: Value, shape: Sequence[int], gain: Any, bias: Any, epsilon: float
) -> tuple[Value, ...]:
    _require(len(shape) == 1, "it normalises over several axes")
    wide = x if x.dtype == "float64" else cast(x, torch.float32)
    mean = ops.reduce_mean(wide, -1, True)
    variance = ops.reduce_mean((wide - mean) * (wide - mean), -1, True)
    return ops.layer_norm(x, gain, bias, epsilon), mean, 1 / ops.sqrt(variance + epsilon)


@register_converter(aten.convolution.default)
def _convolution(_: Lowering, x: Value, weights: Value, bias: Any, *window: Any) -> Value:
    strides, pads, dilations, is_transposed, _output_pads, groups = window
    _require(len(x.shape) == 4 and not is_transposed, "it is transposed, or not in two dimensions")
    return ops.conv(
        x, weights, bias, strides=strides, pads=pads, dilations=dilations, groups=groups
    )


@register_converter(aten._safe_softmax.default)
def _safe_softmax(at: Lowering, x: Value, dim: int, dtype: Any = None) -> Value:
    """A row that is masked whole gives zeros."""
    x = _widened(at, x)
    return ops.where(ops.equal(ops.reduce_max(x, dim, True), -math.inf), 0, ops.softmax(x, dim))


@register_converter(aten._scaled_dot_product_flash_attention_for_cpu.default)
def _attention(
    at: Lowering,
    query: Value,
    key: Value,
    value: Value,
    dropout_p: float = 0,
    is_causal: bool = False,
    attn_mask: Value | None = None,
    scale: float | None = None,
) -> tuple[Value, Value]:
    _require(dropout_p == 0, "it has dropout")
    query, key, value = (_widened(at, each) for each in (query, key, value))
    scores = (query * (query.shape[-1] ** -0.5 if scale is None else scale)) @ _transpose(
        at, key, -1, -2
    )
    if is_causal:
        scores = ops.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -math.inf)
    if attn_mask is not None:
        scores = scores + attn_mask
    weights = ops.softmax(scores) if attn_mask is None else _safe_softmax(at, scores, -1)
    peak = ops.reduce_max(scores, -1)
    total = peak + ops.log(ops.reduce_sum(ops.exp(scores - ops.unsqueeze(peak, -1)), -1))
    return weights @ value, ops.where(ops.equal(peak, -math.inf), 0, total)
