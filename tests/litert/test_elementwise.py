"""Elementwise operators, against TFLite Micro, and against NumPy where it lacks one."""

import math

import numpy as np
import pytest
from litert_builder import run_on_host
from litert_cases import Cases

import opwright as ow

COMPARISONS = {
    "EQUAL": np.equal,
    "NOT_EQUAL": np.not_equal,
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
}


def shapes_to_broadcast(cases, count=2):
    whole = cases.sizes(0, 4)

    def part():
        kept = [cases.pick(1, size, size) for size in whole]
        return cases.pick(whole, kept, kept[cases.random.integers(len(kept) + 1) :])

    shapes = [part() for _ in range(count)]
    return *shapes, np.broadcast_shapes(*shapes)


def binary(steps):
    """With a power of two for its scale. TFLite Micro's releases divide by some scales in float and
    others in double, which then comes to the same."""
    return (steps[0], 2 ** round(math.log2(steps[1])), steps[2]) if len(steps) > 1 else steps


def divisor(cases, shape, steps):
    zero = steps[2] if len(steps) > 1 else 0
    values = cases.random.integers(-99, 99, shape)
    return cases.given(np.where(values == zero, values + 1, values), *steps)


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "float32"])
def test_arithmetic(workspace, dtype):
    cases = Cases()
    for name in ["ADD", "SUB", "MUL", "SQUARED_DIFFERENCE", "MAXIMUM", "MINIMUM"] * 12:
        a, b, shape = shapes_to_broadcast(cases)
        first, result = cases.steps(dtype), cases.steps(dtype, cases.pick(5, 40))
        if name == "SUB":
            first, result = binary(cases.steps(dtype, 16)), binary(result)
        inputs = [cases.input(a, *first), cases.operand(b, *cases.steps(dtype))]
        fused = {"fused_activation_function": cases.pick(0, 0, 1, 2, 3)} if len(name) == 3 else {}
        cases.add(name, inputs[:: cases.pick(1, -1)], shape, result, **fused)
    cases.check(workspace)


@pytest.mark.parametrize("dtype", ["int8", "int32", "float32"])
def test_division(workspace, dtype):
    cases = Cases()
    for name in ["DIV", "FLOOR_DIV", "FLOOR_MOD"] * 5 if dtype == "float32" else ["DIV"] * 30:
        a, b, shape = shapes_to_broadcast(cases)
        inputs = [cases.input(a, *cases.steps(dtype)), divisor(cases, b, cases.steps(dtype))]
        fused = {"fused_activation_function": cases.pick(0, 1, 3)} if name == "DIV" else {}
        # TFLite Micro shifts by more than 31 bits unless the output's steps are fine.
        cases.add(name, inputs, shape, cases.steps(dtype, 0.2), **fused)
    cases.check(workspace)


def test_arithmetic_that_tflite_micro_lacks(workspace):
    cases = Cases()
    for dtype in ("int32", "int64"):
        limits = np.iinfo(dtype)
        for name, function in [("FLOOR_DIV", np.floor_divide), ("FLOOR_MOD", np.mod)]:
            a = cases.given([[limits.min], [-7], [0], [7], [limits.max]], dtype)
            inputs = [a, cases.given([-2, -1, 0, 1, 3], dtype)]
            cases.add(name, inputs, [5, 5], [dtype], function)
        for name, function in [("ADD", np.add), ("SUB", np.subtract), ("MUL", np.multiply)]:
            inputs = [cases.given([limits.min, limits.max, 5], dtype), cases.input([2, 1], dtype)]
            cases.add(name, inputs, [2, 3], [dtype], function)
        cases.add("NEG", [cases.input([9], dtype)], [9], [dtype], np.negative)
        cases.add("ABS", [cases.input([9], dtype)], [9], [dtype], np.abs)
    inputs = [cases.given([0.5, 2, 3], "float32"), cases.input([4, 1], "float32")]
    cases.add("POW", inputs, [4, 3], ["float32"], np.power)
    cases.add("ATAN2", inputs, [4, 3], ["float32"], np.arctan2)
    with np.errstate(all="ignore"):
        cases.check(workspace)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_quantised_division_is_within_a_step(dtype):
    cases = Cases()
    a, b = np.arange(-120, 121, 7)[:, None], np.arange(-100, 101, 10)
    inputs = [cases.input(a.shape, dtype, 0.01), cases.input(b.shape, dtype, 0.5)]
    cases.add("DIV", inputs, [a.size, b.size], [dtype, 0.05])
    ((found,),) = run_on_host(cases.build(cases.results), [[a.astype(dtype), b.astype(dtype)]])
    with np.errstate(divide="ignore"):
        wanted = np.clip(a * 0.01 / (b * 0.5) / 0.05, np.iinfo(dtype).min, np.iinfo(dtype).max)
    assert np.abs(found - wanted).max() <= 0.51


