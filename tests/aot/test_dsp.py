"""The kernels for the DSP extension, under QEMU, against the tflite-micro package."""

import shutil

import numpy as np
import pytest
from litert_builder import STRICT_C, Builder, random_samples, run_reference
from small_modules import needs_qemu, report_of, verify

pytestmark = needs_qemu

NONE, RELU, RELU_N1_TO_1, RELU6 = range(4)
SAME, VALID = range(2)
CONV, DEPTHWISE = "CONV_2D", "DEPTHWISE_CONV_2D"


class Network(Builder):
    """Layers of int8, whose scales keep most values within their bounds."""

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def quantisation(self, tensor):
        stated = self.graph.tensors[tensor].quantization
        return float(stated.scale[0]), int(stated.zeroPoint[0])

    def image(self, *shape):
        return self.input(shape, "int8", 2**-4, self.pick(-128, 127, 0, -7))

    def result(self, shape, activation):
        """Scales that are powers of two give many ties."""
        scales = {RELU_N1_TO_1: (2**-6, 0.011), RELU6: (2**-5, 6 / 255)}.get(
            activation, (2**-4, 0.05)
        )
        points = (-128, -128, -60) if activation in (RELU, RELU6) else (0, -21, 30, 127)
        return self.tensor(shape, "int8", self.pick(*scales), self.pick(*points))

    def weighted(self, name, x, shape, output, weights=None, factors=None, biases=None, **options):
        """`factors` lead from each channel's sum to the output."""
        axis = 3 if name == DEPTHWISE else 0
        if weights is None:
            least, most = self.pick((-127, 127), (-127, 127), (-128, 127), (-3, 3))
            weights = self.random.integers(least, most, shape, endpoint=True)
        rows = np.moveaxis(weights, axis, 0).reshape(shape[axis], -1)
        if factors is None:
            factors = self.random.uniform(0.5, 1.5, len(rows)) / (np.linalg.norm(rows, axis=1) + 4)
            factors = self.pick(factors, 2 ** np.round(np.log2(factors)), factors[:1])
        scale, zero_point = self.quantisation(x)
        if biases is None:
            biases = zero_point * rows.sum(1) + self.random.uniform(-20, 20, len(rows)) / factors
        scales = np.asarray(factors) * self.quantisation(output)[0] / scale
        operands = [
            x,
            self.constant(weights, "int8", scales, axis=axis),
            self.constant(biases, "int32", scales * scale),
        ]
        return self.op(name, operands, output, **options)

    def slide(self, x, size, stride, dilation, padding):
        sizes = self.shape(x)[1:3]
        reaches = [(k - 1) * d + 1 for k, d in zip(size, dilation, strict=True)]
        if padding == SAME or any(np.greater(reaches, sizes)):
            padding, reaches = SAME, (1, 1)
        plane = [(n - r) // s + 1 for n, r, s in zip(sizes, reaches, stride, strict=True)]
        return plane, {"padding": padding, "stride_h": stride[0], "stride_w": stride[1]}

    def conv(self, name, x, count, size, stride=(1, 1), dilation=(1, 1), padding=SAME, **rest):
        """`count` is a depthwise layer's multiplier."""
        batches, *_, channels = self.shape(x)
        plane, options = self.slide(x, size, stride, dilation, padding)
        shape = [count, *size, channels // rest.pop("groups", 1)]
        if name == DEPTHWISE:
            options["depth_multiplier"], count = count, count * channels
            shape = [1, *size, count]
        activation = rest.pop("activation", self.random.integers(4))
        options |= {"dilation_h_factor": dilation[0], "dilation_w_factor": dilation[1]}
        options["fused_activation_function"] = activation
        output = self.result([batches, *plane, count], activation)
        return self.weighted(name, x, shape, output, **options, **rest)

    def dense(self, x, count, activation=NONE, **rest):
        *rows, depth = self.shape(x)
        output = self.result([np.prod(rows), count], activation)
        rest["fused_activation_function"] = activation
        return self.weighted("FULLY_CONNECTED", x, [count, depth], output, **rest)

    def add(self, *both):
        activation = self.random.integers(4)
        output = self.result(self.shape(both[0]), activation)
        return self.op(
            "ADD", self.pick(both, both[::-1]), output, fused_activation_function=activation
        )

    def max_pool(self, x, size, stride):
        batches, *_, channels = self.shape(x)
        plane, options = self.slide(x, size, stride, (1, 1), self.pick(SAME, VALID))
        output = self.tensor([batches, *plane, channels], "int8", *self.quantisation(x))
        options |= {"filter_height": size[0], "filter_width": size[1]}
        options["fused_activation_function"] = self.pick(NONE, RELU6)
        return self.op("MAX_POOL_2D", [x], output, **options)

    def pad(self, x):
        pads = np.int32([[0, 0], *self.random.integers(0, 4, (2, 2)), [0, 0]])
        output = self.tensor(self.shape(x) + pads.sum(1), "int8", *self.quantisation(x))
        return self.op("PAD", [x, self.constant(pads)], output)

    def any_conv(self, name, x, strides=(1, 1, 2, 3), **rest):
        def pair(*choices):
            return self.pick(*choices), self.pick(*choices)

        padding = self.pick(SAME, SAME, VALID)
        if padding == VALID and self.pick(True, False):
            x = self.pad(x)
        counts = (1, 1, 2, 3) if name == DEPTHWISE else (1, 2, 3, 4, 7, 8, 13, 16)
        count = 1 if name == DEPTHWISE and self.shape(x)[3] > 16 else self.pick(*counts)
        geometry = pair(1, 1, 2, 3, 3, 4, 5, 7), pair(*strides), pair(1, 1, 1, 2, 3), padding
        return self.conv(name, x, count, *geometry, **rest)

    def any_image(self):
        sizes = 1, 2, 3, 5, 8, 11, 19
        channels = self.pick(1, 2, 3, 4, 5, 8, 11, 16)
        return self.image(self.pick(1, 1, 2), self.pick(*sizes), self.pick(*sizes), channels)


def check(workspace, model, outputs, flags="", target="cortex-m4", **variables):
    """Returns the module's kernels."""
    content = model.build(outputs)
    samples = random_samples(content)
    samples += [[np.full_like(each, end) for each in samples[0]] for end in (-128, 127)]
    values = {}
    for kind, arrays in (("input", samples), ("output", run_reference(content, samples))):
        values |= {
            f"{kind}_{i}": np.stack(each) for i, each in enumerate(zip(*arrays, strict=True))
        }
    variables["OPWRIGHT_VERIFY_CFLAGS"] = " ".join([*STRICT_C, flags])
    verify(workspace, content, values, target=target, **variables)
    assert report_of(workspace)["verification"]["passed"]
    return (workspace.path / "module/src/aot_kernels.h").read_text()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", [CONV, DEPTHWISE])
def test_convolutions_of_any_shape(workspace, name, seed):
    model = Network(seed)
    outputs = [model.any_conv(name, model.any_image()) for _ in range(30)]
    kernel = "aot_dsp_filter_rows" if name == DEPTHWISE else "aot_dsp_convolve"
    assert kernel in check(workspace, model, outputs)


def test_groups(workspace):
    model = Network()
    outputs = [model.conv(CONV, model.image(1, 4, 5, 12), 12, (3, 2), groups=n) for n in (2, 3, 4)]
    assert "aot_dsp_convolve" in check(workspace, model, outputs)


def test_dense_layers_of_any_shape(workspace):
    model = Network()
    outputs = [
        model.dense(model.image(rows, depth), model.pick(1, 2, 3, 4, 5, 18), model.pick(*range(4)))
        for rows in (1, 2, 7)
        for depth in (1, 3, 4, 6, 9, 16, 20, 23, 28, 32, 33, 64, 130)
    ]
    outputs.append(model.conv(CONV, model.image(1, 3, 3, 3), 5, (3, 3), padding=VALID))
    assert "aot_dsp_multiply_row" in check(workspace, model, outputs)


@pytest.mark.parametrize("seed", range(4))
def test_layers_that_overwrite_their_inputs(workspace, seed):
    """In a chain, the smallest arena is one in which the tensors overlap."""
    model = Network(seed)
    x = model.image(1 + seed % 2, 17, 14, 3 + seed)
    for name in (CONV, DEPTHWISE, CONV, DEPTHWISE):
        x = model.any_conv(name, x, strides=(1, 1, 1, 2), activation=NONE)
    x = model.max_pool(model.conv(CONV, x, 16, (1, 1)), (2, 3), (1, 1))
    assert "aot_dsp_max_pool" in check(workspace, model, [x])


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_residual_needs_no_further_tensor(workspace, is_nested):
    model = Network()
    x = model.image(1, 25, 20, 7)
    inner = model.conv(CONV, x, 7, (3, 3)) if is_nested else x
    y = model.add(model.conv(CONV, inner, 7, (3, 3)), x)
    assert "aot_dsp_convolve_and_add" in check(workspace, model, [y])
    assert report_of(workspace)["arena_bytes"] < 25 * 20 * 7 * (1.5 + is_nested)


def test_sums_and_pools(workspace):
    model = Network()
    outputs = []
    for ratio in (1, 0.5, 0.73, 0.0007, 1e-12, 1.01, 3.3, 40):
        x = model.image(1, 9, 5, 12)
        y = model.input(model.shape(x), "int8", ratio / 16, model.pick(-128, 5, 127))
        outputs += [model.add(x, y), model.add(model.conv(CONV, x, 12, (1, 1)), y)]
        outputs.append(model.max_pool(x, (model.pick(1, 2, 3), 2), (2, model.pick(1, 2, 3))))
    assert "aot_dsp_add" in check(workspace, model, [*outputs, model.add(x, x)])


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
    assert "_packed" in check(workspace, model, outputs)


@pytest.mark.parametrize("name", [CONV, DEPTHWISE])
def test_every_shift_at_its_ties(workspace, name):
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
    assert "aot_dsp_" in check(workspace, model, outputs)


def every_kernel():
    model = Network(5)
    x = model.conv(CONV, model.image(1, 13, 11, 3), 8, (3, 3), activation=RELU)
    x = model.add(model.conv(CONV, x, 8, (1, 1), activation=NONE), x)
    x = model.add(model.conv(DEPTHWISE, x, 1, (9, 11), activation=RELU_N1_TO_1), x)
    x = model.max_pool(x, (2, 2), (2, 2))
    return model, [model.conv(CONV, x, 10, model.shape(x)[1:3], padding=VALID, activation=NONE)]


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m4", "-O0"),
        ("cortex-m4", "-Os -fno-omit-frame-pointer"),
        ("cortex-m7", "-O3 -flto"),
        ("cortex-m33", "-O2 -fno-omit-frame-pointer"),
    ],
)
def test_any_core_and_optimisation(workspace, target, flags):
    assert "naked" in check(workspace, *every_kernel(), flags, target)


@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
@pytest.mark.parametrize("flags", ["-O0", "-O3"])
def test_clang(workspace, flags):
    clang = "clang --target=arm-none-eabi --sysroot=/usr/lib/arm-none-eabi"
    assert "naked" in check(workspace, *every_kernel(), flags, OPWRIGHT_VERIFY_CC=clang)
