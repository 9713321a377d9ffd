"""The parts of the format: opsets, external data, open sizes, subgraphs and functions."""

import threading
from pathlib import Path

import numpy as np
import onnx
import pytest
from graphs import normal
from models import assert_close, like_peer, loaded, model_of, parsed, peer_outputs

import opwright as ow

X = normal(2, 3, 4)
LINEAR = "net (float[batch, 96] x) => (float[batch, 80] y) { p = MatMul (x, w) y = Relu (p) }"
WEIGHTS = normal(96, 80)


@pytest.mark.parametrize(
    ("opset", "body"),
    [
        (7, "y = Slice <starts = [1], ends = [9], axes = [2]> (x)"),
        (7, "y = Pad <pads = [0, 1, 0, 0, 0, 2], value = 1.5> (x)"),
        (
            7,
            """u = Unsqueeze <axes = [0]> (x)
               y = Upsample <scales = [1.0, 1.0, 2.0, 1.5], mode = "linear"> (u)""",
        ),
        (7, "y = Clip <min = -0.5> (x)"),
        (9, "y, i = TopK <k = 2> (x)"),
        (11, "y = Softmax (x)"),
        (11, "y = LogSoftmax <axis = 0> (x)"),
        (12, "a, y = Split <axis = 2, split = [1, 3]> (x)"),
        (12, "y = ReduceSum <axes = [0, 2], keepdims = 0> (x)"),
        (13, 'y = Einsum <equation = "bij,bkj,bkl->li"> (x, x, x)'),
        (13, 'y = Einsum <equation = "...j,...j"> (x, x)'),
    ],
)
def test_opsets(opset, body):
    like_peer(body, {"x": X}, opset=opset)


def test_open_sizes_keep_their_names_and_only_plan_again():
    model = loaded(parsed(LINEAR, w=WEIGHTS))
    assert model.inputs == [ow.ModelPort("x", "float32", (-1, 96), ("batch", ""))]
    assert model.outputs == [ow.ModelPort("y", "float32", (-1, 80), ("batch", ""))]
    for rows in (0, 1, 7):
        x = normal(rows, 96)
        assert_close([model.run({"x": x})["y"]], [np.maximum(x @ WEIGHTS, 0)])
    assert loaded(parsed(LINEAR, w=WEIGHTS), shapes={"x": [5, 96]}).outputs[0].shape == (5, 80)


def test_shapes_that_the_graph_computes_need_no_round_trip():
    body = """s = Shape (x) first = Gather (s, zero) target = Concat <axis = 0> (first, rest)
              r = Reshape (x, target) y = Tile (r, target)"""
    like_peer(body, {"x": X}, zero=[0], rest=[2, 6])
    model = loaded(model_of(body, {"x": X}, is_dynamic=True, zero=[0], rest=[2, 6]))
    assert model.profile([X]).round_trips == 0


def test_a_model_whose_structure_depends_on_inputs_is_compiled_for_each(tmp_path):
    model = loaded(
        model_of("y = ReduceSum <keepdims = 0> (x, axes)", {"x": X, "axes": np.array([0])})
    )
    for axis in (0, 1, 2, 0):
        assert_close([model.run([X, np.array([axis])])["y"]], [X.sum(axis)])
    with pytest.raises(ow.UnsupportedError, match="ReduceSum 'y' depends on the values of axes"):
        model.save(tmp_path / "model.owm")


def test_external_data_is_mapped(tmp_path):
    path = tmp_path / "my model.onnx"
    table = normal(1000, 96)
    proto = model_of("y = Gather (table, i)", {"i": np.array([0])}, table=table)
    (tmp_path / "data").mkdir()
    onnx.save(proto, path, save_as_external_data=True, location="data/weights.bin")
    model = ow.load(path)
    assert str(tmp_path / "data/weights.bin") in Path("/proc/self/maps").read_text()
    (tmp_path / "data/weights.bin").unlink()
    np.testing.assert_array_equal(model.run([np.array([-1])])["y"], table[-1:])


def test_a_hubs_cache_of_links_works(tmp_path):
    store, snapshot = tmp_path / "blobs", tmp_path / "snapshot"
    store.mkdir(), snapshot.mkdir()
    onnx.save(parsed(LINEAR, w=WEIGHTS), store / "m.onnx", save_as_external_data=True, location="w")
    for name in ("m.onnx", "w"):
        (snapshot / name).symlink_to(store / name)
    assert ow.load(snapshot / "m.onnx").run([normal(1, 96)])["y"].any()


def test_functions_are_expanded_with_their_attributes():
    functions = """
        <domain: "local", opset_import: ["" : 21]>
        Leak <slope: float = 0.25> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }
        <domain: "local", opset_import: ["" : 21, "local" : 1]>
        Twice <first> (a) => (b) {
            t = local.Leak <slope: float = @first> (a) b = local.Leak (t) }"""
    model = loaded(model_of("y = local.Twice <first = 0.5> (x)", {"x": X}, functions=functions))
    np.testing.assert_array_equal(model.run([X])["y"], np.where(X < 0, X / 8, X))