def test_prelu_and_add_n(workspace):
    cases = Cases()
    for dtype in ["int8", "int16", "float32"] * 5:
        shape = cases.sizes(3, 4)
        slopes = cases.operand([1, 1, shape[-1]], *cases.steps(dtype.replace("16", "8"), 1))
        inputs = [cases.input(shape, *cases.steps(dtype)), slopes]
        cases.add("PRELU", inputs, shape, cases.steps(dtype))
    for dtype in ["int8", "float32"] * 5:
        shape, steps = cases.sizes(), cases.steps(dtype)
        inputs = [cases.input(shape, *steps) for _ in range(cases.pick(2, 3, 5))]
        cases.add("ADD_N", [*inputs, inputs[0]], shape, cases.steps(dtype, 40))
    cases.check(workspace)


def test_comparisons_and_choices(workspace):
    cases = Cases()
    for name in COMPARISONS:
        for dtype in ["int8", "int8", "int32", "int64", "float32"]:
            *shapes, shape = shapes_to_broadcast(cases)
            steps = cases.steps(dtype)
            inputs = [
                cases.given(
                    cases.random.integers(-2, 3, each),
                    *cases.pick(steps, steps, cases.steps(dtype)),
                )
                for each in shapes
            ]
            cases.add(name, inputs, shape, ["bool"])
        inputs = [cases.given([np.nan, 1], "float32"), cases.given([[np.nan], [1]], "float32")]
        cases.add(name, inputs, [2, 2], ["bool"])
    for name in ["LOGICAL_AND", "LOGICAL_OR"] * 3:
        *shapes, shape = shapes_to_broadcast(cases)
        cases.add(name, [cases.input(each, "bool") for each in shapes], shape, ["bool"])
    cases.add("LOGICAL_NOT", [cases.input([9], "bool")], [9], ["bool"])
    for dtype in ["int8", "int16", "float32"] * 4:
        (condition, *shapes, shape), steps = shapes_to_broadcast(cases, 3), cases.steps(dtype)
        inputs = [cases.input(condition, "bool"), *(cases.input(each, *steps) for each in shapes)]
        cases.add("SELECT_V2", inputs, shape, steps)
    cases.check(workspace)


def test_comparisons_and_choices_that_tflite_micro_lacks(workspace):
    cases = Cases()
    for name, function in COMPARISONS.items():
        for dtype in ("int8", "int16"):
            inputs = [cases.given(range(-9, 9), dtype, 4), cases.given([[-3], [4]], dtype, 2)]
            cases.add(name, inputs, [2, 18], ["bool"], lambda a, b, f=function: f(2 * a, b))
    inputs = [cases.input([4], "bool"), cases.input([4, 4], "int32"), cases.input([4, 4], "int32")]
    cases.add("SELECT", inputs, [4, 4], ["int32"], lambda c, a, b: np.where(c[:, None], a, b))
    cases.check(workspace)


def test_real_functions(workspace):
    cases = Cases()
    names = "ABS NEG SQUARE SQRT RSQRT EXP LOG SIN COS FLOOR CEIL ROUND"
    for name in f"{names} RELU RELU6 ELU HARD_SWISH LOGISTIC TANH LEAKY_RELU".split():
        x = np.arange(1 if name in ("SQRT", "RSQRT", "LOG") else -32, 33) / 4
        options = {"alpha": 0.3} if name == "LEAKY_RELU" else {}
        cases.add(name, [cases.given(x, "float32")], x.shape, ["float32"], **options)
    cases.check(workspace)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_quantised_functions(workspace, dtype):
    cases = Cases()
    is_short = dtype == "int16"
    fixed = {
        "LOGISTIC": (dtype, 2**-15, 0) if is_short else (dtype, 2**-8, -128),
        "TANH": (dtype, 2**-15 if is_short else 2**-7, 0),
    }
    names = [
        "ABS",
        "RELU",
        "RELU6",
        "LEAKY_RELU",
        *fixed,
        *([] if is_short else ["ELU", "HARD_SWISH"]),
    ]
    for name in names:
        for reach in (0.3, 2.7, 7.99988, 8.002, 11, 15.99976, 30):
            steps = cases.steps(dtype, reach)
            other = cases.steps(dtype, reach * cases.random.uniform(0.3, 2))
            result = cases.pick(steps, binary(other) if is_short else other)
            x = cases.every_value(*steps)
            options = {"alpha": cases.pick(0.25, 2**-7, 2, 0)} if name == "LEAKY_RELU" else {}
            cases.add(name, [x], cases.shape(x), fixed.get(name, result), **options)
    for reach in [] if is_short else [0.01, 1, 50]:
        x = cases.every_value(dtype, reach / 128, -128)
        cases.add("RSQRT", [x], [256], (dtype, reach**-0.5 / 20, -128))
    cases.check(workspace)


def gelu(x):
    return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))


