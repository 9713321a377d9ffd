"""What the passes make of the forms that exporters write."""

import numpy as np
import pytest
from graphs import normal
from models import assert_close, compiled_operators, like_peer, loaded, model_of

X = {"x": normal(2, 5, 48) * 3}
NUMBERS = {
    name: np.float32(value)
    for name, value in {
        "one": 1, "two": 2, "three": 3, "half": 0.5, "root2": 2**0.5, "epsilon": 1e-5,
        "cubic": 0.044715, "slope": (2 / np.pi) ** 0.5, "zero": 0, "six": 6,
    }.items()
}  # fmt: skip
VECTORS = {"gain": normal(48), "bias": normal(48, seed=1), "last": np.array([-1])}
ERF = "s = Div (x, root2) e = Erf (s) g = Add (e, one)"
ROOT_MEAN_SQUARE = "q = Pow (d, two) v = ReduceMean (q, last) w = Add (v, epsilon) r = Sqrt (w)"


@pytest.mark.parametrize(
    ("fused", "body"),
    [
        ("Gelu", f"{ERF} p = Mul (x, g) y = Mul (p, half)"),
        ("Gelu", f"{ERF} p = Mul (half, x) y = Mul (g, p)"),
        ("Gelu", f"{ERF} p = Mul (g, half) y = Mul (x, p)"),
        (
            "GeluByTanh",
            """c = Pow (x, three) d = Mul (c, cubic) s = Add (x, d) a = Mul (s, slope) t = Tanh (a)
               g = Add (t, one) h = Mul (x, half) y = Mul (h, g)""",
        ),
        ("Silu", "s = Sigmoid (x) y = Mul (s, x)"),
        ("HardSwish", "s = HardSigmoid <alpha = 0.16666667> (x) y = Mul (x, s)"),
        (
            "LayerNorm",
            f"""m = ReduceMean (x, last) d = Sub (x, m) {ROOT_MEAN_SQUARE}
                n = Div (d, r) g = Mul (n, gain) y = Add (bias, g)""",
        ),
        (
            "RmsNorm",
            f"""d = Identity (x) {ROOT_MEAN_SQUARE}
                i = Reciprocal (r) n = Mul (d, i) y = Mul (gain, n)""",
        ),
    ],
)
def test_spelt_out_functions_become_one_node(fused, body):
    assert compiled_operators(like_peer(body, X, **NUMBERS, **VECTORS)) == [fused]


@pytest.mark.parametrize(
    "body",
    [
        "s = Div (x, two) e = Erf (s) g = Add (e, one) p = Mul (x, g) y = Mul (p, half)",
        f"{ERF} p = Mul (x, g) y = Mul (p, three)",
        f"m = ReduceMax (x, last) d = Sub (x, m) {ROOT_MEAN_SQUARE} n = Div (x, r) y = Mul (n, d)",
        "n = LayerNormalization (x, gain, bias) y = Mul (n, gain)",
        "p = MatMul (x, w48) r = Relu (p) y = Add (r, bias)",
        "p = MatMul (x, w48) c = Min (p, zero) y = Max (c, one)",
        "p = MatMul (x, w48) r = Relu (p) y = Add (r, p)",
        "p = MatMul (x, w48) y = Add (p, p)",
        "n = Neg (x) p = MatMul (n, w48) s = Add (p, n) y = Abs (s)",
        "n = Neg (x) p = MatMul (x, w48) s = Add (p, n) y = Mul (s, n)",
    ],
)
def test_near_misses_keep_their_meaning(body):
    like_peer(body, X, **NUMBERS, **VECTORS, w48=normal(48, 48))


def test_a_size_is_computed_once_and_only_equal_sizes_are_merged():
    body = """s1 = Shape <end = 2> (x) p = MatMul (x, w) s2 = Shape <end = 2> (p) r = Relu (p)
              b = Add (r, other) s3 = Shape <end = 2> (b) t = Transpose <perm = [1, 0, 2]> (r)
              s4 = Shape <end = 2> (t) y = Concat <axis = 0> (s1, s2, s3, s4)"""
    inputs = {"x": normal(1, 5, 48), "other": normal(3, 1, 1)}
    model = loaded(model_of(body, inputs, is_dynamic=True, w=normal(48, 7)))
    assert model.run(inputs)["y"].tolist() == [1, 5, 1, 5, 3, 5, 5, 1]
    assert compiled_operators(model).count("Shape") == 3
    assert "Relu" not in compiled_operators(model)


def test_convolutions_of_signals_keep_their_channels_last():
    model = like_peer(
        """c = Conv <pads = [1, 1]> (x, w) g = Mul (c, gains) r = Relu (g)
           d = Conv <pads = [2, 0]> (r, w) s = Add (d, r) y = Transpose <perm = [0, 2, 1]> (s)""",
        X,
        w=normal(5, 5, 3),
        gains=normal(5, 1),
    )
    assert compiled_operators(model).count("Transpose") == 1


def test_no_transpose_is_left_between_convolutions():
    statistics = {name: np.abs(normal(16, seed=i)) + 0.5 for i, name in enumerate("gbmv")}
    inputs = {"x": normal(2, 3, 20, 20)}
    model = like_peer(
        """padded = Pad (x, pads) c1 = Conv <strides = [2, 2]> (padded, w1)
           n = BatchNormalization (c1, g, b, m, v) a = Clip (n, zero, six)
           c2 = Conv <group = 16, pads = [1, 1, 1, 1]> (a, w2)
           mean = GlobalAveragePool (c2) c3 = Conv (mean, w3) gate = Sigmoid (c3)
           scaled = Mul (c2, gate)
           leaky = PRelu (scaled, slopes) left, right = Split <axis = 1, num_outputs = 2> (leaky)
           pooled = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (left)
           large = Resize <mode = "linear"> (pooled, , scales)
           both = Concat <axis = 1> (right, large)
           mirrored = Pad <mode = "reflect"> (both, pads) c4 = Conv (mirrored, w3) y = Relu (c4)""",
        inputs,
        pads=np.array([0, 0, 1, 0, 0, 0, 0, 1]),
        scales=np.array([1, 1, 2, 2], np.float32),
        slopes=normal(16, 1, 1),
        w1=normal(16, 3, 3, 3),
        w2=normal(16, 1, 3, 3),
        w3=normal(16, 16, 1, 1) / 4,
        **statistics,
        **NUMBERS,
    )
    names = compiled_operators(model)
    assert names[:3] == ["Transpose", "ConvNhwc", "ConvNhwc"]
    assert names[-2:] == ["ConvNhwc", "Transpose"]
    assert names.count("Transpose") == 2
    # The fused operators' own references agree.
    plain = model.compiled_graph().evaluate([inputs["x"]])
    assert_close([each.numpy() for each in plain], model.run(inputs).values())
