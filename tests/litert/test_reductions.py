"""Sums and extremes along axes, against TFLite Micro, and against NumPy where it lacks one."""

from functools import partial

import numpy as np
import pytest
from litert_cases import Cases

import opwright as ow


def add_reduction(cases, name, steps, result, function=None, most_rank=4):
    shape, keeps = cases.sizes(1, most_rank), cases.pick(True, False)
    axes = cases.random.integers(-len(shape), len(shape), cases.pick(1, 2, 3)).tolist()
    settings = {"axis": tuple({axis % len(shape) for axis in axes}), "keepdims": keeps}
    inputs = [cases.input(shape, *steps), cases.constant(axes)]
    reduced = np.zeros(shape).sum(**settings).shape
    cases.add(
        name, inputs, reduced, result, function and partial(function, **settings), keep_dims=keeps
    )


@pytest.mark.parametrize("dtype", ["int8", "int16", "float32"])
def test_sums_and_means(workspace, dtype):
    cases = Cases()
    for name in ["SUM", "MEAN"] * 25:
        steps = cases.steps(dtype)
        add_reduction(
            cases, name, steps, cases.pick(steps, cases.steps(dtype), cases.steps(dtype, 60))
        )
    cases.check(workspace)


def test_extremes(workspace):
    cases = Cases()
    for dtype in ["int8", "float32"] * 6:
        steps = cases.steps(dtype)
        add_reduction(cases, "REDUCE_MAX", steps, steps)
        add_reduction(cases, "REDUCE_MIN", steps, steps)
        add_reduction(cases, "REDUCE_ALL", ["bool"], ["bool"])
        for name in ("ARG_MAX", "ARG_MIN"):
            shape = cases.sizes()
            axis = int(cases.random.integers(-len(shape), len(shape)))
            inputs = [
                cases.given(cases.random.integers(4, size=shape), *steps),
                cases.constant(axis),
            ]
            cases.add(name, inputs, np.delete(shape, axis), ["int32"], output_type=2)
    cases.check(workspace)


def test_reductions_that_tflite_micro_lacks(workspace):
    cases = Cases()
    for name, dtype, function in [
        ("SUM", "int32", np.sum),
        ("SUM", "int64", np.sum),
        ("REDUCE_PROD", "int64", np.prod),
        ("REDUCE_PROD", "float32", np.prod),
        ("REDUCE_MAX", "int16", np.max),
        ("REDUCE_MIN", "int32", np.min),
        ("REDUCE_ANY", "bool", np.any),
    ] * 5:
        add_reduction(cases, name, [dtype], [dtype], function, most_rank=6)
    inputs = [cases.input([2, 3, 2, 3, 2, 3], "int32"), cases.constant([0, 2, 4])]
    cases.add("SUM", inputs, [3, 3, 3], ["int32"], partial(np.sum, axis=(0, 2, 4)))
    inputs = [cases.input([3, 7], "int16"), cases.constant(1)]
    cases.add("ARG_MAX", inputs, [3], ["int64"], partial(np.argmax, axis=1))
    inputs = [cases.input([3, 7], "int32"), cases.constant(0)]
    cases.add("CUMSUM", inputs, [3, 7], ["int32"], partial(np.cumsum, axis=0))
    cases.check(workspace)


def test_running_sums(workspace):
    cases = Cases()
    for dtype in ["int8", "float32"] * 3:
        for exclusive, reverse in np.ndindex(2, 2):
            shape = cases.sizes()
            axis = int(cases.random.integers(-len(shape), len(shape)))
            inputs = [cases.input(shape, *cases.steps(dtype)), cases.constant(axis)]
            result = cases.steps(dtype, 40)
            cases.add("CUMSUM", inputs, shape, result, exclusive=exclusive, reverse=reverse)
    cases.check(workspace)


@pytest.mark.parametrize(
    ("axis", "shape", "message"),
    [(2, [2], "has no axis 2"), (1, [3], r"must have \[2\]"), (None, [2], "must be a constant")],
)
def test_wrong_operands_are_named(axis, shape, message):
    cases = Cases()
    axes = cases.input([1], "int32") if axis is None else cases.constant([axis])
    cases.add("MEAN", [cases.input([2, 3], "float32"), axes], shape, ["float32"])
    with pytest.raises(ow.Error, match=message):
        ow.load(cases.build(cases.results))
