"""Capture and replay."""

import contextlib
import ctypes
import itertools
import weakref
from functools import cache
from typing import Any

from opwright.torch import _bridge
from opwright.torch.npu import streams
from opwright.torch.npu.devices import current_device, synchronize

Pool = tuple[int, int]

_MODES = ("global", "thread_local", "relaxed")
_pool_numbers = itertools.count(1)


def graph_pool_handle() -> Pool:
    """Graphs that are captured with it share their memory."""
    return (0, next(_pool_numbers))


def is_current_stream_capturing() -> bool:
    answer = ctypes.c_int()
    _bridge.call("is_capturing", ctypes.byref(answer))
    return bool(answer.value)


class NPUGraph:
    """Records the work of the current stream, to do it again on the same memory."""

    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        self._pool: Pool | None = None
        _bridge.call("graph_create", ctypes.byref(self._handle))
        weakref.finalize(self, _bridge.call, "graph_destroy", self._handle).atexit = False

    def capture_begin(self, pool: Pool | None = None, capture_error_mode: str = "global") -> None:
        if capture_error_mode not in _MODES:
            raise ValueError(f"capture_error_mode is one of {_MODES}, not {capture_error_mode!r}")
        pool = pool or graph_pool_handle()
        mode = _MODES.index(capture_error_mode)
        _bridge.call("graph_begin", self._handle, mode, ctypes.c_uint64(pool[1]))
        self._pool = pool

    def capture_end(self) -> None:
        _bridge.call("graph_end", self._handle)

    def replay(self) -> None:
        """On the current stream."""
        _bridge.call("graph_replay", self._handle)

    def reset(self) -> None:
        _bridge.call("graph_reset", self._handle)
        self._pool = None

    def pool(self) -> Pool:
        if self._pool is None:
            raise RuntimeError("a graph has no pool before its capture")
        return self._pool


@cache
def capture_stream(device: int) -> streams.Stream:
    return streams.Stream(device)


class graph:
    """Captures a `with` block, on a side stream."""

    def __init__(
        self,
        npu_graph: NPUGraph,
        pool: Pool | None = None,
        stream: streams.Stream | None = None,
        auto_dispatch_capture: bool = False,
        capture_error_mode: str = "global",
    ) -> None:
        self._graph, self._pool, self._mode = npu_graph, pool, capture_error_mode
        self._stream = stream or capture_stream(current_device())

    def __enter__(self) -> None:
        synchronize()
        with contextlib.ExitStack() as stack:
            stack.enter_context(streams.stream(self._stream))
            self._graph.capture_begin(self._pool, self._mode)
            self._on_stream = stack.pop_all()

    def __exit__(self, error_type: type[BaseException] | None, *_: Any) -> None:
        with self._on_stream:
            if error_type is None:
                self._graph.capture_end()
            else:
                self._graph.reset()
