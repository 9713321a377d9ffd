"""Each built-in operator against NumPy: on its reference, compiled, and with unknown sizes."""

import math
import re

import numpy as np
import pytest
from graphs import graph_of, normal, run
from ml_dtypes import bfloat16
from numpy.lib.stride_tricks import sliding_window_view

import opwright as ow
from opwright import _core, ops

erf = np.vectorize(math.erf)
X = normal(3, 5, 70)
ROW = normal(70)
INDICES = np.array([[4, 0], [-1, 0]])
IMAGE = normal(2, 4, 19, 23)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def windows(x, size, strides=(1, 1), pads=(0, 0, 0, 0), dilations=(1, 1), filler=0):
    padded = np.pad(x, [(0, 0), (0, 0), pads[::2], pads[1::2]], constant_values=filler)
    reach = [(taps - 1) * step + 1 for taps, step in zip(size, dilations, strict=True)]
    view = sliding_window_view(padded, reach, (2, 3))
    return view[:, :, :: strides[0], :: strides[1], :: dilations[0], :: dilations[1]]


def conv(x, weights, groups=1, **window):
    parts = zip(np.split(x, groups, 1), np.split(weights, groups), strict=True)
    sums = [np.einsum("nchwij,ocij->nohw", windows(a, w.shape[2:], **window), w) for a, w in parts]
    return np.concatenate(sums, 1)


def added_at(x, indices, updates):
    result = x.copy()
    np.add.at(result, (slice(None), indices), updates)
    return result


UNARY = {
    "neg": np.negative,
    "abs": np.abs,
    "relu": lambda x: np.maximum(x, 0),
    **{
        name: getattr(np, name)
        for name in ["exp", "log", "sqrt", "sin", "cos", "tanh", "floor", "ceil"]
    },
    "erf": erf,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": lambda x: x * (1 + erf(x / math.sqrt(2))) / 2,
}
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "floor_div": np.floor_divide,
    **{name: getattr(np, name) for name in ["mod", "maximum", "minimum", *COMPARISONS]},
}
WINDOW = {"strides": (2, 3), "pads": (1, 0, 2, 1), "dilations": (2, 1)}
FILTERS = normal(6, 2, 3, 2)

