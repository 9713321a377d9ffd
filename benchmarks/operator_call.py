"""Times a call of a tiny operator from Python, with its tiling, against a tiny torch.add.

The operator is the one that `opwright new` writes. The sides take turns, and figures are medians.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from figures import record_cost
from numpy.typing import ArrayLike
from timing import medians, seconds_per_call

import opwright as ow

CALLS = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["opwright", "new", "add"], cwd=folder, check=True, capture_output=True)
        subprocess.run(["opwright", "build", "add", "-o", "libops.so"], cwd=folder, check=True)
        add = ow.load_ops(Path(folder) / "libops.so").Add

    array = np.arange(8, dtype=np.float32)
    tensor = torch.from_numpy(array)
    sides: dict[str, Callable[[], ArrayLike]] = {
        "torch.add": lambda: torch.add(tensor, tensor),
        "NumPy arrays": lambda: add(array, array),
        "PyTorch tensors": lambda: add(tensor, tensor),
    }
    for side in sides.values():
        np.testing.assert_array_equal(side(), 2 * array)

    turns = (partial(seconds_per_call, side, CALLS) for side in sides.values())
    peer, *ours = medians(options.rounds, *turns, pause=0)
    print(f"PyTorch {torch.__version__}\n")
    print("| Inputs | opwright, µs | torch.add, µs | Cost |\n|---|---|---|---|")
    for name, seconds in zip(list(sides)[1:], ours, strict=True):
        print(f"| {name} | {seconds * 1e6:.2f} | {peer * 1e6:.2f} | {seconds / peer:.1f}x |")
        record_cost(f"a tiny operator on {name}", "torch.add", seconds / peer, 5)


if __name__ == "__main__":
    main()
