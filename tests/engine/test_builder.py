import inspect
import operator

import numpy as np
import pytest
from graphs import graph_of, normal, run, session_of

import opwright as ow
from opwright import ops

OVERLOADS = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lt",
    "le",
    "gt",
    "ge",
    "eq",
    "ne",
]


@pytest.mark.parametrize("name", OVERLOADS)
def test_overloads_take_numbers_and_arrays_on_either_side(name):
    apply = getattr(operator, name)
    x, row = np.float32([[1, 2, 3], [4, 2, 0.5]]), np.float32([2, 1, 3])

    def both_ways(x):
        return [
            apply(*pair) for other in (x, 2, 0.5, row, row[0]) for pair in ((x, other), (other, x))
        ]

    for result, expected in zip(run(graph_of(both_ways, x), x), both_ways(x), strict=True):
        assert result.dtype == expected.dtype
        np.testing.assert_allclose(result, expected, 1e-6)


def test_matmul_overload_is_reflected():
    x, w = normal(3, 3), normal(3, 3, seed=1)
    results = run(graph_of(lambda x: [x @ w, w @ -x], x), x)
    np.testing.assert_allclose(results, [x @ w, w @ -x], atol=1e-5)


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [
        ("float16", "float32", "float32"),
        ("float16", "bfloat16", "float32"),
        ("int64", "float16", "float16"),
        ("bool", "int8", "int8"),
        ("uint8", "int8", "int16"),
        ("uint32", "int16", "int64"),
        ("uint8", "int32", "int32"),
        ("uint8", "uint64", "uint64"),
        ("int8", 3, "int8"),
        ("float16", 0.1, "float16"),
        ("int32", 0.5, "float32"),
        ("bool", 1, "int64"),
    ],
)
def test_promotion(left, right, result):
    b = ow.GraphBuilder()
    x = b.input("x", left, [2])
    y = b.input("y", right, [2]) if isinstance(right, str) else right
    assert (x + y).dtype == (y * x).dtype == result


def test_integers_divide_as_reals():
    x = np.int32([7, -1])
    np.testing.assert_array_equal(
        run(graph_of(lambda x: x / 2, x), x)[0], np.float32([3.5, -0.5]), strict=True
    )


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (
            lambda b, x, n: x + b.input("y", "float32", [4]),
            r"Add.*\[2, 3\] and \[4\] do not broadcast",
        ),
        (lambda b, x, n: ops.add(x, np.ones(4, "f")), r"Add.*\[2, 3\] and \[4\] do not broadcast"),
        (lambda b, x, n: x @ x, "MatMul.*do not multiply"),
        (lambda b, x, n: ops.exp(n), r"Exp.*int8\[1\], but takes reals"),
        (lambda b, x, n: n + 300, "300 does not fit int8"),
        (lambda b, x, n: n + b.input("u", "uint64", []), "no type holds both"),
        (lambda b, x, n: x & x, "And.*takes bool"),
        (
            lambda b, x, n: x * ow.GraphBuilder().input("x", "float32", [3]),
            "Mul is given a tensor from another builder",
        ),
        (
            lambda b, x, n: b.build([ow.GraphBuilder().input("x", "float32", [3])]),
            "another builder",
        ),
        (lambda b, x, n: x + "text", "not a str"),
        (lambda b, x, n: bool(x > 0), "not known yet"),
        (lambda b, x, n: b.op("Frobnicate", x), "no operator Frobnicate.*Relu"),
        (lambda b, x, n: b.op("Relu", x, x), "takes 1 input"),
        (lambda b, x, n: b.op("Add", x), "the input b is missing"),
        (lambda b, x, n: b.op("Relu", [x, x]), "takes one tensor"),
        (lambda b, x, n: b.op("Softmax", x, axes=1), "no attribute axes. It has: axis"),
        (lambda b, x, n: b.op("Softmax", x, axis=1.5), "axis is float, but takes int"),
        (lambda b, x, n: b.op("TopK", x), "the attribute k is missing"),
        (lambda b, x, n: ops.softmax(x, 2), "no axis 2"),
        (lambda b, x, n: ops.reshape(x, [4, -1]), "cannot take the shape"),
        (lambda b, x, n: ops.reshape(x, [-1, -1]), "cannot take the shape"),
        (lambda b, x, n: ops.concat([x, ops.transpose(x)]), "differ outside the axis"),
        (lambda b, x, n: ops.expand(n, [2**40, 2**40]), "too large"),
        (lambda b, x, n: b.input("x", "float32", [1]), "'x' is empty or taken"),
        (lambda b, x, n: b.input("y", "float33", [1]), "'float33' is no data type"),
        (lambda b, x, n: b.input("y", "float32", [-2]), "of -1 or more"),
        (lambda b, x, n: b.input("y", "float32", [None]), "takes integers"),
        (lambda b, x, n: b.assign(x, x), "only a variable"),
        (
            lambda b, x, n: b.assign(b.variable("v", [1.0]), x),
            r"v is float32\[1\], and cannot take",
        ),
        (lambda b, x, n: b.build([]), "has no output"),
    ],
)
def test_mistakes_are_named_and_the_builder_goes_on(mistake, cause):
    b = ow.GraphBuilder()
    x, n = b.input("x", "float32", [2, 3]), b.input("n", "int8", [1])
    with pytest.raises(ow.InvalidArgumentError, match=cause):
        mistake(b, x, n)
    assert "Relu(%x)" in str(b.build([ops.relu(x)]))


