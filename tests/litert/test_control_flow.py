import numpy as np
import pytest
from litert_builder import Builder, check, random_samples

import opwright as ow

ROW = [2, 5], "float32"


def combine(graph, name, a, b):
    return graph.op(name, [a, b], graph.tensor(*ROW))


def scaled(graph, x, factor):
    return combine(graph, "MUL", x, graph.constant([factor], "float32"))


def counting_loop(graph, limit, carried, step):
    """Runs `step(body, tensors)` `limit` times. Returns what was carried."""

    def open_graph():
        inner = graph.subgraph()
        counters = [inner.input([1], "int32") for _ in range(2)]
        return inner, counters, [inner.input(*ROW) for _ in carried]

    condition, counters, _ = open_graph()
    goes_on = condition.op("LESS", counters, condition.tensor([1], "bool"))
    body, (trip, last), tensors = open_graph()
    following = body.op("ADD", [trip, body.constant([1])], body.tensor([1], "int32"))
    outputs = [graph.tensor([1], "int32") for _ in range(2)] + [graph.tensor(*ROW) for _ in carried]
    return graph.op(
        "WHILE",
        [graph.constant([0]), limit, *carried],
        outputs,
        cond_subgraph_index=condition.finish([goes_on]),
        body_subgraph_index=body.finish([following, last, *step(body, tensors)]),
    )[2:]


def branch(graph, condition, x, *sides):
    indices = []
    for side in sides:
        inner = graph.subgraph()
        indices.append(inner.finish([side(inner, inner.input(*ROW))]))
    return graph.op(
        "IF",
        [condition, x],
        graph.tensor(*ROW),
        then_subgraph_index=indices[0],
        else_subgraph_index=indices[1],
    )


def with_trips(content, trips):
    samples = random_samples(content, len(trips))
    for sample, count in zip(samples, trips, strict=True):
        sample[0] = np.array([count], np.int32)
    return samples


def test_a_loop_may_swap_its_tensors_and_keep_one(workspace):
    model = Builder()
    limit = model.input([1], "int32")
    inputs = [model.input(*ROW) for _ in range(4)]

    def step(body, tensors):
        a, b, total, fixed = tensors
        term = scaled(body, combine(body, "SUB", fixed, a), 0.5)
        return b, a, combine(body, "ADD", total, scaled(body, term, 3)), fixed

    content = model.build(counting_loop(model, limit, inputs, step))
    samples = with_trips(content, [0, 1, 2, 5])
    wanted = []
    for trips, a, b, total, fixed in samples:
        for _ in range(trips[0]):
            a, b, total = b, a, total + (fixed - a) * 1.5
        wanted.append([a, b, total, fixed])
    check(content, workspace, samples, wanted)


def test_loops_and_branches_nest(workspace):
    model = Builder()
    limit, x = model.input([1], "int32"), model.input(*ROW)
    early = scaled(model, x, 7)

    def step(body, tensors):
        def repeat(inner, y):
            halve = lambda loop, carried: [scaled(loop, carried[0], 0.5)]  # noqa: E731
            return counting_loop(inner, inner.constant([3]), [y], halve)[0]

        total = body.op("SUM", [tensors[0], body.constant([0, 1])], body.tensor([], "float32"))
        is_large = body.op("GREATER", [total, body.constant(2, "float32")], body.tensor([], "bool"))
        chosen = branch(body, is_large, tensors[0], repeat, lambda _, y: y)
        return [combine(body, "ADD", chosen, body.constant([0.25], "float32"))]

    (y,) = counting_loop(model, limit, [x], step)
    content = model.build([combine(model, "ADD", y, early)])
    samples = with_trips(content, [0, 1, 4, 9])
    wanted = []
    for trips, x in samples:
        y = x
        for _ in range(trips[0]):
            y = (y / 8 if y.sum() > 2 else y) + 0.25
        wanted.append([y + 7 * x])
    check(content, workspace, samples, wanted)


def handle(graph, name):
    return graph.op("VAR_HANDLE", [], graph.tensor([], "resource"), shared_name=name, container="")


def accumulator():
    """Gives the total so far, and adds its input if the flag is set."""
    model = Builder()
    flag, x = model.input([1], "bool"), model.input(*ROW)
    start = model.subgraph()
    first = np.arange(10, dtype=np.float32).reshape(2, 5)
    start.op("ASSIGN_VARIABLE", [handle(start, "total"), start.constant(first)], [])
    model.op("CALL_ONCE", [], [], init_subgraph_index=start.finish([]))
    before = model.op("READ_VARIABLE", [handle(model, "total")], model.tensor(*ROW))

    def add(graph, y):
        variable = handle(graph, "total")
        total = graph.op("READ_VARIABLE", [variable], graph.tensor(*ROW))
        graph.op("ASSIGN_VARIABLE", [variable, combine(graph, "ADD", total, y)], [])
        return y

    branch(model, flag, x, add, lambda _, y: y)
    return model.build([before])


def test_a_variable_starts_as_assigned_and_changes_within_a_branch(workspace):
    content = accumulator()
    check(content, workspace, random_samples(content, 8))


def test_reset_restores_the_state():
    model = ow.load(accumulator())
    sample = [np.array([True]), np.ones((2, 5), np.float32)]
    totals = [model.run(sample)[model.outputs[0].name][0, 0] for _ in range(3)]
    model.reset()
    assert [*totals, model.run(sample)[model.outputs[0].name][0, 0]] == [0, 1, 2, 0]


def test_outputs_may_be_inputs_constants_and_each_other(workspace):
    model = Builder()
    x = model.input(*ROW)
    fixed = scaled(model, model.constant(np.ones((2, 5), np.float32)), 3)
    y = combine(model, "ADD", x, fixed)
    content = model.build([x, fixed, y, y])
    samples = random_samples(content)
    wanted = [[x, np.full((2, 5), 3), x + 3, x + 3] for (x,) in samples]
    check(content, workspace, samples, wanted)


def test_a_subgraph_that_calls_itself_is_refused():
    model = Builder()
    flag, x = model.input([1], "bool"), model.input(*ROW)
    y = model.op("IF", [flag, flag, x], model.tensor(*ROW))
    with pytest.raises(ow.UnsupportedError, match="calls itself"):
        ow.load(model.build([y]))
