"""Empty tensors, sizes that only a run shows, and numbers at the end of their range."""

import numpy as np
import pytest
from graphs import normal
from models import assert_close, like_peer, loaded, model_of


def output_of(body, inputs, **options):
    """All sizes are open when the model is loaded."""
    return loaded(model_of(body, inputs, is_dynamic=True, **options)).run(inputs)["y"]


@pytest.mark.parametrize(
    ("name", "dtype", "wanted"),
    [
        ("ReduceMax", "float32", -np.inf),
        ("ReduceMin", "float32", np.inf),
        ("ReduceLogSumExp", "float32", -np.inf),
        ("ReduceMax", "int64", -(2**63)),
        ("ReduceMin", "uint8", 255),
        ("ReduceMax", "bool", False),
        ("ReduceMin", "bool", True),
    ],
)
def test_the_extreme_of_an_axis_that_turns_out_empty(name, dtype, wanted):
    y = output_of(f"y = {name} (x, axes)", {"x": np.zeros((2, 0), dtype)}, axes=[1])
    assert y.tolist() == [[wanted], [wanted]]


def test_an_empty_batch_stays_empty():
    x, ones = normal(0, 4, 6), np.ones(4, "f")
    norm = "y = GroupNormalization <num_groups = 2> (x, ones, ones)"
    assert output_of(norm, {"x": x}, ones=ones).shape == (0, 4, 6)
    image = output_of("y = Col2Im (x, size, block)", {"x": x}, size=[3, 4], block=[2, 2])
    assert image.shape == (0, 1, 3, 4)


@pytest.mark.parametrize("body", ["y = GatherND (x, i)", "y = ScatterND (x, i, u)"])
def test_coordinates_of_an_open_length(body):
    like_peer(body, {"x": normal(2, 3, 4), "i": np.array([[1, -1], [0, 1]])}, u=normal(2, 4))


@pytest.mark.parametrize(
    "bounds", [(2**60, 2**60 + 3, 1), (2**60 + 7, 2**60, -3), (0, 2**62 + 1, 2**61), (5, 5, 1)]
)
def test_a_range_of_large_integers_has_every_element(bounds):
    inputs = {name: np.array([bound]) for name, bound in zip("abc", bounds, strict=True)}
    assert output_of("y = Range (a, b, c)", inputs).tolist() == list(range(*bounds))


def test_einsum_broadcasts_along_a_summed_axis():
    inputs = {"a": normal(2, 1), "b": normal(3, 4)}
    model = loaded(model_of('y = Einsum <equation = "ij,jk"> (a, b)', inputs))
    assert_close(model.run(inputs).values(), [np.einsum("ij,jk", *inputs.values())])


def test_rms_norm_narrows_to_its_gain_only_afterwards():
    x = np.array([[3e5, -3e5]], "f")
    y = output_of("y = RMSNormalization (x, gain)", {"x": x}, gain=np.ones(2, "e"), opset=23)
    assert_close([y], [np.array([[1, -1]], "e")])


@pytest.mark.parametrize("start", [-9, -3, -2, -1, 9])
def test_a_backward_slice_starts_within_its_axis(start):
    lists = {"starts": [start], "ends": [-9], "axes": [-1], "steps": [-1]}
    like_peer("y = Slice (x, starts, ends, axes, steps)", {"x": normal(2, 3)}, **lists)
