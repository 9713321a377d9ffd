"""The cache of memory. All devices share it, and so their figures."""

import ctypes

from opwright.torch import _bridge

_FIGURES = (
    "allocated_bytes.all.current",
    "allocated_bytes.all.peak",
    "reserved_bytes.all.current",
    "reserved_bytes.all.peak",
    "allocation.all.current",
    "segment.all.current",
)


class _Figures(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in _FIGURES]


def memory_stats(device: object = None) -> dict[str, int]:
    read = _bridge.library().ow_cache_read_figures
    read.restype = _Figures
    figures = read()
    return {name: getattr(figures, name) for name in _FIGURES}


def memory_allocated(device: object = None) -> int:
    return memory_stats()["allocated_bytes.all.current"]


def max_memory_allocated(device: object = None) -> int:
    return memory_stats()["allocated_bytes.all.peak"]


def memory_reserved(device: object = None) -> int:
    return memory_stats()["reserved_bytes.all.current"]


def max_memory_reserved(device: object = None) -> int:
    return memory_stats()["reserved_bytes.all.peak"]


def reset_peak_memory_stats(device: object = None) -> None:
    _bridge.library().ow_cache_reset_peaks()


reset_max_memory_allocated = reset_peak_memory_stats


def mem_get_info(device: object = None) -> tuple[int, int]:
    """The free bytes, and all."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    _bridge.call("memory_info", ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def empty_cache() -> None:
    _bridge.call("empty_cache")