# Ours, NumPy's, and their inputs.
CASES = {
    "pow": (ops.pow, np.power, abs(X), ROW),
    "logic": (lambda a, b: ~a & b | a & ~b, np.logical_xor, X > 0, ROW > 0),
    "where": (ops.where, np.where, ROW > 0, X, X[:, :1, :1]),
    "cast": (lambda x: ops.cast(x * 9, "int8"), lambda x: (x * 9).astype("int8"), X),
    "cast that wraps": (lambda x: ops.cast(x, "int32"), np.int32, np.array([2**32 + 5, -3])),
    "identity": (ops.identity, np.copy, X),
    "shape": (ops.shape, lambda x: np.array(x.shape), X),
    "reshape": (lambda x: ops.reshape(x, [-1, 7]), lambda x: x.reshape(-1, 7), X),
    "squeeze": (lambda x: ops.squeeze(ops.unsqueeze(x, [0, -1]), 0), lambda x: x[..., None], X),
    "transpose": (lambda x: ops.transpose(x, [1, -1, 0]), lambda x: x.transpose(1, 2, 0), X),
    "reverse the axes": (ops.transpose, np.transpose, X),
    "expand": (lambda x: ops.expand(x, [2, 3, 1]), lambda x: np.broadcast_to(x, (2, 3, 70)), ROW),
    "slice": (
        lambda x: ops.slice(x, [-2, 1], [-99, 99], [2, 1], [-3, 2]),
        lambda x: x[:, 1::2, -2::-3],
        X,
    ),
    "empty slice": (lambda x: ops.exp(ops.slice(x, [2], [1])), lambda x: x[2:1], X),
    "concat": (
        lambda *x: ops.concat(x, -2),
        lambda *x: np.concatenate(x, -2),
        X,
        X[:, :0],
        X[:, :2],
    ),
    "split": (lambda x: ops.split(x, [0, 1, 4], 1), lambda x: np.split(x, [0, 1], 1), X),
    "arange": (lambda n: ops.arange(n, 0, -3), lambda n: np.arange(n, 0, -3), np.array(10)),
    "gather": (lambda x, i: ops.gather(x, i, 1), lambda x, i: x[:, i], X, INDICES),
    "gather elements": (
        lambda x, i: ops.gather_elements(x, i, 1),
        lambda x, i: np.take_along_axis(x, i, 1),
        X,
        X.argsort(1)[:, :2],
    ),
    "scatter": (
        lambda x, y: ops.scatter(x, [2], y),
        lambda x, y: np.concatenate([x[:2], y]),
        X,
        X[:1],
    ),
    "scatter add": (lambda *x: ops.scatter(*x, 1, True), added_at, X, INDICES, normal(3, 2, 2, 70)),
    "nonzero": (ops.nonzero, lambda x: np.array(x.nonzero()), X > 1),
    "sum": (lambda x: ops.reduce_sum(x, [0, 2], True), lambda x: x.sum((0, 2), keepdims=True), X),
    "sum of rows": (lambda x: ops.reduce_sum(x, -1), lambda x: x.sum(-1), X),
    "sum of nothing": (lambda x: ops.reduce_sum(x, -1), lambda x: x.sum(-1), X[..., :0]),
    "count": (ops.reduce_sum, np.sum, X > 0),
    "mean": (ops.reduce_mean, np.mean, IMAGE),
    "max": (lambda x: ops.reduce_max(x, 1), lambda x: x.max(1), np.where(X > 2, np.nan, X)),
    "min": (lambda x: ops.reduce_min(x, 0), lambda x: x.min(0), (X * 9).astype("int16")),
    "argmax": (lambda x: ops.argmax(x, 1), lambda x: x.argmax(1), X.round()),
    "top k": (
        lambda x: ops.top_k(x, 3),
        lambda x: (-np.sort(-x)[..., :3], np.argsort(-x, kind="stable")[..., :3]),
        X.round(),
    ),
    "cumsum": (lambda x: ops.cumsum(x, 1), lambda x: x.cumsum(1), X),
    "softmax": (ops.softmax, lambda x: softmax(x, -1), np.where(ROW > 1, -np.inf, X)),
    "softmax across": (lambda x: ops.softmax(x, 0), lambda x: softmax(x, 0), X),
    "layer norm": (
        ops.layer_norm,
        lambda x, gain, bias: (
            (x - x.mean(-1)[..., None]) / np.sqrt(x.var(-1) + 1e-5)[..., None] * gain + bias
        ),
        X,
        ROW,
        ROW[::-1],
    ),
    "rms norm": (
        lambda x, bias: ops.rms_norm(x, bias=bias, epsilon=1),
        lambda x, bias: x / np.sqrt((x * x).mean(-1) + 1)[..., None] + bias,
        X,
        ROW,
    ),
    "batch norm": (
        ops.batch_norm,
        lambda x, a, b, m, v: (x - m) / np.sqrt(v + 1e-5) * a + b,
        X[0],
        *abs(X[1, :4]),
    ),
    "conv": (
        lambda x, bias: ops.conv(x, FILTERS, bias, groups=2, **WINDOW),
        lambda x, bias: conv(x, FILTERS, 2, **WINDOW) + bias[:, None, None],
        IMAGE,
        ROW[:6],
    ),
    "conv of many places": (
        lambda x: ops.conv(x, FILTERS, pads=1),
        lambda x: conv(x, FILTERS, pads=(1,) * 4),
        IMAGE[:, :2],
    ),
    "max pool": (
        lambda x: ops.max_pool(x, 3, **WINDOW),
        lambda x: windows(x, (3, 3), filler=-np.inf, **WINDOW).max((4, 5)),
        IMAGE,
    ),
    "average pool": (
        lambda x: ops.average_pool(x, 3, **WINDOW),
        lambda x: np.nanmean(windows(x, (3, 3), filler=np.nan, **WINDOW), (4, 5)),
        IMAGE,
    ),
}


