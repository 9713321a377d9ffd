"""The kernels for the DSP extension and for Helium, under QEMU."""

import shutil

import numpy as np
import pytest
from int8_networks import (
    AVERAGE_POOL,
    CONV,
    DEPTHWISE,
    MAX_POOL,
    NONE,
    RELU,
    RELU_N1_TO_1,
    SAME,
    VALID,
    Network,
    check,
)
from small_modules import needs_qemu, report_of

pytestmark = needs_qemu

DSP, HELIUM = "cortex-m4", "cortex-m55"
both_cores = pytest.mark.parametrize("target", [DSP, HELIUM])


def kernel(target, dsp, helium):
    return f"aot_dsp_{dsp}" if target == DSP else f"aot_{helium}_"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", [CONV, DEPTHWISE])
@both_cores
def test_convolutions_of_any_shape(workspace, target, name, seed):
    model = Network(seed)
    outputs = [model.any_conv(name, model.any_image()) for _ in range(30)]
    names = ("filter_rows", "depthwise") if name == DEPTHWISE else ("convolve", "product")
    assert kernel(target, *names) in check(workspace, target, model, outputs)


@both_cores
def test_groups(workspace, target):
    model = Network()
    outputs = [model.conv(CONV, model.image(1, 4, 5, 12), 12, (3, 2), groups=n) for n in (2, 3, 4)]
    assert kernel(target, "convolve", "product") in check(workspace, target, model, outputs)


@both_cores
def test_dense_layers_of_any_shape(workspace, target):
    model = Network()
    outputs = [
        model.dense(model.image(rows, depth), model.pick(1, 2, 3, 4, 5, 18), model.pick(*range(4)))
        for rows in (1, 2, 7)
        for depth in (1, 3, 4, 6, 9, 16, 20, 23, 28, 32, 33, 64, 130)
    ]
    outputs.append(model.conv(CONV, model.image(1, 3, 3, 3), 5, (3, 3), padding=VALID))
    assert kernel(target, "multiply_row", "product") in check(workspace, target, model, outputs)


@pytest.mark.parametrize("seed", range(4))
@both_cores
def test_layers_that_overwrite_their_inputs(workspace, target, seed):
    """In a chain, the smallest arena is one in which the tensors overlap."""
    model = Network(seed)
    x = model.image(1 + seed % 2, 17, 14, 3 + seed)
    for name in (CONV, DEPTHWISE, CONV, DEPTHWISE):
        x = model.any_conv(name, x, strides=(1, 1, 1, 2), activation=NONE)
    x = model.pool(model.conv(CONV, x, 16, (1, 1)), (2, 3), (1, 1))
    assert kernel(target, "max_pool", "maximum") in check(workspace, target, model, [x])


@pytest.mark.parametrize("is_nested", [False, True])
@both_cores
def test_a_residual_needs_no_further_tensor(workspace, target, is_nested):
    model = Network()
    x = model.image(1, 25, 20, 7)
    inner = model.conv(CONV, x, 7, (3, 3)) if is_nested else x
    y = model.add(model.conv(CONV, inner, 7, (3, 3)), x)
    assert kernel(target, "convolve_and_add", "add") in check(workspace, target, model, [y])
    assert report_of(workspace)["arena_bytes"] < 25 * 20 * 7 * (1.5 + is_nested)


@both_cores
def test_sums_and_pools(workspace, target):
    model = Network()
    outputs = []
    for ratio in (1, 0.5, 0.73, 0.0007, 1e-12, 1.01, 3.3, 40):
        x = model.image(1, 9, 5, 12)
        y = model.input(model.shape(x), "int8", ratio / 16, model.pick(-128, 5, 127))
        outputs += [model.add(x, y), model.add(model.conv(CONV, x, 12, (1, 1)), y)]
        outputs.append(model.pool(x, (model.pick(1, 2, 3), 2), (2, model.pick(1, 2, 3))))
    assert kernel(target, "add", "add") in check(
        workspace, target, model, [*outputs, model.add(x, x)]
    )


@pytest.mark.parametrize("rows", [1, 4])
def test_sums_on_either_side_of_24_bits(workspace, rows):
    model = Network()
    outputs = []
    for depth in (256, 259, 260, 1100):
        x = model.input([rows, depth], "int8", 2**-4, -128)
        for weights in ([127, -127, 127, -127], [-128, -128, 1, -1], [-128, 127, -128, -128]):
            whole = np.repeat(weights, depth).reshape(4, depth)
            factors = [1 / (300 * depth)]
            outputs.append(model.dense(x, 4, weights=whole, factors=factors, biases=[0] * 4))
    assert "_packed" in check(workspace, DSP, model, outputs)


@pytest.mark.parametrize("name", [CONV, DEPTHWISE])
@both_cores
def test_every_shift_at_its_ties(workspace, target, name):
    """Each channel's sums lie around a step of the output, on either side of zero."""
    model = Network()
    x = model.input([1, 16, 16, 4], "int8", 2**-4, 0)
    outputs = []
    for shifts in (np.arange(1, 37), np.arange(-3, 1)):
        for mantissa, step in ((1, -0.5), (1, 0.5), (1.37, -1.5), (1.999, 0.5)):
            count = len(shifts)
            factors = mantissa * 0.5 ** (shifts + 1)
            biases = np.clip(step / factors, -(2**31) + 2000, 2**31 - 2000)
            shape = (1, 1, 1, count) if name == DEPTHWISE else (count, 1, 1, 4)
            weights = model.random.choice([-1, 1], shape)
            settings = {"weights": weights, "factors": factors, "biases": biases}
            count //= 4 if name == DEPTHWISE else 1
            for activation in (NONE, RELU):
                outputs.append(
                    model.conv(name, x, count, (1, 1), activation=activation, **settings)
                )
    assert "naked" in check(workspace, target, model, outputs)