def gelu_by_tanh(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


@pytest.mark.parametrize(("dtype", "error"), [("int8", 0.51), ("int16", 2.5), ("float32", 1e-5)])
@pytest.mark.parametrize(
    ("name", "function", "options"),
    [
        ("GELU", gelu, {}),
        ("GELU", gelu_by_tanh, {"approximate": True}),
        ("EXP", np.exp, {}),
        ("NEG", np.negative, {}),
        ("SIN", np.sin, {}),
        ("SQUARE", np.square, {}),
        ("RELU_N1_TO_1", lambda x: np.clip(x, -1, 1), {}),
        ("LEAKY_RELU", lambda x: np.where(x < 0, x * -0.5, x), {"alpha": -0.5}),
    ],
)
def test_functions_follow_their_formulas(dtype, error, name, function, options):
    cases = Cases()
    most = {"int8": 128, "int16": 32768, "float32": 2}[dtype]
    stored = np.linspace(-most, most, 256, endpoint=False).astype(dtype)
    before, after = (1, 1) if dtype == "float32" else (2 / most, 8 / most)
    cases.add(name, [cases.input([256], dtype, before)], [256], [dtype, after], **options)
    ((found,),) = run_on_host(cases.build(cases.results), [[stored]])
    # Fixed-point factors round twice.
    allowed = error * (1.5 if name in ("NEG", "RELU_N1_TO_1", "LEAKY_RELU") else 1)
    assert np.abs(found - function(stored * float(before)) / after).max() <= allowed


def test_quantisation(workspace):
    cases = Cases()
    pairs = "float32-int8 float32-int16 int8-int8 int8-uint8 uint8-int8 int8-int16 int16-int8"
    for before, after in (each.split("-") for each in f"{pairs} int16-int16".split() * 3):
        x = cases.input([300], *cases.steps(before))
        cases.add("QUANTIZE", [x], [300], cases.steps(after))
    for dtype in ("int8", "int16"):
        ties = cases.given(np.arange(-9, 9) / 8, "float32")
        cases.add("QUANTIZE", [ties], [18], [dtype, 0.25])
        cases.add("QUANTIZE", [cases.input([99], *cases.steps(dtype))], [99], ["int32", 1e-5])
        cases.add("QUANTIZE", [cases.input([99], "int32", 0.03)], [99], cases.steps(dtype))
    for dtype in ("int8", "uint8", "int16"):
        cases.add("DEQUANTIZE", [cases.input([99], *cases.steps(dtype))], [99], ["float32"])
    cases.check(workspace, tolerance=0)


def test_constants_are_dequantised():
    cases = Cases()
    stored, scales = np.arange(-6, 6).reshape(2, 3, 2), np.array([0.5, 0.25, 2])
    for dtype in ("int8", "int4"):
        x = cases.constant(stored, dtype, scales, axis=1)
        cases.add("DEQUANTIZE", [x], stored.shape, ["float32"], lambda: stored * scales[:, None])
    halves = cases.constant(stored / 8, "float16")
    cases.add("DEQUANTIZE", [halves], stored.shape, ["float32"], lambda: stored / 8)
    cases.check(tolerance=0)


def test_casts(workspace):
    cases = Cases()
    types = ["bool", "int8", "uint8", "int16", "int32", "uint32", "int64", "float32"]
    for before in types:
        for after in types:
            values = [0, 0.5, 1, 99.9] if before == "float32" else [0, 1, -1, 300, -70000]
            x = cases.given(np.array(values).astype(before), before)
            cases.add("CAST", [x], [len(values)], [after], lambda x, to=after: x.astype(to))
    wild = cases.given([np.nan, -np.inf, -2.5, 3e9], "float32")
    cases.add("CAST", [wild], [4], ["int32"], lambda _: [0, -(2**31), -2, 2**31 - 1])
    cases.add("QUANTIZE", [wild], [4], ["int8", 1], lambda _: [-128, -128, -3, 127])
    cases.check(workspace)


@pytest.mark.parametrize(
    ("name", "inputs", "output", "message"),
    [
        ("ADD", [([2, 3], "int32"), ([2], "int32")], ([2, 3], "int32"), "does not broadcast"),
        ("MUL", [([2], "float32"), ([2], "int32")], ([2], "float32"), "must be float32"),
        ("TANH", [([2], "float32")], ([3], "float32"), r"must have \[2\]"),
        ("SQRT", [([2], "int32")], ([2], "int32"), "not supported for int32"),
        ("SUB", [([2], "float32")], ([2], "float32"), "input 1 is missing"),
        ("QUANTIZE", [([2], "float32")], ([2], "int8"), "has no scale"),
    ],
)
def test_wrong_operands_are_named(name, inputs, output, message):
    cases = Cases()
    cases.add(name, [cases.input(*each) for each in inputs], output[0], output[1:])
    with pytest.raises(ow.Error, match=message):
        ow.load(cases.build(cases.results))
