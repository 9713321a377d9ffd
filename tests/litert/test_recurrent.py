"""LSTM and SVDF against TFLite Micro, with their state carried from run to run."""

from functools import partial

import numpy as np
import pytest
from litert_builder import Builder, random_array, random_samples, run_on_host
from litert_layers import check_layers, pick, sizes, steps

import opwright as ow

TANH = 4


def weights(model, shape, dtype, spread=1.0):
    """The tensor, and its scale."""
    values = random_array(model.random, shape, dtype)
    if dtype == "float32":
        return model.constant(values * np.float32(spread / 2)), None
    scale = steps(model, dtype, spread)["scale"]
    return model.constant(values, dtype, scale), scale


def lstm(model, dtype, replaced=(), activation=TANH):
    first, second, units = sizes(model, 1, 6, 3)
    inputs, is_time_major = pick(model, 1, 7, 300), pick(model, True, False)
    state_shape = [second if is_time_major else first, units]
    given, hidden = steps(model, dtype), steps(model, dtype)
    operands = [model.input([first, second, inputs], dtype, **given)] + [None] * 23
    stored = "float32" if dtype == "float32" else "int8"
    for gate in range(4):
        spread = pick(model, 4, 4, 30) / np.sqrt(inputs)
        operands[1 + gate], scale = weights(model, [units, inputs], stored, spread)
        operands[5 + gate], _ = weights(model, [units, units], stored)
        unit = None if scale is None else scale * given["scale"]
        kind = {"int8": "int32", "int16": "int64"}.get(dtype, dtype)
        operands[12 + gate] = model.constant(
            model.random.normal(size=units) / (unit or 1), kind, unit
        )
    cells = (
        ("float32",)
        if dtype == "float32"
        else ("int16", 2.0 ** pick(model, -15, -13, -12, -11, -9))
    )
    operands[18] = model.tensor(state_shape, dtype, **hidden, variable=True)
    operands[19] = model.tensor(state_shape, *cells, variable=True)
    for index, shape in replaced:
        operands[index] = shape and weights(model, [units] * shape, stored)[0]
    return model.op(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        operands,
        model.tensor([first, second, units], dtype, **hidden),
        fused_activation_function=activation,
        cell_clip=pick(model, 0, 0.7, 10),
        time_major=is_time_major,
    )


@pytest.mark.parametrize("dtype", ["int8", "int16", "float32"])
def test_lstm(workspace, dtype):
    check_layers(partial(lstm, dtype=dtype), workspace, as_c=2, tolerance=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"replaced": [(10, 1)]}, "with peepholes"),
        ({"replaced": [(16, 2)]}, "with a projection"),
        ({"replaced": [(21, 1)]}, "with layer norms"),
        ({"replaced": [(1, None), (5, None), (12, None)]}, "without an input gate"),
        ({"replaced": [(6, 3)]}, "has the shape"),
        ({"activation": 1}, "other than TANH"),
    ],
)
def test_other_kinds_of_lstm_are_named(change, cause):
    model = Builder()
    content = model.build([lstm(model, "float32", **change)])
    with pytest.raises(ow.Error, match=cause):
        run_on_host(content, random_samples(content))


@pytest.mark.parametrize(
    ("dtype", "stored"), [("int8", "int8"), ("int8", "int16"), ("float32", "float32")]
)
def test_svdf(workspace, dtype, stored):
    def svdf(model):
        batches, rank, memory = sizes(model, 1, 3, 3)
        inputs, units = sizes(model, 1, 11, 2)
        x = model.input([batches, inputs], dtype, **steps(model, dtype))
        features, _ = weights(model, [units * rank, inputs], dtype)
        times, scale = weights(model, [units * rank, memory], stored)
        kept = steps(model, stored, 4 if stored == "int8" else 40)
        unit = None if scale is None else scale * kept["scale"]
        kind = "int32" if dtype == "int8" else dtype
        bias = model.constant(model.random.normal(size=units) / (unit or 1), kind, unit)
        state = model.tensor([batches, units * rank * memory], stored, **kept, variable=True)
        y = model.tensor([batches, units], dtype, **steps(model, dtype, 6))
        options = {"rank": rank, "fused_activation_function": pick(model, 0, 1)}
        return model.op("SVDF", [x, features, times, bias, state], y, **options)

    check_layers(svdf, workspace, as_c=2)
