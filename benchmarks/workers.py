"""Processes that time the benchmark's kernels, and take turns at it."""

import multiprocessing
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import harness
import torch
from timing import resident_bytes, seconds_per_call

LARGE = (1024, 4096)
SMALL = (8, 2048)
TENFOLD = (10 * LARGE[0], LARGE[1])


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
