"""Short ways to build and run graphs."""

import numpy as np

import opwright as ow


def graph_of(function, *arrays, is_dynamic=False, ops=()):
    """The graph of function(*inputs), for inputs like the arrays."""
    builder = ow.GraphBuilder("test", ops)
    inputs = [
        builder.input(f"x{i}", array.dtype, [-1] * array.ndim if is_dynamic else array.shape)
        for i, array in enumerate(arrays)
    ]
    return builder.build(function(*inputs))


def session_of(graph, **options):
    session = ow.Session(**options)
    session.add_graph(0, graph)
    return session


def run(graph, *arrays, **options):
    return [each.numpy() for each in session_of(graph, **options).run_graph(0, arrays)]


def normal(*shape, dtype="float32", seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(dtype)


def ops_in(session, *arrays):
    return [node["op"] for node in session.profile(0, arrays).nodes]
