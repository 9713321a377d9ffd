"""Layers without state, against TFLite Micro."""

from functools import partial

import numpy as np
import pytest
from litert_builder import Builder, check, random_samples, run_on_host, run_reference
from litert_layers import (
    VALID,
    check_layers,
    convolution,
    dense,
    depthwise,
    pick,
    sizes,
    steps,
    transposed,
    window,
)

import opwright as ow

TYPES = ["int8", "int16", "float32"]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("layer", [convolution, depthwise, dense, transposed])
def test_layers_with_weights(workspace, layer, dtype):
    bias = "int64" if dtype == "int16" else "int32"
    check_layers(partial(layer, dtype=dtype, bias=bias), workspace)


@pytest.mark.parametrize(
    ("layer", "dtype", "kinds"),
    [
        (convolution, "int16", {"bias": "int32"}),
        (dense, "int16", {"bias": "int32"}),
        (convolution, "int8", {"weights": "int4"}),
        (depthwise, "int8", {"weights": "int4"}),
        (dense, "int8", {"weights": "int4", "per_channel": False}),
        (convolution, "int8", {"weights": "input"}),
        (dense, "int8", {"weights": "input"}),
        (dense, "int8", {"weights": "offset", "per_channel": False}),
        (dense, "int16", {"weights": "offset", "per_channel": False, "bias": "int64"}),
    ],
)
def test_rarer_weights_and_biases(workspace, layer, dtype, kinds):
    check_layers(partial(layer, dtype=dtype, **kinds), workspace, count=15, as_c=4)


@pytest.mark.parametrize(
    ("layer", "dtype"), [(dense, "int8"), (dense, "int16"), (transposed, "int8")]
)
def test_int4_where_tflite_micro_lacks_it_equals_int8(layer, dtype):
    def build(seed, weights):
        model = Builder(seed)
        return model.build([layer(model, dtype, weights=weights, per_channel=True)])

    for seed in range(8):
        twin = build(seed, "small")
        check(build(seed, "int4"), wanted=run_reference(twin, random_samples(twin)))


def test_a_dense_layer_with_one_scale_multiplies_its_scales_as_floats():
    # (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, and a float drops the last term. With it, the factor would
    # be above 2^-22, and the sum would come to more than 100.5.
    scale = 1 + 2**-12
    model = Builder()
    operands = [
        model.input([1, 1], "int8", scale),
        model.constant([[1]], "int8", scale),
        model.constant([201 * 2**21 - 8], "int32", scale * scale),
    ]
    y = model.tensor([1, 1], "int8", (1 + 2**-11) * 2**22)
    content = model.build([model.op("FULLY_CONNECTED", operands, y)])
    check(content, samples=[[np.zeros((1, 1), np.int8)]], wanted=[[100]])


@pytest.mark.parametrize("bias_type", [0, 2, 4], ids=["unstated", "int32", "int64"])
def test_int16_with_zero_points_and_a_bias_that_is_left_out(bias_type):
    model = Builder()
    x = model.input([20, 9], "int16", 2**-15, 1234)
    w = model.constant(model.random.integers(-127, 127, [6, 9]), "int8", 0.0071)
    y = model.tensor([20, 6], "int16", 0.00013, -77)
    check(
        model.build([model.op("FULLY_CONNECTED", [x, w, None], y, quantized_bias_type=bias_type)])
    )


@pytest.mark.parametrize("layer", ["CONV_2D", "DEPTHWISE_CONV_2D"])
def test_windows_that_lie_wholly_in_fused_padding(workspace, layer):
    model = Builder()
    x = model.input([2, 2, 3, 4], "int8", 0.1, 17)
    pads = model.constant([[0, 0], [4, 3], [3, 5], [0, 0]])
    padded = model.op("PAD", [x, pads], model.tensor([2, 9, 11, 4], "int8", 0.1, 17))
    shape = [4 if layer == "CONV_2D" else 1, 2, 2, 4]
    w = model.constant(model.random.integers(-127, 127, shape), "int8", 0.01)
    b = model.constant([900, -900, 5, 0], "int32", 0.001)
    options = {"padding": VALID, "stride_h": 1, "stride_w": 1, "dilation_w_factor": 2}
    options |= {} if layer == "CONV_2D" else {"depth_multiplier": 1}
    y = model.op(layer, [padded, w, b], model.tensor([2, 8, 9, 4], "int8", 0.2, -3), **options)
    check(model.build([y]), workspace)


