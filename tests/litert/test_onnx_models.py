"""ONNX models as C modules, against ONNX Runtime."""

import numpy as np
import pytest
import torch
from litert_builder import call_module
from models import assert_close, model_of, parsed, peer_outputs
from torch import nn

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def convert(workspace, content, **options):
    workspace.write({"model.onnx": content})
    command = ["convert", "model.onnx", "--target", "portable", "--output", "module"]
    return workspace.opwright(*command, **options)


def check(workspace, content, *samples):
    wanted = [peer_outputs(content, inputs) for inputs in samples]
    convert(workspace, content)
    found = call_module(workspace, "module", [inputs.values() for inputs in samples], wanted[0])
    for ours, theirs in zip(found, wanted, strict=True):
        assert_close(ours, theirs, 2e-5)


def check_lines(workspace, text, inputs, **constants):
    """Each line is a node. Those whose names start with y give the outputs."""
    names = [line.split("=")[0].replace(",", " ") for line in text.splitlines()]
    outputs = " ".join(name for name in " ".join(names).split() if name.startswith("y"))
    check(workspace, model_of(text, inputs, outputs, **constants).SerializeToString(), inputs)


def test_convolutions_and_pools(workspace):
    check_lines(
        workspace,
        """a = Conv <pads = [1, 0, 2, 1], strides = [2, 1]> (x, w, b)
           y0 = Clip (a, low, high)
           y1 = Conv <group = 16, dilations = [2, 1], auto_pad = "VALID"> (x, each)
           y2 = Conv <group = 16, auto_pad = "SAME_LOWER", strides = [2, 2]> (x, twice)
           y3 = Conv <group = 2> (x, halves)
           c = Conv <pads = [1, 1, 1, 1]> (x, w)
           d = BatchNormalization (c, b, b, b, variance)
           e = Add (d, x)
           y4 = Relu (e)
           y5 = MaxPool <kernel_shape = [3, 2], strides = [2, 2], pads = [1, 0, 1, 1]> (y4)
           y6 = AveragePool <kernel_shape = [3, 3], strides = [2, 3], ceil_mode = 1> (x)
           y7 = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1> (x)
           y8 = GlobalAveragePool (y4)
           y9 = ConvTranspose <strides = [2, 2], pads = [1, 1, 0, 0]> (x, w, b)
           y10 = Conv <strides = [2], pads = [2, 0]> (signal, taps)
           y11 = MaxPool <kernel_shape = [2], strides = [2]> (y10)
           y12 = InstanceNormalization (x, b, b)""",
        {"x": normal(2, 16, 18, 17), "signal": normal(1, 3, 20)},
        w=normal(16, 16, 3, 3),
        b=normal(16),
        each=normal(16, 1, 3, 3),
        twice=normal(32, 1, 2, 3),
        halves=normal(6, 8, 1, 2),
        taps=normal(5, 3, 4),
        variance=np.abs(normal(16)),
        low=np.float32(-2),
        high=np.float32(3),
    )


def test_products_and_norms(workspace):
    check_lines(
        workspace,
        """a = Gemm <transB = 1, alpha = 0.5> (m, w, b)
           y0 = Sigmoid (a)
           y1 = MatMul (x, w)
           y2 = MatMul (x, m)
           y3 = MatMul (x, v)
           y4 = MatMul (v, stack)
           y5 = MatMul (w, stack)
           y6 = Einsum <equation = "bij,bkj->bik"> (x, x)
           y7 = Softmax <axis = 0> (x)
           y8 = LogSoftmax (x)
           y9 = LayerNormalization (x, b, b)
           y10 = LpNormalization <axis = 1> (x)
           y11 = ReduceMean <keepdims = 0> (x)
           y12 = ReduceLogSumExp (x, one)
           y13 = ArgMin <axis = 1> (x)
           y14 = CumSum <reverse = 1> (x, axis)""",
        {"x": normal(2, 3, 6), "m": normal(6, 6), "v": normal(6), "stack": normal(2, 6, 4)},
        w=normal(6, 6),
        b=normal(6),
        one=[1],
        axis=1,
    )


def test_functions(workspace):
    names = """Abs Neg Exp Sin Cos Tan Atan Sinh Cosh Asinh Tanh Erf Floor Ceil Round Sign Relu
        Reciprocal LeakyRelu Elu Selu Celu Gelu Mish Softplus Softsign HardSigmoid HardSwish"""
    lines = [f"y{name} = {name} (x)" for name in names.split()]
    names = "Add Sub Mul Div Max Min Mean PRelu Less GreaterOrEqual"
    lines += [f"y{name} = {name} (x, v)" for name in names.split()]
    lines += [f"y{name} = {name} (yExp)" for name in ("Sqrt", "Log")]
    lines += ["y0 = Pow (yExp, v)", "y1 = Where (yLess, x, v)", "y2 = Cast <to = 6> (x)"]
    check_lines(workspace, "\n".join(lines), {"x": normal(3, 7), "v": normal(7)})


