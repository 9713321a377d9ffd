"""Operators that move data, against NumPy, and against TFLite Micro where it decides the result."""

from functools import partial

import numpy as np
import pytest
from litert_builder import run_on_host
from litert_cases import Cases

import opwright as ow

TYPES = ["int8", "int16", "float32", "int64", "bool"]


def add_move(cases, name, shape, constants, function, dtype=None, **options):
    steps = cases.steps(dtype or cases.pick(*TYPES))
    inputs = [cases.input(shape, *steps), *map(cases.constant, constants)]
    cases.add(name, inputs, function(np.zeros(shape)).shape, steps, function, **options)


def test_rearrangements(workspace):
    cases = Cases()
    for _ in range(12):
        shape = cases.sizes(1, 5)
        axes = cases.random.permutation(len(shape)).tolist()
        add_move(cases, "TRANSPOSE", shape, [axes], partial(np.transpose, axes=axes))
        add_move(cases, "REVERSE_V2", shape, [axes[:2]], partial(np.flip, axis=axes[:2]))
        repeats = [cases.pick(1, 1, 2) for _ in shape]
        add_move(cases, "TILE", shape, [repeats], partial(np.tile, reps=repeats))
        narrow = [cases.pick(1, size) for size in shape[1:]]
        add_move(cases, "BROADCAST_TO", narrow, [shape], partial(np.broadcast_to, shape=shape))
    add_move(cases, "RESHAPE", [2, 6], [[-1, 3]], lambda x: x.reshape(-1, 3))
    add_move(cases, "SQUEEZE", [2, 1, 3], [], np.squeeze)
    add_move(cases, "EXPAND_DIMS", [2, 3], [1], lambda x: x[:, None])
    cases.check(workspace)


def test_shapes_and_fillings(workspace):
    cases = Cases()
    for dtype in TYPES:
        inputs = [cases.constant([2, 3]), cases.input([], dtype)]
        cases.add("FILL", inputs, [2, 3], [dtype], partial(np.full, (2, 3)))
        add_move(cases, "ZEROS_LIKE", [3, 2], [], np.zeros_like, dtype)
    cases.add("SHAPE", [cases.input([4, 1, 3], "int8")], [3], ["int32"], np.shape)
    inputs = [cases.given([5, 1], "int32"), cases.given([2, 1, 7], "int32")]
    cases.add("BROADCAST_ARGS", inputs, [3], ["int32"], lambda a, b: np.broadcast_shapes(a, b))
    cases.check(workspace)


def test_a_computed_shape_counts_as_a_constant():
    cases = Cases()
    x = cases.input([3, 5], "float32")
    shape = cases.op("SHAPE", [x], cases.tensor([2], "int32"))
    ends = cases.op("SUB", [shape, cases.constant(1)], cases.tensor([2], "int32"))
    inputs = [x, cases.constant([0, 0]), ends, cases.constant([1, 1])]
    cases.add("STRIDED_SLICE", inputs, [2, 4], ["float32"], lambda x: x[:-1, :-1])
    cases.check()


def test_joining_and_splitting(workspace):
    cases = Cases()
    for dtype in ["int8", "int16", "float32"] * 4:
        shape, steps = cases.sizes(1, 3), cases.steps(dtype)
        axis = int(cases.random.integers(-len(shape), len(shape)))
        sizes = cases.sizes()
        parts = [np.take(np.zeros(shape), [0] * size, axis).shape for size in sizes]
        whole = np.concatenate([np.zeros(each) for each in parts], axis).shape
        inputs = [cases.input(each, *steps) for each in parts]
        cases.add("CONCATENATION", inputs, whole, steps, axis=axis)
        inputs = [cases.input(whole, *steps), cases.constant(sizes), cases.constant(axis)]
        cases.add_parts("SPLIT_V", inputs, parts, steps, num_splits=len(sizes))
        count = len(sizes)
        whole = np.concatenate([np.zeros(shape)] * count, axis).shape
        inputs = [cases.constant(axis), cases.input(whole, *steps)]
        cases.add_parts("SPLIT", inputs, [shape] * count, steps, num_splits=count)
        stack = np.stack([np.zeros(shape)] * count, axis).shape
        inputs = [cases.input(shape, *steps) for _ in sizes]
        cases.add("PACK", inputs, stack, steps, values_count=count, axis=axis)
        x = cases.input(stack, *steps)
        cases.add_parts("UNPACK", [x], [shape] * count, steps, num=count, axis=axis)
    cases.check(workspace)