@pytest.mark.parametrize("sign", [1, -1])
def test_branches_and_loops_see_the_values_around_them(sign):
    body = """
        total = ReduceSum <keepdims = 0> (x) is_positive = Greater (total, zero)
        y, seen = Loop (turns, , x) <body = turn (int64 i, bool go, float[a, 3, 4] old)
                                          => (bool more, float[b, 3, 4] new, float[] each) {
            more = Identity (go)
            added = If (is_positive) <
                then_branch = yes () => (float[] doubled) { doubled = Add (x, x) },
                else_branch = no () => (float[] scaled) { scaled = Mul (old, total) }>
            new = Concat <axis = 0> (old, added)
            each = ReduceMax <keepdims = 0> (new)
        }>"""
    inputs = {"x": sign * np.abs(X) / 8, "turns": np.array(3)}
    like_peer(body, inputs, outputs="y seen", zero=np.float32(0))


def test_a_loop_that_ends_by_its_condition():
    body = """y = Loop (, yes, x) <
              body = turn (int64 i, bool go, float old) => (bool more, float new) {
                  new = Add (old, old) more = Less (new, limit) }>"""
    model = loaded(model_of(body, {"x": np.array(3, "f")}, yes=True, limit=np.float32(100)))
    assert model.run([np.float32(3)])["y"] == 192


def test_sequences_inside_a_graph():
    like_peer(
        """parts = SplitToSequence <axis = 1, keepdims = 0> (x) last = SequenceAt (parts, back)
           fewer = SequenceErase (parts, front) more = SequenceInsert (fewer, last, front)
           y = ConcatFromSequence <axis = -1, new_axis = 1> (more)""",
        {"x": X},
        front=0,
        back=-1,
    )


def test_unsorted_nodes_and_outputs_that_are_inputs_or_constants():
    model = loaded(model_of("y = Neg (t) t = Abs (x)", {"x": X}, "y x c", c=np.arange(3)))
    assert_close(model.run([X]).values(), [-np.abs(X), X, np.arange(3)], 0)


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("name", "gates"),
    [("RNN <", 1), ("GRU <", 3), ("GRU <linear_before_reset = 1,", 3), ("LSTM <clip = 1.5,", 4)],
)
def test_recurrences_with_lengths(name, gates, direction):
    count = 1 + (direction == "bidirectional")
    like_peer(
        f'y, h = {name} hidden_size = 20, direction = "{direction}"> (x, w, r, b, lengths, first)',
        {
            "x": normal(6, 3, 9),
            "lengths": np.array([6, 2, 4], "int32"),
            "first": normal(count, 3, 20),
        },
        outputs="y h",
        w=normal(count, gates * 20, 9) / 3,
        r=normal(count, gates * 20, 20) / 5,
        b=normal(count, gates * 40) / 3,
    )


def test_integer_products_are_exact():
    random = np.random.default_rng(0)
    x, w = (
        random.integers(200, 256, (3, 1500), "uint8"),
        random.integers(-128, -90, (1500, 5), "int8"),
    )
    model = loaded(model_of("y = MatMulInteger (x, w, zero)", {"x": x}, w=w, zero=np.uint8(3)))
    np.testing.assert_array_equal(model.run([x])["y"], (x.astype(int) - 3) @ w.astype(int))


def test_a_caller_owns_outputs():
    model, x = loaded(parsed(LINEAR, w=WEIGHTS)), normal(4, 96)
    mine = np.full((4, 80), np.nan, np.float32)
    assert model.run({"x": x}, out={"y": mine})["y"] is mine
    assert_close([mine], [np.maximum(x @ WEIGHTS, 0)])
    for wrong, cause in [
        ({"y": mine[:3]}, r"y is float32\[4, 80\], but the array for it is float32\[3, 80\]"),
        ({"y": np.zeros((80, 4), "f").T}, "must be dense"),
        ({"y": x.reshape(-1)[:320].reshape(4, 80)}, "overlaps an input"),
        ({"z": mine}, "there is no output z"),
    ]:
        with pytest.raises(ow.InvalidArgumentError, match=cause):
            model.run({"x": x}, out=wrong)


def test_threads_share_one_model():
    proto = parsed(LINEAR, w=WEIGHTS)
    model, results = loaded(proto), {}

    def serve(rows):
        results[rows] = [model.run([normal(rows, 96)])["y"] for _ in range(50)]

    threads = [threading.Thread(target=serve, args=(rows,)) for rows in (1, 30, 200, 500)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == len(threads)
    for rows, outputs in results.items():
        assert_close(outputs, peer_outputs(proto, {"x": normal(rows, 96)}) * 50)