def test_moves(workspace):
    modes = ["constant", "reflect", "edge", "wrap"]
    lines = [f'y{mode} = Pad <mode = "{mode}"> (x, pads)' for mode in modes]
    modes = ["nearest", "linear", "cubic"]
    lines += [f'y{mode} = Resize <mode = "{mode}"> (x, , scales)' for mode in modes]
    check_lines(
        workspace,
        "\n".join(lines)
        + """
           y0 = Pad (x, cuts)
           y1 = Slice (x, starts, ends, axes, steps)
           y2 = Concat <axis = -2> (x, x)
           y3, y4 = Split <axis = 1, num_outputs = 2> (x)
           y5 = Gather <axis = 2> (x, indices)
           y6 = GatherND (x, indices)
           y7 = Transpose (x)
           y8 = Tile (indices, axes)
           y9 = DepthToSpace <blocksize = 2, mode = "CRD"> (x)
           y10 = Flatten (x)
           y11 = Shape (x)
           y12 = Identity (x)
           y13 = GatherElements <axis = 1> (x, places)""",
        {"x": normal(2, 4, 5, 6), "indices": np.array([[1, -1], [-2, 3]])},
        pads=[0, 0, 1, 3, 0, 1, 2, 0],
        places=np.arange(180).reshape(2, 3, 5, 6) % 7 - 4,
        cuts=[0, 0, -1, 2, 0, 0, 1, -3],
        scales=np.float32([1, 1, 2, 1.5]),
        starts=[-1, 1],
        ends=[-99, 99],
        axes=[3, 2],
        steps=[-2, 3],
    )


def test_recurrent_layers(workspace):
    check_lines(
        workspace,
        """y0, y1, y2 = LSTM <hidden_size = 3, direction = "bidirectional"> (x, w4, r4, b4)
           y3, y4 = GRU <hidden_size = 3, linear_before_reset = 1> (x, w3, r3, , lengths, state)
           y5 = RNN <hidden_size = 3, direction = "reverse"> (x, w1, r1)""",
        {"x": normal(6, 2, 4), "lengths": np.int32([6, 4]), "state": normal(1, 2, 3)},
        w4=normal(2, 12, 4),
        r4=normal(2, 12, 3),
        b4=normal(2, 24),
        w3=normal(1, 9, 4),
        r3=normal(1, 9, 3),
        w1=normal(1, 3, 4),
        r1=normal(1, 3, 3),
    )


def test_branches_and_loops(workspace):
    model = parsed(
        """test (float[3] x, int64 turns, bool flag) => (float[3] y) {
             y = Loop (turns, , x) <body = step (int64 turn, bool on, float[3] a)
                 => (bool next, float[3] b) {
               next = Identity (on)
               b = If (flag) <then_branch = one () => (float[3] c) { c = MatMul (a, w) },
                              else_branch = other () => (float[3] d) { d = Add (a, x) }>
             }>
           }""",
        w=normal(3, 3),
    ).SerializeToString()
    samples = [
        {"x": normal(3), "turns": np.array(turns), "flag": np.array(flag)}
        for turns, flag in [(3, True), (0, True), (4, False)]
    ]
    check(workspace, model, *samples)


def mobile_classifier():
    layers = [nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.ReLU6()]
    layers += [nn.Conv2d(8, 8, 3, 1, 1, groups=8), nn.Hardswish(), nn.Conv2d(8, 12, 1), nn.SiLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(12, 5))


def transformer():
    layer = nn.TransformerEncoderLayer(16, 2, 24, activation="gelu", batch_first=True)
    return nn.Sequential(nn.Embedding(20, 16), layer)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "x"),
    [(mobile_classifier, normal(1, 3, 12, 12)), (transformer, np.array([[3, 19, 0, 7, 3]]))],
)
def test_pytorch_exports_with_an_open_batch(workspace, make, x):
    torch.manual_seed(0)
    path = workspace.path / "exported.onnx"
    options = {"input_names": ["x"], "dynamic_axes": {"x": [0]}, "dynamo": False}
    torch.onnx.export(make().eval(), (torch.from_numpy(x),), path, **options)
    check(workspace, path.read_bytes(), {"x": x})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "(float[1, length] x) => (float[1, length] y) { y = Relu (x) }",
            "x is float32[1, length]",
        ),
        ("(float[4] x) => (int64[1, n] y) { y = NonZero (x) }", "sizes must be fixed"),
        ("(float[2, 2] x) => (float y) { y = Det (x) }", "does not support:\n  Determinant"),
    ],
)
def test_what_cannot_be_converted_is_named(workspace, text, message):
    content = parsed(f"test {text}").SerializeToString()
    assert message in convert(workspace, content, status=4).stderr
    assert not (workspace.path / "module").exists()
