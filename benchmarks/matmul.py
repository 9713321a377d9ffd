"""Times half matrix products against NumPy's float32 one.

Every figure is a ratio of medians of things that took turns in the same run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
import numpy as np
import torch
from figures import record_speed, threads_named
from timing import medians, seconds_per_call

SOURCE = harness.ROOT / "benchmarks/kernels/matmul.asc"
KERNELS = {"Matmul object": "matmul_object", "LoadData, Mmad, Fixpipe": "matmul_instructions"}
CALLS = 3
# OpenBLAS's threads spin for about 0.1 s after a call, and would take a core from the next side.
PAUSE_SECONDS = 0.15


def report(library: Path, size: int, rounds: int) -> None:
    torch.manual_seed(0)
    device = harness.Device(library)
    a, b = (device.random(torch.half, size, size) for _ in range(2))
    c = device.random(torch.float, size, size)
    left, right = a.numpy().astype(np.float32), b.numpy().astype(np.float32)
    expected = left @ right

    sides: dict[str, Callable[[], object]] = {"NumPy": lambda: np.matmul(left, right, out=expected)}
    for name, kernel in KERNELS.items():
        sides[name] = device.launcher(kernel, size, a, b, c, size)
        c.numpy().fill(np.nan)
        sides[name]()
        np.testing.assert_allclose(c.numpy(), expected, rtol=1e-4, atol=1e-6 * size)

    turns = (partial(seconds_per_call, side, CALLS) for side in sides.values())
    numpy, *ours = medians(rounds, *turns, pause=PAUSE_SECONDS)
    threads = int(os.environ["OPWRIGHT_THREADS"])
    for name, seconds in zip(KERNELS, ours, strict=True):
        times = f"{seconds * 1e3:.2f} | {numpy * 1e3:.2f} | {numpy / seconds:.2f}x"
        print(f"| {name} | {size} | {threads} | {times} |", flush=True)
    record_speed(f"half Matmul, {threads_named(threads)}", "NumPy float32", numpy / ours[0], 0.8, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--size", type=int, default=1024, help="a multiple of 256")
    parser.add_argument("--library", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.library:
        report(options.library, options.size, options.rounds)
        return

    print(f"NumPy {np.__version__}\n")
    print("| Kernel | Size | Threads | opwright, ms | NumPy, ms | Speed |")
    print("|---|---|---|---|---|---|", flush=True)
    tuning = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in tuning}
    with tempfile.TemporaryDirectory() as folder:
        library = harness.build_library(Path(folder), [SOURCE])
        # A process has one number of threads.
        for threads in ("1", "2"):
            counts = {"OPWRIGHT_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
            command = [sys.executable, *sys.argv, "--library", str(library)]
            subprocess.run(command, env=environment | counts, check=True)


if __name__ == "__main__":
    main()
