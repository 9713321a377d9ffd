"""Layers of random shapes and values. Each adds itself to a Builder, and returns its output."""

import numpy as np
from litert_builder import Builder, check, random_array

SAME, VALID = 0, 1


def pick(model, *choices):
    return choices[model.random.integers(len(choices))]


def sizes(model, least, most, count):
    return [int(each) for each in model.random.integers(least, most, count, endpoint=True)]


def coarse(scale):
    """With 12 bits: the product of two is an exact float, on which all releases agree."""
    fraction, exponent = np.frexp(scale)
    return np.ldexp(np.round(fraction * 4096), exponent - 12).astype(np.float32)


def steps(model, dtype, spread=1.0):
    """A scale and a zero point with which the type covers about -spread to spread."""
    if dtype == "float32":
        return {}
    scale = coarse(spread * model.random.uniform(0.7, 1.4) / np.iinfo(dtype).max)
    zero_point = pick(model, -128, 0, *sizes(model, -60, 60, 3)) if dtype == "int8" else 0
    return {"scale": scale, "zero_point": zero_point}


def weighted(model, dtype, shapes, axis=0, weights="int8", bias="int32", per_channel=None):
    """The operands and the output of a layer, with results that seldom saturate.

    The weights may be "int8", "int4", "small" (the same values as int8), "input", or "offset"
    (with a zero point).
    """
    input_shape, filter_shape, output_shape = shapes
    channels = filter_shape[axis]
    reach = np.sqrt(np.prod(filter_shape) / channels)
    given = steps(model, dtype)
    x = model.input(input_shape, dtype, **given)
    y = model.tensor(output_shape, dtype, **steps(model, dtype, 8))
    has_bias = pick(model, True, True, False)
    if dtype == "float32":
        w = model.constant(random_array(model.random, filter_shape, dtype) * 2 / reach, dtype)
        b = model.constant(random_array(model.random, channels, dtype))
        return [x, w, b][: 2 + has_bias], y
    most = 7 if weights in ("int4", "small") else 127
    count = channels if (pick(model, True, False) if per_channel is None else per_channel) else 1
    scale = coarse(model.random.uniform(2, 6, count) / most / reach)
    values = model.random.integers(-most - 1, most, filter_shape, endpoint=True)
    if weights == "input":
        w = model.input(filter_shape, "int8", scale, axis=axis)
    else:
        stored = "int4" if weights == "int4" else "int8"
        w = model.constant(values, stored, scale, 9 if weights == "offset" else 0, axis=axis)
    unit = scale * given["scale"]
    offsets = np.clip(model.random.uniform(-2, 2, channels) / unit, -(2**30), 2**30)
    b = model.constant(offsets.astype(bias), bias, unit)
    return [x, w, b][: 2 + has_bias], y


def window(model, dilates=True):
    """The sizes of an image, a filter and their result, and the options that join them."""
    padding = pick(model, SAME, VALID)
    taps = np.array(pick(model, [1, 1], [3, 3], sizes(model, 1, 5, 2), sizes(model, 1, 3, 2)))
    stride = np.array(pick(model, [1, 1], [2, 2], sizes(model, 1, 4, 2)))
    dilation = np.array(pick(model, [1, 1], sizes(model, 1, 3, 2)) if dilates else [1, 1])
    reach = (taps - 1) * dilation + 1
    more = np.array([pick(model, 0, *sizes(model, 0, 8, 2)) for _ in range(2)])
    image = more + (1 if padding == SAME else reach)
    options = {"padding": padding, "stride_h": stride[0], "stride_w": stride[1]}
    options["fused_activation_function"] = pick(model, 0, 0, 1, 2, 3)
    if dilates:
        options |= {"dilation_h_factor": dilation[0], "dilation_w_factor": dilation[1]}
    return image, taps, more // stride + 1, options


def convolution(model, dtype, **kinds):
    image, taps, result, options = window(model)
    batches, groups = pick(model, 1, 1, 2), pick(model, 1, 1, 1, 2, 3)
    inputs, outputs = pick(model, 1, 3, 4, 7, 40), pick(model, 1, 2, 4, 7, 17)
    shapes = (
        [batches, *image, groups * inputs],
        [groups * outputs, *taps, inputs],
        [batches, *result, groups * outputs],
    )
    operands, y = weighted(model, dtype, shapes, **kinds)
    return model.op("CONV_2D", operands, y, **options)


def depthwise(model, dtype, **kinds):
    image, taps, result, options = window(model)
    batches, inputs = pick(model, 1, 1, 2), pick(model, 1, 3, 4, 12)
    multiplier = pick(model, 1, 1, 1, 2, 3, 4, 8)
    outputs = inputs * multiplier
    shapes = [batches, *image, inputs], [1, *taps, outputs], [batches, *result, outputs]
    operands, y = weighted(model, dtype, shapes, axis=3, **kinds)
    return model.op("DEPTHWISE_CONV_2D", operands, y, depth_multiplier=multiplier, **options)


def dense(model, dtype, **kinds):
    rows, inputs, outputs = (
        pick(model, 1, 2, 5),
        pick(model, 1, 9, 64, 600),
        *sizes(model, 1, 19, 1),
    )
    keeps = pick(model, True, False)
    shapes = (
        [rows, 2, inputs],
        [outputs, inputs],
        [rows, 2, outputs] if keeps else [rows * 2, outputs],
    )
    operands, y = weighted(model, dtype, shapes, **kinds)
    options = {"keep_num_dims": keeps, "fused_activation_function": pick(model, 0, 0, 1, 2, 3)}
    return model.op("FULLY_CONNECTED", operands, y, **options)


def transposed(model, dtype, **kinds):
    result, taps, image, options = window(model, dilates=False)
    batches, inputs, outputs = pick(model, 1, 2), pick(model, 1, 5, 300), pick(model, 1, 4, 7)
    shapes = [batches, *image, inputs], [outputs, *taps, inputs], [batches, *result, outputs]
    (x, w, *bias), y = weighted(model, dtype, shapes, **kinds)
    return model.op("TRANSPOSE_CONV", [model.constant(shapes[2]), w, x, *bias], y, **options)


def check_layers(layer, workspace, count=30, as_c=6, tolerance=1e-5):
    """Each alone on the host, where its output may overlap its input, and then several as C."""
    for seed in range(count):
        model = Builder(seed)
        check(model.build([layer(model)]), tolerance=tolerance)
    model = Builder(count)
    check(model.build([layer(model) for _ in range(as_c)]), workspace, tolerance=tolerance)
