"""What the two samples share: the graph, its inputs, and the engine's start and end."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

import acl
import ge

DEVICE = 0
GRAPH_ID = 1
SHAPE = (2, 3)


def require(status: int, call: str) -> None:
    if status != 0:
        raise RuntimeError(f"{call} failed with {status}")


def make_graph() -> ge.Graph:
    builder = ge.GraphBuilder("MakeAddGraph")
    x = builder.input("x", "float32", SHAPE)
    y = builder.input("y", "float32", SHAPE)
    return builder.build([x + y])


@contextmanager
def engine() -> Iterator[tuple[ge.Session, int]]:
    """A session that has the graph, and a stream."""
    require(acl.init(), "acl.init")
    require(acl.rt.set_device(DEVICE), "acl.rt.set_device")
    require(ge.initialize(), "ge.initialize")
    stream, status = acl.rt.create_stream()
    require(status, "acl.rt.create_stream")
    try:
        graph = make_graph()
        graph.dump()
        session = ge.Session()
        session.add_graph(GRAPH_ID, graph)
        yield session, stream
    finally:
        acl.rt.destroy_stream(stream)
        ge.finalize()
        acl.rt.reset_device(DEVICE)
        acl.finalize()
        print("[Info] Running environment cleaned")


def run_and_check(session: ge.Session, stream: int, addend: float) -> None:
    x = np.arange(6, dtype=np.float32).reshape(SHAPE)
    y = np.full(SHAPE, addend, np.float32)
    (total,) = session.run_graph_with_stream_async(GRAPH_ID, stream, [x, y])
    require(acl.rt.synchronize_stream(stream), "acl.rt.synchronize_stream")
    np.testing.assert_array_equal(total.numpy(), x + y)
    print("[Info] Asynchronous Graph execution successful!")
