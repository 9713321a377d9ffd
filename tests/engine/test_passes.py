"""The passes, and whole models. The environment has every plan verified."""

import operator
import random

import numpy as np
import onnx
import pytest
from graphs import graph_of, normal, ops_in, run, session_of

import opwright as ow
from opwright import ops

X = normal(8, 16)


def test_constants_fold_duplicates_merge_and_dead_code_goes():
    def model(x):
        ops.exp(ops.softmax(x))
        weights = ops.transpose(x.builder.constant(X)) * 2
        return ops.softmax(x @ weights) * ops.softmax(x @ weights)

    assert ops_in(session_of(graph_of(model, X)), X) == ["Linear", "Softmax", "Mul"]


def test_elementwise_tree_is_one_node_without_an_arena():
    def model(x, row):
        shared = x * 2 + row
        return ops.where(shared > 0, shared * ops.sigmoid(shared), -x)

    session = session_of(graph_of(model, X, X[0]))
    assert ops_in(session, X, X[0]) == ["FusedElementwise"]
    assert session.profile(0, [X, X[0]]).arena_bytes == 0
    shared = X * 2 + X[0]
    expected = np.where(shared > 0, shared / (1 + np.exp(-shared)), -X)
    np.testing.assert_allclose(session.run_graph(0, [X, X[0]])[0], expected, 1e-5)


def test_large_fused_node_has_a_ragged_end_and_broadcasts():
    x, column = normal(1001, 333), normal(1001, 1, dtype="float64")
    (result,) = run(graph_of(lambda x, column: ops.relu(x * 2) + column, x, column), x, column)
    np.testing.assert_array_equal(result, np.maximum(x * 2, 0) + column)


@pytest.mark.parametrize("seed", range(40))
def test_random_chain_of_exact_operators_equals_numpy(seed):
    def chain(library, x, y, row):
        draw, values = random.Random(seed), [x, y, row, 1.5]
        steps = [
            operator.add,
            operator.sub,
            operator.mul,
            operator.truediv,
            library.maximum,
            library.minimum,
            lambda a, b: abs(a - b),
        ]
        value = x
        for _ in range(draw.randint(2, 40)):
            value = draw.choice(steps)(*draw.sample([value, draw.choice([value, *values])], 2))
            values += [value] * (draw.random() < 0.2)
        return value

    arrays = normal(33, 77), normal(33, 77, seed=1), normal(77)
    with np.errstate(all="ignore"):
        expected = chain(np, *arrays)
    (result,) = run(graph_of(lambda *x: chain(ops, *x), *arrays), *arrays)
    # The sign of a zero that two operands tie at is open, and a division makes it an infinity's.
    np.testing.assert_array_equal(
        *(np.where(np.isfinite(x), x, np.nan) for x in (result, expected))
    )


def test_arena_is_reused_and_elementwise_nodes_work_in_place():
    def model(x):
        for _ in range(20):
            x = ops.softmax(ops.reshape(ops.tanh(x), [8, 16]))
        return x

    assert session_of(graph_of(model, X)).profile(0, [X]).arena_bytes == 2 * X.nbytes
    short = graph_of(lambda x: ops.softmax(ops.tanh(ops.softmax(x))), X)
    assert session_of(short).profile(0, [X]).arena_bytes == X.nbytes


def test_outputs_have_memory_of_their_own():
    def model(x):
        y = ops.exp(x)
        return x, y, y, ops.reshape(y, [-1]), x.builder.constant(X)

    results = run(graph_of(model, X), X)
    assert len({each.ctypes.data for each in [X, *results]}) == 6
    for result, expected in zip(results, [X, *3 * [np.exp(X)], X], strict=True):
        np.testing.assert_allclose(result.ravel(), expected.ravel(), 1e-6)