def strided_slice_of(index):
    """The operands and the masks that stand for a NumPy index."""

    def mask(holds):
        return sum(1 << place for place, each in enumerate(index) if holds(each))

    cuts = [
        each
        if isinstance(each, slice)
        else slice(each, 0)
        if isinstance(each, int)
        else slice(0, 0)
        for each in index
    ]
    bounds = [[cut.start or 0, cut.stop or 0, cut.step or 1] for cut in cuts]
    return np.transpose(bounds).tolist(), {
        "begin_mask": mask(lambda each: isinstance(each, slice) and each.start is None),
        "end_mask": mask(lambda each: isinstance(each, slice) and each.stop is None),
        "ellipsis_mask": mask(lambda each: each is ...),
        "new_axis_mask": mask(lambda each: each is None),
        "shrink_axis_mask": mask(lambda each: isinstance(each, int)),
    }


def test_slices(workspace):
    cases = Cases()
    for _ in range(60):
        shape = [size + 2 for size in cases.sizes(1, 4)]
        index = []
        for _ in range(cases.random.integers(1, len(shape) + 1)):
            step = cases.pick(1, 1, 2, 3, -1, -2)
            ends = [cases.pick(None, 0, 1, -99), cases.pick(None, 2, -1, 99)]
            index.append(cases.pick(*[slice(*ends[:: np.sign(step)], step)] * 3, 1, -1))
        for extra in (None, ...):
            if cases.pick(0, 0, 1):
                index.insert(cases.random.integers(len(index) + 1), extra)
        constants, masks = strided_slice_of(index)
        add_move(cases, "STRIDED_SLICE", shape, constants, lambda x, i=tuple(index): x[i], **masks)
    add_move(cases, "STRIDED_SLICE", [9], [[2], [3], [1]], lambda x: x[2:5], offset=True)
    add_move(cases, "SLICE", [4, 5, 6], [[1, 0, 2], [2, -1, -1]], lambda x: x[1:3, :, 2:])
    inputs = [cases.input([4, 5, 6], "int16"), cases.given([1, 3, 2], "int32")]
    inputs.append(cases.constant([2, 2, 3]))
    cases.add("SLICE", inputs, [2, 2, 3], ["int16"], lambda x, _: x[1:3, 3:, 2:5])
    cases.check(workspace)


def test_padding(workspace):
    cases = Cases()
    for dtype in ["int8", "int16", "float32", "int32"] * 4:
        shape, steps = cases.sizes(1, 5), cases.steps(dtype)
        pads = [[cases.pick(0, min(size - 1, 2)) for _ in "ab"] for size in shape]
        padded, zero = np.pad(np.zeros(shape), pads).shape, steps[2] if len(steps) > 1 else 0
        inputs = [cases.input(shape, *steps), cases.constant(pads)]
        cases.add(
            "PAD", inputs, padded, steps, partial(np.pad, pad_width=pads, constant_values=zero)
        )
        value = cases.pick(cases.constant, cases.given)(-7, *steps)
        cases.add(
            "PADV2",
            [*inputs, value],
            padded,
            steps,
            lambda x, *_, pads=pads: np.pad(x, pads, constant_values=-7),
        )
        for mode, name in enumerate(["reflect", "symmetric"]):
            function = partial(np.pad, pad_width=pads, mode=name)
            cases.add("MIRROR_PAD", inputs, padded, steps, function, mode=mode)
    cases.check(workspace)


def to_batches(x, blocks, pads, zero):
    x = np.pad(x, [(0, 0), *pads, (0, 0)], constant_values=zero)
    return np.concatenate(
        [
            x[(slice(None), *map(slice, offsets, [None] * len(blocks), blocks))]
            for offsets in np.ndindex(*blocks)
        ]
    )


def test_space_to_batches_and_back(workspace):
    cases = Cases()
    for dtype in ["int8", "int16", "float32"] * 4:
        blocks, steps = [cases.pick(1, 2, 3) for _ in range(cases.pick(1, 2))], cases.steps(dtype)
        shape = cases.sizes(len(blocks) + 2, len(blocks) + 2)
        pads = [[2, -(size + 2) % block] for size, block in zip(shape[1:], blocks, strict=False)]
        function = partial(to_batches, blocks=blocks, pads=pads, zero=(*steps, 0, 0)[2])
        x, constants = cases.input(shape, *steps), [cases.constant(blocks), cases.constant(pads)]
        batched = function(np.zeros(shape)).shape
        cases.add("SPACE_TO_BATCH_ND", [x, *constants], batched, steps, function)
        cases.add("BATCH_TO_SPACE_ND", [cases.results[-1], *constants], shape, steps)
        cases.functions.append((np.array, [x]))
    cases.check(workspace)


