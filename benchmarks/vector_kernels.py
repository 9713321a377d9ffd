"""Times Ascend C kernels against PyTorch eager. Run `./dev bench vector_kernels`.

Every figure is a ratio of medians of things that took turns in the same run.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
import torch
from figures import record_cost, record_speed, threads_named
from timing import MEGABYTE, medians
from workers import LARGE, SMALL, TENFOLD, start_worker

SCALING_CASE = "add + RMSNorm, half"
FLOORS_AND_GOALS = {
    "add + RMSNorm, half": (1.5, 3.0),
    "row softmax, float": (0.9, 1.4),
    "SwiGLU, half": (0.9, 1.4),
    "add, float": (0.5, 1.0),
}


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
                if shape == LARGE and threads == 1:
                    title = f"{name}, {threads_named(threads)}"
                    record_speed(title, "PyTorch eager", eager / ours, *FLOORS_AND_GOALS[name])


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
    record_speed(f"{SCALING_CASE}, 2 threads", "1 thread", one / two, 1.6)


def report_memory(library: Path) -> None:
    for shape in (LARGE, TENFOLD):
        extra = start_worker(library, 2)("peak_bytes", SCALING_CASE, shape, False)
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
    record_cost("compiling a kernel", "a hello world", kernel / plain, 5)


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