def test_independent_branches_get_streams_of_their_own(workspace):
    script = """import numpy as np, opwright as ow
b = ow.GraphBuilder(); x = b.input("x", "float32", [256, 256])
w = [np.eye(256, dtype="f") * n for n in (1, 2, 3)]
graph = b.build([(x @ w[0]) @ w[1] + (x @ w[2]) @ w[2]])
for threads in (1, 2):
    session = ow.Session(threads); session.add_graph(0, graph)
    print(len({node["stream"] for node in session.profile(0, w[:1]).nodes}))
    assert np.array_equal(session.run_graph(0, w[:1])[0], 11 * w[0])"""
    assert workspace.python(script, OPWRIGHT_THREADS="3").stdout.split() == ["1", "2"]


def test_pattern_pass_matches_either_order_and_may_decline():
    def model(x):
        return (
            ops.sigmoid(x) * x,
            x * ops.sigmoid(x + 1),
            ops.cast(x, "float16") * ops.sigmoid(ops.cast(x, "float16")),
        )

    session = ow.Session()
    pattern = graph_of(lambda x: x * ops.sigmoid(x), normal(1))
    session.add_pass("silu", pattern, lambda x: ops.silu(x) if x.dtype == "float32" else None)
    session.add_graph(0, graph_of(model, X))
    text = str(session.compiled_graph(0))
    assert (text.count("Silu("), text.count("Sigmoid(")) == (1, 2)
    np.testing.assert_allclose(session.run_graph(0, [X])[0], X / (1 + np.exp(-X)), 1e-5)


def test_pattern_with_a_shape_and_a_rounded_number_matches_other_types():
    def model(x, y):
        return ops.expand(x * 0.1, ops.shape(y))

    session = ow.Session()
    session.add_pass("mine", graph_of(model, normal(1), normal(1)), lambda x, y: x / 10 + y * 0)
    wide = normal(4, dtype="float64")
    session.add_graph(0, graph_of(model, wide, wide, is_dynamic=True))
    session.add_graph(1, graph_of(lambda x: ops.expand(x * 0.1, [1]), normal(1)))
    assert ["Expand(" in str(session.compiled_graph(each)) for each in (0, 1)] == [False, True]


def test_pattern_matches_constants_and_attributes_by_value():
    session = ow.Session()
    session.add_pass(
        "once", graph_of(lambda x: ops.softmax(x * 3, 0), X), lambda x: ops.softmax(x, 0)
    )
    model = graph_of(
        lambda x: [ops.softmax(x * n, axis) for n, axis in ((3, 0), (2, 0), (3, 1))], X
    )
    session.add_graph(0, model)
    assert str(session.compiled_graph(0)).count("Softmax(%x0,") == 1


@pytest.mark.parametrize(
    ("replacement", "cause"),
    [
        (lambda x: 1 / 0, "ZeroDivisionError"),
        (ops.transpose, r"gives float32\[16, 8\]"),
        (lambda x: 3, "a Value or None"),
    ],
)
def test_bad_replacement_names_the_pass_and_the_node(replacement, cause):
    session = ow.Session()
    session.add_pass("mine", graph_of(ops.exp, X), replacement)
    with pytest.raises(ow.InvalidArgumentError, match=f"the pass mine, at node Exp_0.*{cause}"):
        session.add_graph(0, graph_of(ops.exp, X))
    session.add_graph(0, graph_of(ops.sin, X))


def test_each_stage_is_dumped_as_onnx(tmp_path, monkeypatch):
    monkeypatch.setenv("DUMP_GE_GRAPH", "2")
    monkeypatch.setenv("DUMP_GRAPH_PATH", str(tmp_path / "new"))
    b = ow.GraphBuilder('../a "net"\n')
    x = b.input('é"\\', "float32", [-1, 16])
    session_of(b.build([ops.reduce_sum(ops.layer_norm(ops.relu(x * 2)) @ X.T, [0], True)]))
    paths = sorted((tmp_path / "new").glob("ge_onnx_*.pbtxt"))
    first, *_, last = (onnx.load(path, "textproto") for path in paths)
    assert len(paths) == 14
    assert [node.op_type for node in first.graph.node][:2] == ["Mul", "Relu"]
    assert [node.op_type for node in last.graph.node[0].attribute[0].g.node] == ["Mul", "Relu"]
    assert last.graph.input[0].name == 'é"\\'
    onnx.checker.check_model(last)


