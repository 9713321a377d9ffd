"""The graph engine under the vendor's names."""

from ge import allocator, session
from ge.session import Session, finalize, initialize
from opwright import Graph, GraphBuilder, Tensor, ops

__all__ = [
    "Graph",
    "GraphBuilder",
    "Session",
    "Tensor",
    "allocator",
    "finalize",
    "initialize",
    "ops",
    "session",
]