def test_error_at_run_time_names_the_line_that_built_the_node():
    b = ow.GraphBuilder()
    x, y = (b.input(name, "float32", [-1]) for name in "xy")
    total, line = b.op("Add", x, y, node_name="total"), inspect.currentframe().f_lineno
    with pytest.raises(
        ow.InvalidArgumentError, match=rf"total \(Add, from test_builder.py:{line}\)"
    ):
        run(b.build([total]), normal(2), normal(3))


def test_control_edges_order_nodes_keep_them_and_may_not_form_a_cycle():
    b = ow.GraphBuilder()
    x = b.input("x", "float32", [2])
    late, early = b.op("Exp", x, node_name="late"), b.op("Sin", x, node_name="early")
    b.order(early, late)
    nodes = session_of(b.build([late])).profile(0, [normal(2)]).nodes
    assert [node["name"] for node in nodes] == ["early", "late"]
    b.order(late, early)
    with pytest.raises(ow.InvalidArgumentError, match=r"cycle: node late .* waits for node early"):
        b.build([late])


def test_graph_prints_readably():
    b = ow.GraphBuilder("net")
    x = b.input("x", "float32", [-1, 4])
    assert str(b.build([ops.softmax(x * 2)])) == (
        "graph net(%x: float32[-1, 4]):\n"
        "  %Mul_0: float32[-1, 4] = Mul(%x, 2)\n"
        "  %Softmax_1: float32[-1, 4] = Softmax(%Mul_0, axis=-1)\n"
        "  return %Softmax_1\n"
    )


def test_if_takes_one_branch_whose_shape_may_be_its_own():
    x = normal(4)
    for other, expected in ((lambda x: x * 2, x * 2), (lambda x: ops.concat([x, x]), [*x, *x])):
        branches = graph_of(lambda x: x, x), graph_of(other, x)
        graph = graph_of(
            lambda c, x, both=branches: ops.if_else(c, *both, [x])[0] + 1, np.array(True), x
        )
        np.testing.assert_array_equal(run(graph, np.array(True), x)[0], x + 1)
        np.testing.assert_array_equal(run(graph, np.array(False), x)[0], np.add(expected, 1))


def test_while_carries_values_that_may_grow():
    carried = np.array(6), np.int64([6])

    def step(n, path):
        following = ops.where(n % 2 == 0, n // 2, 3 * n + 1)
        return following, ops.concat([path, ops.reshape(following, [1])])

    condition = graph_of(lambda n, path: n != 1, *carried, is_dynamic=True)
    body = graph_of(step, *carried, is_dynamic=True)
    graph = graph_of(lambda *both: ops.while_loop(condition, body, both)[1], *carried)
    assert run(graph, *carried)[0].tolist() == [6, 3, 10, 5, 16, 8, 4, 2, 1]
    assert graph.evaluate(carried)[0].numpy().tolist() == [6, 3, 10, 5, 16, 8, 4, 2, 1]
    assert run(graph, np.array(1), np.int64([1]))[0].tolist() == [1]


def test_while_of_fixed_shapes_needs_no_round_trip():
    x = np.float32([1, 2])
    condition, body = graph_of(lambda x: ops.reduce_sum(x) < 100, x), graph_of(lambda x: x * 2, x)
    session = session_of(graph_of(lambda x: ops.while_loop(condition, body, [x]), x))
    assert session.run_graph(0, [x])[0].numpy().tolist() == [64, 128]
    assert session.profile(0, [x]).round_trips == 0
    with pytest.raises(ow.InvalidArgumentError, match=r"While.*takes one bool"):
        graph_of(lambda x: ops.while_loop(body, body, [x]), x)
    with pytest.raises(ow.InvalidArgumentError, match="differ in number, type or rank"):
        graph_of(lambda x: ops.while_loop(condition, condition, [x]), x)


def test_branch_that_is_not_taken_need_not_suit_the_shape():
    x = np.float32([1, 5, 2, 4])
    best = graph_of(lambda x: ops.reduce_sum(ops.top_k(x, 3)[0]), x, is_dynamic=True)
    every = graph_of(ops.reduce_sum, x, is_dynamic=True)
    graph = graph_of(lambda x: ops.if_else(ops.shape(x) >= 3, best, every, [x]), x, is_dynamic=True)
    assert [run(graph, each)[0] for each in (x, x[:2])] == [11, 6]


@pytest.mark.parametrize("index", [1, np.s_[::-1], np.s_[-1, 1:-1], np.s_[:, 3:0:-2, 2], np.s_[:9]])
def test_indexing(index):
    x = normal(3, 4, 5)
    np.testing.assert_array_equal(run(graph_of(lambda x: x[index], x), x)[0], x[index], strict=True)


def test_numbers_at_the_ends_of_their_types():
    x, y = np.uint64([2**63 + 1, 2**63 + 5]), np.float32([1, -1])
    same, floored = run(graph_of(lambda x, y: [x == 2**63 + 1, y // np.inf], x, y), x, y)
    assert (same.tolist(), floored.tolist()) == ([True, False], [0, -1])
    with pytest.raises(ow.InvalidArgumentError, match="fits no integer type"):
        graph_of(lambda x: x + 2**64, x)