def test_deep_graph_needs_no_deep_stack(workspace):
    script = """import threading, numpy as np, opwright as ow
def main():
    b = ow.GraphBuilder(); x = b.input("x", "int32", [1])
    for _ in range(15000): x = ow.ops.cumsum(x + 1)
    session = ow.Session(); session.add_graph(0, b.build([x]))
    print(session.run_graph(0, [np.int32([5])])[0].numpy())
threading.stack_size(256 * 1024); threading.Thread(target=main).start()"""
    assert workspace.python(script).stdout == "[15005]\n"


def random_model(draw, *inputs):
    """Its values stay near 1, so that errors do too."""
    steps = [
        lambda a, b: ops.tanh(a + b),
        lambda a, b: a * ops.sigmoid(b),
        lambda a, b: ops.maximum(a, 0.5 - b),
        lambda a, b: ops.where(inputs[0] > draw.random(), a, b),
        lambda a, b: a - ops.reduce_mean(b, draw.choice([0, 1]), True),
        lambda a, b: ops.softmax(a) @ b,
        lambda a, b: ops.rms_norm(a, epsilon=1),
        lambda a, b: ops.transpose(a),
        lambda a, b: ops.reshape(ops.reshape(a, [-1]), ops.shape(b)),
        lambda a, b: ops.cast(ops.cast(a, "float64") / 2, "float32"),
        lambda a, b: ops.slice(ops.concat([a, b]), [3], ops.gather(ops.shape(a), [0]) + 3),
        lambda a, b: ops.sin(a.builder.constant([draw.random()])) * a,
        lambda a, b: (
            a * ops.reduce_mean(ops.cast(ops.nonzero(inputs[1] > 1) % 2 + 1, "float32")) / 2
        ),
    ]
    values = list(inputs)
    for _ in range(draw.randint(1, 40)):
        values.append(draw.choice(steps)(draw.choice(values[-6:]), draw.choice(values)))
        if draw.random() < 0.1 and len(values) > 3:
            values[-1].builder.order(draw.choice(values[2:-1]), values[-1])
    return [values[-1], *draw.choices(values, k=3)]


@pytest.mark.parametrize("seed", range(120))
def test_random_graph_equals_its_reference(seed):
    draw = random.Random(seed)
    size = 150 if seed % 8 == 0 else draw.randint(5, 40)
    arrays = [normal(size, size, seed=seed + i) for i in range(2)]
    graph = graph_of(lambda *x: random_model(draw, *x), *arrays, is_dynamic=seed % 3 == 0)
    session, stream = session_of(graph), ow.Stream()
    expected = graph.evaluate(arrays)
    for results in (
        session.run_graph(0, arrays),
        session.run_graph_with_stream_async(0, stream, arrays),
    ):
        np.testing.assert_allclose(results, expected, 2e-4, 2e-4)


def test_mixture_of_experts_sends_each_token_to_its_two_best():
    router, experts = normal(16, 4), normal(4, 16, 16)

    def model(x):
        scores, chosen = ops.top_k(x @ router, 2)
        gates, total = ops.reshape(ops.softmax(scores), [-1, 1]), x
        for index, weights in enumerate(experts):
            places = ops.gather(ops.nonzero(ops.reshape(chosen, [-1]) == index), 0)
            update = ops.relu(ops.gather(x, places // 2) @ weights) * ops.gather(gates, places)
            total = ops.scatter(total, places // 2, update, add=True)
        return total

    session = session_of(graph_of(model, X, is_dynamic=True))
    for tokens in (1, 9, 50):
        x = normal(tokens, 16)
        scores = x @ router
        gates = np.exp(scores) * (scores >= np.sort(scores)[:, 2:3])
        mixed = np.einsum(
            "te,etd->td", gates / gates.sum(1, keepdims=True), np.maximum(x @ experts, 0)
        )
        np.testing.assert_allclose(session.run_graph(0, [x])[0], x + mixed, atol=1e-4)
