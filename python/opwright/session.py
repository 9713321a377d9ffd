"""Compiles graphs, and runs them on streams."""

import contextlib
import json
import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opwright import _core
from opwright._interrupts import is_ending_by_ctrl_c
from opwright.errors import Error, InvalidArgumentError
from opwright.graph import Graph, Libraries, Value, library_paths
from opwright.tensor import Tensor, native_inputs


class Stream:
    """Runs its work in order. One that is dropped first finishes that work."""

    def __init__(self) -> None:
        self.handle = _core.create_stream()
        self._finalizer = weakref.finalize(self, _drop_stream, self.handle)

    def synchronize(self) -> None:
        """Raises the first failure since the last time. The work behind that was skipped."""
        _core.synchronize_stream(self.handle)

    def is_idle(self) -> bool:
        return _core.is_stream_idle(self.handle)

    def destroy(self) -> None:
        """Synchronises first."""
        if self._finalizer.detach():
            _core.destroy_stream(self.handle)


@dataclass(eq=False)
class MemBlock:
    addr: int
    size: int


class Allocator(ABC):
    """Gives the outputs of a stream's runs their memory. No worker thread ever calls it."""

    @abstractmethod
    def malloc(self, size: int) -> MemBlock: ...

    @abstractmethod
    def free(self, block: MemBlock) -> None:
        """Gets the object that malloc gave, once neither the caller nor queued work holds it."""


class Profile:
    """One run. It prints as a table, the slowest nodes first."""

    def __init__(self, table: str, trace: str) -> None:
        self._table, self._trace = table, trace
        content = json.loads(trace)
        counts = content["otherData"]
        self.round_trips: int = counts["round_trips"]
        self.submissions: int = counts["submissions"]
        self.new_plans: int = counts["new_plans"]
        self.cached_plans: int = counts["cached_plans"]
        self.arena_bytes: int = counts["arena_bytes"]
        self.nodes: list[dict[str, Any]] = [
            {"name": each["name"], "op": each["cat"], "microseconds": each["dur"], **each["args"]}
            for each in content["traceEvents"]
            if "stream" in each["args"]
        ]

    def __repr__(self) -> str:
        return self._table

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a trace for Perfetto."""
        Path(path).write_text(self._trace, encoding="utf-8")


class Session:
    """Holds compiled graphs by id. Thread-safe, and its calls release the GIL.

    A stream is a Stream, or a handle from acl.rt.create_stream, or None for the default one.
    """

    def __init__(self, threads: int | None = None, tiling_offload: bool = False) -> None:
        self._native = _core.Session(threads or 0, bool(tiling_offload))

    def add_graph(self, graph_id: int, graph: Graph) -> None:
        if not isinstance(graph, Graph):
            raise InvalidArgumentError(f"add_graph takes what build() gives, not {graph!r}")
        self._native.add_graph(_checked(graph_id), graph._native)

    def remove_graph(self, graph_id: int) -> None:
        self._native.remove_graph(_checked(graph_id))

    def compiled_graph(self, graph_id: int) -> Graph:
        return Graph(self._native.compiled_graph(_checked(graph_id)))

    def run_graph(self, graph_id: int, inputs: Sequence[Any]) -> list[Tensor]:
        """Blocks."""
        return list(map(Tensor, self._native.run(_checked(graph_id), native_inputs(inputs))))

    def run_graph_with_stream_async(
        self, graph_id: int, stream: Stream | int | None, inputs: Sequence[Any]
    ) -> list[Tensor]:
        """The inputs are kept, but not copied: leave their values alone until the run ends."""
        arguments = _checked(graph_id), _handle_of(stream), native_inputs(inputs)
        return list(map(Tensor, self._native.run_async(*arguments)))

    def profile(self, graph_id: int, inputs: Sequence[Any]) -> Profile:
        """Runs the graph once."""
        return Profile(*self._native.profile(_checked(graph_id), native_inputs(inputs)))

    def variable(self, name: str) -> Tensor:
        """A copy of its value after the runs that are queued."""
        return Tensor(self._native.variable(name))

    def register_external_allocator(
        self, stream: Stream | int | None, allocator: Allocator
    ) -> None:
        if not isinstance(allocator, Allocator):
            raise InvalidArgumentError(f"{allocator!r} is no instance of an Allocator's subclass")
        self._native.register_allocator(_handle_of(stream), allocator)

    def unregister_external_allocator(self, stream: Stream | int | None) -> None:
        """Blocks that are still in use go back to it later."""
        self._native.unregister_allocator(_handle_of(stream))

    def add_pass(
        self,
        name: str,
        pattern: Graph,
        replacement: Callable[..., Value | None],
        ops: Libraries = (),
    ) -> None:
        """Rewrites the graphs that are added from now on, wherever the pattern occurs.

        `replacement` gets a value for each of the pattern's inputs, in a builder that knows `ops`.
        It returns what takes the match's place, or None to keep it.
        """

        def replace(inputs: list[_core.Value]) -> _core.Value | None:
            result = replacement(*map(Value, inputs))
            if not isinstance(result, Value | None):
                raise TypeError(f"a replacement gives a Value or None, not {result!r}")
            return None if result is None else result._native

        self._native.add_pass(name, pattern._native, replace, library_paths(ops))


def _checked(graph_id: int) -> int:
    if not hasattr(graph_id, "__index__") or not 0 <= graph_id < 2**64:
        raise InvalidArgumentError(f"a graph's id is an integer from 0 on, not {graph_id!r}")
    return int(graph_id)


def _handle_of(stream: Stream | int | None) -> int:
    if not isinstance(stream, Stream | int | None):
        raise InvalidArgumentError(f"{stream!r} is no stream")
    return stream.handle if isinstance(stream, Stream) else stream or 0


# A failure is in the log already.
def _drop_stream(handle: int) -> None:
    if not is_ending_by_ctrl_c():
        with contextlib.suppress(Error):
            _core.destroy_stream(handle)