@pytest.mark.parametrize("dtype", TYPES)
def test_batch_matmul(workspace, dtype):
    def product(model):
        rows, depth, columns = sizes(model, 1, 9, 3)
        left, right = pick(
            model, ([], []), ([3], [3]), ([2], []), ([], [2]), ([2, 1], [3]), ([2, 1, 2], [3, 2])
        )
        turns = {"adj_x": pick(model, True, False), "adj_y": pick(model, True, False)}
        a = [*left, *([depth, rows] if turns["adj_x"] else [rows, depth])]
        b = [*right, *([columns, depth] if turns["adj_y"] else [depth, columns])]
        operands = [model.input(shape, dtype, **steps(model, dtype)) for shape in (a, b)]
        shape = [*np.broadcast_shapes(left, right), rows, columns]
        y = model.tensor(shape, dtype, **steps(model, dtype, 4))
        return model.op("BATCH_MATMUL", operands, y, **turns)

    check_layers(product, workspace)


@pytest.mark.parametrize("dtype", TYPES)
def test_pools(workspace, dtype):
    def pool(model):
        kinds = ["AVERAGE_POOL_2D", "MAX_POOL_2D"] + ["L2_POOL_2D"] * (dtype == "float32")
        image, taps, result, options = window(model, dilates=False)
        batches, channels = pick(model, 1, 2), pick(model, 1, 3, 4, 12)
        given = steps(model, dtype, 8)
        x = model.input([batches, *image, channels], dtype, **given)
        y = model.tensor([batches, *result, channels], dtype, **given)
        options |= {"filter_height": taps[0], "filter_width": taps[1]}
        return model.op(pick(model, *kinds), [x], y, **options)

    check_layers(pool, workspace, count=60)


@pytest.mark.parametrize(
    ("name", "dtype", "result"),
    [
        ("SOFTMAX", "int8", ("int8", 1 / 256, -128)),
        ("SOFTMAX", "int8", ("int16", 1 / 65536, -32768)),
        ("SOFTMAX", "int16", ("int16", 1 / 32768, 0)),
        ("SOFTMAX", "float32", ("float32",)),
        ("LOG_SOFTMAX", "int8", ("int8", 1 / 16, 127)),
        ("LOG_SOFTMAX", "float32", ("float32",)),
        ("L2_NORMALIZATION", "int8", ("int8", 1 / 128, 0)),
        ("L2_NORMALIZATION", "float32", ("float32",)),
    ],
)
def test_rows(workspace, name, dtype, result):
    def rows(model):
        shape = [2, 9, pick(model, 1, 2, 10, 37, 300)]
        x = model.input(shape, dtype, **steps(model, dtype, pick(model, 0.1, 2, 8, 30, 200, 900)))
        options = {"beta": pick(model, 1, 1, 0.3, 2.5)} if name == "SOFTMAX" else {}
        return model.op(name, [x], model.tensor(shape, *result), **options)

    check_layers(rows, workspace, as_c=2)


@pytest.mark.parametrize("length", [600, 5000, 20000])
def test_rows_whose_sums_are_too_large_for_tflite_micro(length):
    model = Builder()
    x = model.input([1, length], "int8", 0.001)
    outputs = [
        model.op("SOFTMAX", [x], model.tensor([1, length], "int8", 1 / 256, -128), beta=1),
        model.op("SOFTMAX", [x], model.tensor([1, length], "int16", 1 / 65536, -32768), beta=1),
        model.op("LOG_SOFTMAX", [x], model.tensor([1, length], "int8", 1 / 16, 127)),
    ]
    content = model.build(outputs)
    samples = random_samples(content, count=1)
    powers = np.exp(samples[0][0] * 0.001)
    shares = powers / powers.sum()
    wanted = [shares * 256 - 128, shares * 65536 - 32768, np.log(shares) * 16 + 127]
    for found, real in zip(run_on_host(content, samples)[0], wanted, strict=True):
        assert np.abs(found - real).max() < 0.51


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"filter": [4, 3, 3, 4]}, "does not lead from 6 channels to 4"),
        ({"filter": [4, 2, 3, 6]}, "size 3 along axis 1"),
        ({"biases": 5}, "has 4 output channels"),
        ({"scales": [0.1, 0.2]}, "scale"),
        ({"dtype": "float32"}, "float32 with weights of int8"),
    ],
)
def test_a_wrong_convolution_is_named(change, cause):
    case = {"filter": [4, 3, 3, 6], "biases": 4, "scales": 0.1, "dtype": "int8"} | change
    model = Builder()
    given = steps(model, case["dtype"])
    operands = [
        model.input([1, 5, 5, 6], case["dtype"], **given),
        model.constant(np.ones(case["filter"]), "int8", case["scales"]),
        model.constant(np.ones(case["biases"]), "int32"),
    ]
    y = model.tensor([1, 3, 3, 4], case["dtype"], **given)
    content = model.build([model.op("CONV_2D", operands, y, padding=VALID, stride_h=1, stride_w=1)])
    with pytest.raises(ow.Error, match=cause):
        run_on_host(content, random_samples(content))
