"""Measures time and memory."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

MEGABYTE = 1e6


def seconds_per_call(function: Callable[[], object], calls: int) -> float:
    function()  # wakes the threads and warms the caches
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def resident_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def medians(rounds: int, *measurements: Callable[[], float], pause: float = 0.02) -> list[float]:
    """The measurements take turns. The pause lets the last one's threads stop spinning."""
    samples: list[list[float]] = [[] for _ in measurements]
    for _ in range(rounds):
        for measure, results in zip(measurements, samples, strict=True):
            time.sleep(pause)
            results.append(measure())
    return [statistics.median(results) for results in samples]
