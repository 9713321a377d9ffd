"""Times Ascend C kernels against PyTorch eager. Run it with `./dev bench`.

Every figure is a ratio of medians of things that took turns in the same run.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import harness
import torch

LARGE = (1024, 4096)
SMALL = (8, 2048)
TENFOLD = (10 * LARGE[0], LARGE[1])
SCALING_CASE = "add + RMSNorm, half"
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

    def overhead_bytes(self, name: str, shape: tuple[int, int]) -> float:
        """The peak memory beyond the tensors', from before the runtime is loaded."""
        before = resident_bytes("VmRSS")
        device = harness.Device(self._library)
        harness.CASES[name](device, *shape).ours()
        return resident_bytes("VmHWM") - before - device.allocated_bytes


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


def report_speed(workers: dict[int, Callable[..., float]], rounds: int) -> None:
    print(
        "| Kernel | Shape | Threads | opwright, µs | eager, µs | Speed |\n|---|---|---|---|---|---|"
    )
    for shape in (LARGE, SMALL):
        for threads, ask in workers.items():
            for name in harness.CASES:
                ask("prepare", name, shape)
                sides = (partial(ask, "time", side, shape) for side in ("ours", "eager"))
                ours, eager = medians(rounds, *sides)
                times = f"{ours * 1e6:.1f} | {eager * 1e6:.1f} | {eager / ours:.2f}x"
                print(f"| {name} | {shape[0]}x{shape[1]} | {threads} | {times} |", flush=True)


def report_scaling(workers: dict[int, Callable[..., float]], rounds: int) -> None:
    for ask in workers.values():
        ask("prepare", SCALING_CASE, LARGE, TENFOLD)
    one, two, tenfold = medians(
        rounds,
        partial(workers[1], "time", "ours", LARGE),
        partial(workers[2], "time", "ours", LARGE),
        partial(workers[1], "time", "ours", TENFOLD),
    )
    print(f"\n{SCALING_CASE}: two threads are {one / two:.2f}x one")
    print(f"{SCALING_CASE}: ten times the rows take {tenfold / one:.1f}x the time")


def report_memory(library: Path) -> None:
    for shape in (LARGE, TENFOLD):
        extra = start_worker(library, 2)("overhead_bytes", SCALING_CASE, shape)
        print(f"memory beyond the tensors at {shape[0]}x{shape[1]}: {extra / MEGABYTE:.1f} MB")


def report_compile_time(folder: Path, rounds: int) -> None:
    hello = folder / "hello.cpp"
    hello.write_text('#include <iostream>\nint main() { std::cout << "hello\\n"; }\n')

    def seconds(*command: str) -> float:
        start = time.perf_counter()
        subprocess.run([*command, "-O2", "-c", "-o", str(folder / "out.o")], check=True)
        return time.perf_counter() - start

    kernel, plain = medians(
        rounds,
        partial(seconds, "bisheng", str(harness.SOURCES[1])),
        partial(seconds, os.environ.get("OPWRIGHT_CXX", "g++"), str(hello)),
    )
    print(f"compiling add + RMSNorm: {kernel:.2f} s, {kernel / plain:.1f}x a hello world")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    # Or else eager gets fresh pages for each result, and their faults are most of its time.
    os.environ["MALLOC_MMAP_THRESHOLD_"] = os.environ["MALLOC_TRIM_THRESHOLD_"] = str(2**32)

    print(f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()})\n")
    with tempfile.TemporaryDirectory() as folder:
        library = harness.build_library(Path(folder))
        workers = {threads: start_worker(library, threads) for threads in (1, 2)}
        report_speed(workers, rounds)
        report_scaling(workers, rounds)
        report_memory(library)
        report_compile_time(Path(folder), min(rounds, 7))


if __name__ == "__main__":
    main()
