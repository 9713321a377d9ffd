"""Seeded models of int8 layers, and their check on a target against the tflite-micro package."""

import numpy as np
from litert_builder import STRICT_C, Builder, random_samples, run_reference
from small_modules import report_of, verify

NONE, RELU, RELU_N1_TO_1, RELU6 = range(4)
SAME, VALID = range(2)
CONV, DEPTHWISE = "CONV_2D", "DEPTHWISE_CONV_2D"
MAX_POOL, AVERAGE_POOL = "MAX_POOL_2D", "AVERAGE_POOL_2D"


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

    def pool(self, x, size, stride, name=MAX_POOL, padding=None):
        batches, *_, channels = self.shape(x)
        padding = self.pick(SAME, VALID) if padding is None else padding
        plane, options = self.slide(x, size, stride, (1, 1), padding)
        output = self.tensor([batches, *plane, channels], "int8", *self.quantisation(x))
        options |= {"filter_height": size[0], "filter_width": size[1]}
        options["fused_activation_function"] = self.pick(NONE, RELU6)
        return self.op(name, [x], output, **options)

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


def check(workspace, target, model, outputs, *arguments, flags="", **variables):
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
    verify(workspace, content, values, *arguments, target=target, **variables)
    assert report_of(workspace)["verification"]["passed"]
    return (workspace.path / "module/src/aot_kernels.h").read_text()
