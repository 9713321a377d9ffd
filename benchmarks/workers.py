"""Processes that time the benchmark's kernels, and take turns at it."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import harness
import torch

LARGE = (1024, 4096)
SMALL = (8, 2048)
TENFOLD = (10 * LARGE[0], LARGE[1])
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


class Worker:
    """Lives in a process of its own, because a process has one number of threads."""

    def __init__(self, library: Path, threads: int) -> None:
        os.environ["OPWRIGHT_THREADS"] = str(threads)
        torch.set_num_threads(threads)
        torch.manual_seed(0)
        self._library = library
        self._cases: dict[tuple[int, int], harness.Case] = {}
        self._device: harness.Device | None = None

    def prepare(self, name: str, *shapes: tuple[int, int]) -> float:
        self._device = self._device or harness.Device(self._library)
        self._device.free_all()
        self._cases = {shape: harness.CASES[name](self._device, *shape) for shape in shapes}
        for case in self._cases.values():
            case.verify()
        return 0

    def time(self, side: str, shape: tuple[int, int]) -> float:
        calls = {SMALL: 500, LARGE: 5, TENFOLD: 1}[shape]
        return seconds_per_call(getattr(self._cases[shape], side), calls)

    def peak_bytes(self, name: str, shape: tuple[int, int], with_tensors: bool) -> float:
        """From before the runtime is loaded."""
        before = resident_bytes("VmRSS")
        device = harness.Device(self._library)
        harness.CASES[name](device, *shape).ours()
        return resident_bytes("VmHWM") - before - (0 if with_tensors else device.allocated_bytes)


def serve(connection: Connection, library: Path, threads: int) -> None:
    worker = Worker(library, threads)
    while True:
        try:
            method, *arguments = connection.recv()
        except EOFError:
            return
        connection.send(getattr(worker, method)(*arguments))


def start_worker(library: Path, threads: int) -> Callable[..., float]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    context.Process(target=serve, args=(theirs, library, threads), daemon=True).start()
    theirs.close()

    def ask(*request: object) -> float:
        ours.send(request)
        return float(ours.recv())

    return ask


def medians(rounds: int, *measurements: Callable[[], float]) -> list[float]:
    samples: list[list[float]] = [[] for _ in measurements]
    for _ in range(rounds):
        for measure, results in zip(measurements, samples, strict=True):
            time.sleep(0.02)  # lets the last one's threads stop spinning
            results.append(measure())
    return [statistics.median(results) for results in samples]