def expect(ours, theirs, *arrays, tolerance=1e-5):
    wide = [x.astype("float64") if x.dtype.kind in "fV" else x for x in arrays]
    with np.errstate(all="ignore"):
        expected = theirs(*wide)
    expected = expected if isinstance(expected, list | tuple) else [expected]
    graph = graph_of(ours, *arrays)
    reference = [each.numpy() for each in graph.evaluate(arrays)]
    for results in (
        reference,
        run(graph, *arrays),
        run(graph_of(ours, *arrays, is_dynamic=True), *arrays),
    ):
        for result, wanted in zip(results, expected, strict=True):
            assert result.shape == wanted.shape
            assert result.dtype == wanted.dtype or wanted.dtype == "float64"
            np.testing.assert_allclose(result.astype("float64"), wanted, tolerance, tolerance)


@pytest.mark.parametrize("name", CASES)
def test_operator(name):
    expect(*CASES[name])


REALS = [("float32", 1e-5), ("float64", 1e-12), ("float16", 1e-3), (bfloat16, 1e-2)]


@pytest.mark.parametrize(("dtype", "tolerance"), REALS)
@pytest.mark.parametrize("name", UNARY)
def test_unary(name, dtype, tolerance):
    x = np.append(X, [0, np.nan]).astype(dtype)
    expect(getattr(ops, name), UNARY[name], x, tolerance=tolerance)


@pytest.mark.parametrize(
    ("dtype", "tolerance"),
    [*REALS, *((f"{u}int{bits}", 1e-6) for u in ("", "u") for bits in (8, 32, 64))],
)
@pytest.mark.parametrize("name", BINARY)
def test_binary(name, dtype, tolerance):
    def operand(*shape):
        whole = np.random.default_rng(shape).choice([-100, -7, -1, 1, 2, 7, 100], shape)
        return whole.astype(dtype)

    for left, right in [((3, 5, 70), (70,)), ((), (2100,)), ((40, 1, 3), (30, 1)), ((9,), ())]:
        expect(
            getattr(ops, name),
            BINARY[name],
            np.asarray(operand(*left)),
            np.asarray(operand(*right)),
            tolerance=tolerance,
        )


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 1e-4), ("float16", 2e-3), (bfloat16, 1e-2), ("int32", 0)]
)
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((7,), (7,)),
        ((2, 3, 7), (7,)),
        ((7,), (2, 7, 5)),
        ((2, 1, 5, 9), (3, 9, 4)),
        ((2, 200, 9), (1, 9, 300)),
        ((3, 0), (0, 2)),
        ((1, 700), (700, 17)),
    ],
)
def test_matmul(left, right, dtype, tolerance):
    expect(
        ops.matmul,
        np.matmul,
        normal(*left, dtype=dtype),
        normal(*right, dtype=dtype),
        tolerance=tolerance,
    )


def test_python_cpp_and_the_docs_name_every_operator(root):
    names = set(re.findall(r"^\w+", _core.built_in_operators(), re.M))
    assert len(names) > 60
    for path in ("python/opwright/ops.py", "include/opwright/cpp/ops.h", "docs/graph-operators.md"):
        assert names <= set(re.findall(r"\w+", (root / path).read_text())), path


def test_index_out_of_range_names_the_node():
    graph = graph_of(ops.gather, X, INDICES)
    with pytest.raises(
        ow.InvalidArgumentError,
        match=r"node Gather_0 \(Gather, from graphs.py:\d+\): the index 4 .* size 3",
    ):
        run(graph, X, INDICES)
