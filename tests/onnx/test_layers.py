"""The fused kernels on seeded random shapes, against ONNX Runtime with no optimisation."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from graphs import normal
from ml_dtypes import bfloat16
from models import assert_close, compiled_operators, like_peer, loaded, model_of, peer_outputs

ACTIVATIONS = ["Identity", "Relu", "Gelu", "Sigmoid", "HardSwish", 'Gelu <approximate = "tanh">']
# Groups, and the inputs and outputs of each.
CHANNELS = [
    (1, 3, 24),
    (1, 40, 70),
    (1, 200, 33),
    (2, 6, 17),
    (37, 1, 1),
    (64, 1, 1),
    (3, 1, 2),
    (6, 4, 4),
    (8, 1, 2),
]


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def listed(values):
    return list(map(int, values))


@pytest.mark.parametrize("seed", range(27))
def test_convolution(seed):
    random = np.random.default_rng(seed)
    axes = pick(random, 1, 2, 2, 2, 3)
    groups, inputs, outputs = CHANNELS[seed % len(CHANNELS)]
    taps, strides, dilations = (listed(random.integers(1, most, axes)) for most in (5, 4, 3))
    x = normal(pick(random, 1, 2), groups * inputs, *random.integers(7, 48 // axes, axes))
    like_peer(
        f"""sums = Conv <group = {groups}, strides = {strides}, dilations = {dilations},
                         pads = {listed(random.integers(0, 4, 2 * axes))}> (x, w, b)
            y = {pick(random, *ACTIVATIONS)} (sums)""",
        {"x": x},
        w=normal(groups * outputs, inputs, *taps) / 4,
        b=normal(groups * outputs),
    )


@pytest.mark.parametrize(
    ("shape", "outputs", "pads", "tile"),
    [
        ((1, 64, 29, 31), 48, [1, 1, 1, 1], 4),
        ((3, 32, 13, 18), 144, [0, 2, 1, 0], 4),
        ((1, 128, 7, 7), 80, [1, 1, 1, 1], 2),
    ],
)
def test_winograd_with_residual(shape, outputs, pads, tile):
    height, width = (shape[2 + i] + pads[i] + pads[2 + i] - 2 for i in range(2))
    inputs = {"x": normal(*shape), "r": normal(shape[0], outputs, height, width)}
    model = like_peer(
        f"c = Conv <pads = {pads}> (x, w, b) s = Add (r, c) y = Relu (s)",
        inputs,
        w=normal(outputs, shape[1], 3, 3),
        b=normal(outputs),
    )
    assert f"tile={tile}" in str(model.compiled_graph())
    assert set(compiled_operators(model)) == {"ConvNhwc", "Transpose"}


@pytest.mark.parametrize("seed", range(12))
def test_transposed_convolution(seed):
    random = np.random.default_rng(seed)
    axes, groups = pick(random, 1, 2, 2, 3), pick(random, 1, 1, 3)
    strides = random.integers(1, 5, axes)
    like_peer(
        f"""y = ConvTranspose <group = {groups}, strides = {listed(strides)},
                               dilations = {listed(random.integers(1, 3, axes))},
                               pads = {listed(random.integers(0, 2, 2 * axes))},
                               output_padding = {listed(random.integers(0, strides))}> (x, w, b)""",
        {"x": normal(2, 6, *random.integers(4, 8, axes))},
        w=normal(6, 5, *random.integers(1, 6, axes)),
        b=normal(5 * groups),
    )


@pytest.mark.parametrize("seed", range(16))
def test_pool(seed):
    random = np.random.default_rng(seed)
    axes = pick(random, 1, 2, 2, 3)
    name = pick(random, "MaxPool <", "AveragePool <", "AveragePool <count_include_pad = 1,")
    like_peer(
        f"""y = {name} kernel_shape = {listed(random.integers(2, 5, axes))},
                strides = {listed(random.integers(1, 4, axes))}, ceil_mode = {seed % 2},
                pads = {listed(random.integers(0, 2, 2 * axes))}> (x)""",
        {"x": normal(2, pick(random, 3, 16, 45), *random.integers(5, 40 // axes, axes))},
    )


@pytest.mark.parametrize("is_constant", [True, False])
@pytest.mark.parametrize("seed", range(16))
def test_linear(seed, is_constant):
    random = np.random.default_rng(seed)
    rows = pick(random, 1, 1, 2, 5, 7, 13, 61, 300)
    depth, columns = pick(random, 1, 7, 64, 1101), pick(random, 1, 9, 24, 67, 333)
    is_transposed = seed % 2
    weights = {"w": normal(columns, depth) if is_transposed else normal(depth, columns)}
    inputs = {"x": normal(rows, depth) / 8, "r": normal(pick(random, rows, rows, 1), columns)}
    like_peer(
        f"""p = Gemm <transB = {is_transposed}> (x, w, b) s = Add (p, r)
            y = {pick(random, *ACTIVATIONS)} (s)""",
        inputs | ({} if is_constant else weights),
        b=normal(columns),
        **(weights if is_constant else {}),
    )


def test_a_residual_may_widen_the_product():
    like_peer(
        "p = MatMul (x, w) y = Add (p, r)", {"x": normal(1, 9), "r": normal(4, 5)}, w=normal(9, 5)
    )


ATTENTION = """
    qh = Transpose <perm = [0, 2, 1, 3]> (q) kh = Transpose <perm = [0, 2, 3, 1]> (k)
    vh = Transpose <perm = [0, 2, 1, 3]> (v)
    raw = MatMul (qh, kh) scaled = Div (raw, root) masked = Add (mask, scaled)
    plain = Softmax (masked) is_nan = IsNaN (plain) weights = Where (is_nan, zero, plain)
    heads = MatMul (weights, vh) y = Transpose <perm = [0, 2, 1, 3]> (heads)"""


@pytest.mark.parametrize("seed", range(10))
def test_attention(seed):
    random = np.random.default_rng(seed)
    batch, heads, depth = pick(random, 1, 3), pick(random, 1, 4), pick(random, 5, 32, 64)
    queries, keys = pick(random, 1, 7, 80), pick(random, 3, 16, 101)
    mask = normal(pick(random, 1, batch), 1, pick(random, 1, queries), keys)
    mask[mask < -1] = pick(random, -np.inf, np.finfo("float32").min)
    mask[..., 0] = 0
    inputs = {
        "q": normal(batch, queries, heads, depth),
        "k": normal(batch, keys, pick(random, 1, heads), depth, seed=1),
        "v": normal(batch, keys, heads, pick(random, depth, 19), seed=2),
        "mask": mask,
    }
    model = like_peer(ATTENTION, inputs, root=np.float32(depth**0.5), zero=np.float32(0))
    assert compiled_operators(model) == ["Attention"]


def test_a_row_that_is_masked_whole_gives_zeros():
    inputs = {name: normal(1, 2, 1, 4) for name in "qkv"}
    inputs["mask"] = np.array([[0, 0], [-np.inf, -np.inf]], np.float32)
    model = loaded(model_of(ATTENTION, inputs, root=np.float32(2), zero=np.float32(0)))
    (y,) = model.run(inputs)["y"]
    assert y[0].all()
    assert not y[1].any()


@pytest.mark.parametrize("rows", [1, 50])
def test_bf16_is_within_its_rounding(rows):
    def rounded(*shape):
        return normal(*shape).astype(bfloat16).astype(np.float32)

    # With factors that bfloat16 holds, the result is the same whichever of them a CPU rounds.
    inputs = {"x": rounded(rows, 1030), "image": rounded(1, 6, 9, 11)}
    weights = {"w": normal(1030, 77), "filters": normal(20, 6, 3, 3)}
    body = "y = MatMul (x, w) z = Conv <pads = [1, 0, 1, 2]> (image, filters)"
    model = loaded(model_of(body, inputs, "y z", **weights), precision="bf16")
    narrow = {name: rounded(*array.shape) for name, array in weights.items()}
    assert_close(
        model.run(inputs).values(), peer_outputs(model_of(body, inputs, "y z", **narrow), inputs)
    )


def test_nan_and_infinity_pass_through_layers():
    x = np.array([[np.nan] * 3, [np.inf] * 3, [-np.inf] * 3, [1] * 3], np.float32)
    model = loaded(model_of("p = MatMul (x, w) y = Relu (p)", {"x": x}, w=np.ones((3, 20), "f")))
    np.testing.assert_array_equal(model.run([x])["y"].T, [[np.nan, np.inf, 0, 3]] * 20)
    image = np.ones((1, 17, 4, 4), np.float32)
    image[:, :, 0, 0] = np.nan
    model = loaded(model_of("y = MaxPool <kernel_shape = [3, 3]> (x)", {"x": image}))
    np.testing.assert_array_equal(model.run([image])["y"][0], [[[np.nan, 1], [1, 1]]] * 17)


@pytest.mark.parametrize("target", ["avx2", "sse4", "portable"])
def test_on_other_vector_units(workspace, target):
    if "OPWRIGHT_SIMD" in os.environ:
        pytest.skip("the vector unit is chosen already")
    has = {"avx2": "avx512f", "sse4": "avx2", "portable": ""}[target]
    if has not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"{target} is this CPU's best, or it lacks it")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    assert (
        " passed" in workspace.execute(*command, OPWRIGHT_SIMD=target, OPWRIGHT_THREADS="3").stdout
    )