def test_helium_cuts_wide_layers_into_tiles_and_slices(workspace):
    model = Network()
    outputs = [
        model.conv(DEPTHWISE, model.image(1, 3, width, channels), 1, size, (1, stride))
        for width, channels, size, stride in [
            (9, 131, (3, 3), 1),
            (7, 256, (3, 3), 2),
            (5, 144, (7, 7), 1),
            (95, 24, (3, 2), 1),
            (3, 4099, (1, 2), 1),
        ]
    ]
    for width, depth, count in [(41, 53, 5), (5, 300, 130), (3, 4200, 6), (3, 2, 4101)]:
        x = model.image(2, 2, width, depth)
        outputs += [model.conv(CONV, x, count, size) for size in ((1, 1), (2, 3))]
    assert "aot_product_4101x2_" in check(workspace, HELIUM, model, outputs)


def test_helium_stores_no_weights_for_filters_that_are_not_there(workspace):
    model = Network()
    check(workspace, HELIUM, model, [model.dense(model.image(1, 3001), 5)])
    assert report_of(workspace)["constant_bytes"] < 5.1 * 3001


def test_helium_pools(workspace):
    model = Network()
    outputs = []
    for name in (MAX_POOL, AVERAGE_POOL):
        for _ in range(12):
            size, stride = model.random.integers(1, [[7, 7], [4, 4]]).tolist()
            outputs.append(model.pool(model.any_image(), size, stride, name))
        outputs.append(model.pool(model.image(1, 3, 4, 150), (2, 2), (1, 2), name))
    # Around the most values for which a reciprocal is exact.
    for size in ((50, 80), (64, 64)):
        outputs.append(model.pool(model.image(1, *size, 5), size, size, AVERAGE_POOL, VALID))
    kernels = check(workspace, HELIUM, model, outputs)
    assert "aot_average_150_" in kernels
    assert "aot_maximum_150_" in kernels


# Each layer is its kind, its channels or multiplier, its size and its dilation.
@pytest.mark.parametrize(
    "layers",
    [
        [(CONV, 9, (3, 3), (1, 1)), (CONV, 9, (3, 3), (1, 1))],
        [(CONV, 27, (1, 1), (1, 1)), (DEPTHWISE, 1, (5, 3), (1, 1)), (CONV, 9, (1, 1), (1, 1))],
        [(DEPTHWISE, 2, (6, 2), (2, 1)), (CONV, 9, (1, 1), (1, 1))],
        [(CONV, 12, (2, 1), (1, 1)), (CONV, 10, (2, 4), (3, 2)), (CONV, 9, (4, 1), (1, 1))],
    ],
)
def test_helium_keeps_only_rows_of_a_residual_block(workspace, layers):
    model = Network(len(layers))
    shape = 2, 45, 21, 9
    x = y = model.image(*shape)
    for name, count, size, dilation in layers:
        y = model.conv(name, y, count, size, (1, 1), dilation, SAME, activation=NONE)
    assert "aot_block_" in check(workspace, HELIUM, model, [model.add(x, y)])
    assert report_of(workspace)["arena_bytes"] < 1.5 * np.prod(shape)


def every_kernel():
    model = Network(5)
    x = model.conv(CONV, model.image(1, 13, 11, 3), 8, (3, 3), activation=RELU)
    x = model.add(model.conv(CONV, x, 8, (1, 1), activation=NONE), x)
    x = model.add(model.conv(DEPTHWISE, x, 1, (9, 11), activation=RELU_N1_TO_1), x)
    x = model.pool(model.pool(x, (2, 2), (2, 2)), (3, 2), (1, 1), AVERAGE_POOL)
    return model, [model.conv(CONV, x, 10, model.shape(x)[1:3], padding=VALID, activation=NONE)]


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m4", "-O0"),
        ("cortex-m4", "-Os -fno-omit-frame-pointer"),
        ("cortex-m7", "-O3 -flto"),
        ("cortex-m33", "-O2 -fno-omit-frame-pointer"),
        ("cortex-m55", "-O0"),
        ("cortex-m55", "-Os -fno-omit-frame-pointer"),
        ("apollo510_evb", "-O3 -flto"),
    ],
)
def test_any_core_and_optimisation(workspace, target, flags):
    assert "naked" in check(workspace, target, *every_kernel(), flags=flags)


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
@pytest.mark.parametrize("flags", ["-O0", "-O3"])
@both_cores
def test_clang(workspace, target, flags):
    clang = "clang --target=arm-none-eabi --sysroot=/usr/lib/arm-none-eabi"
    assert "naked" in check(
        workspace, target, *every_kernel(), flags=flags, OPWRIGHT_VERIFY_CC=clang
    )