def test_depth_and_updates(workspace):
    cases = Cases()
    for dtype in ["int8", "float32"] * 4:
        (n, h, w, c), block, steps = cases.sizes(4), cases.pick(1, 2, 3), cases.steps(dtype)
        wide, deep = [n, h * block, w * block, c], [n, h, w, c * block**2]
        cases.add("SPACE_TO_DEPTH", [cases.input(wide, *steps)], deep, steps, block_size=block)
        cases.add("DEPTH_TO_SPACE", [cases.input(deep, *steps)], wide, steps, block_size=block)
        shape = cases.sizes()
        update = cases.input([cases.random.integers(size) + 1 for size in shape], *steps)
        starts = cases.given(cases.random.integers(-1, 5, len(shape)), cases.pick("int32", "int64"))
        whole = cases.operand(shape, *steps)
        cases.add("DYNAMIC_UPDATE_SLICE", [whole, update, starts], shape, steps)
    cases.check(workspace)


def test_gathers(workspace):
    cases = Cases()
    for dtype in ["int8", "float32"] * 10:
        shape, steps = cases.sizes(2, 4), cases.steps(dtype)
        axis = int(cases.random.integers(len(shape)))
        shared, own = int(cases.random.integers(axis + 1)), cases.sizes(0, 2)
        make = cases.pick(cases.given, cases.constant)
        indices = make(cases.random.integers(shape[axis], size=shape[:shared] + own), "int32")
        x, result = cases.input(shape, *steps), shape[:axis] + own + shape[axis + 1 :]
        cases.add("GATHER", [x, indices], result, steps, axis=axis, batch_dims=shared)
        indices = make(cases.random.integers(shape[: axis + 1], size=[*own, axis + 1]), "int32")
        cases.add("GATHER_ND", [x, indices], own + shape[axis + 1 :], steps)
    for table, result in [("float32",) * 2, ("int8",) * 2, ("int8", "float32")]:
        inputs = [cases.given([2, 0, 4, 2], "int32"), cases.operand([5, 3], table, 0.1)]
        cases.add("EMBEDDING_LOOKUP", inputs, [4, 3], [result, 0.1])
    cases.check(workspace)


@pytest.mark.parametrize("index", [-1, 5])
@pytest.mark.parametrize("name", ["GATHER", "SLICE"])
def test_an_index_out_of_range_fails_the_run(name, index):
    cases = Cases()
    cases.add(name, [cases.input([5], "float32"), cases.input([1], "int32")], [1], ["float32"])
    content, x = cases.build(cases.results), np.arange(5, dtype="float32")
    assert run_on_host(content, [[x, np.int32([4])]])[0][0] == 4
    with pytest.raises(ow.Error, match=f"(?i){name}"):
        run_on_host(content, [[x, np.int32([index])]])


def test_resizing(workspace):
    cases = Cases()
    kinds = [("BILINEAR", "int8"), ("BILINEAR", "float32")]
    kinds += [("NEAREST_NEIGHBOR", dtype) for dtype in ("int8", "int16", "float32")]
    for name, dtype in kinds * 4:
        for options in [{}, {"align_corners": True}, {"half_pixel_centers": True}]:
            (n, h, w, c), size = cases.sizes(4), cases.random.integers(1, 14, 2).tolist()
            steps = cases.steps(dtype)
            inputs = [cases.input([n, h, w + 4, c], *steps), cases.constant(size)]
            cases.add(f"RESIZE_{name}", inputs, [n, *size, c], steps, **options)
    cases.check(workspace)


@pytest.mark.parametrize(
    ("name", "constants", "shape", "message"),
    [
        ("TRANSPOSE", [[0, 0]], [2, 3], "no order"),
        ("RESHAPE", [[7]], [7], r"its output float32\[7\]"),
        ("SLICE", [[1, 0], [2, 3]], [2, 3], "too few"),
        ("STRIDED_SLICE", [[0, 0], [2, 3], [1, 0]], [2, 3], "stride is zero"),
        ("PAD", [[[0, 0], [1, 1]]], [2, 4], r"must have \[2, 5\]"),
        ("PAD", [[[0, 0], [-1, 1]]], [2, 3], "amounts -1"),
        ("MIRROR_PAD", [[[2, 0], [0, 0]]], [4, 3], "too few"),
        ("GATHER", [[2]], [1, 3], "index 2 is out of range"),
        ("CONCATENATION", [], [2, 4], r"must have \[2, 4\]"),
    ],
)
def test_wrong_operands_are_named(name, constants, shape, message):
    cases = Cases()
    inputs = [cases.input([2, 3], "float32"), *map(cases.constant, constants)]
    cases.add(name, inputs, shape, ["float32"])
    with pytest.raises(ow.Error, match=message):
        ow.load(cases.build(cases.results))


def test_int16_parts_are_joined_whatever_their_scales():
    cases = Cases()
    inputs = [cases.input([2, 3], "int16", scale) for scale in (0.001, 0.00101)]
    cases.add("CONCATENATION", inputs, [2, 6], ["int16", 0.00101], axis=1)
    cases.check()
