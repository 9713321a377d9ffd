"""Times checked kernels against unchecked ones, which take turns. Run `./dev bench checking`."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import harness
from figures import record_cost
from timing import MEGABYTE, medians
from workers import LARGE, TENFOLD, start_worker

Starter = Callable[[int], Callable[..., float]]


@contextmanager
def checking(journal: Path) -> Iterator[None]:
    """What starts in here is as under `opwright check`."""
    os.environ["OPWRIGHT_CHECK_DIR"] = str(journal)
    yield
    del os.environ["OPWRIGHT_CHECK_DIR"]


def report_time(plain: Starter, checked: Starter, rounds: int) -> None:
    print("| Kernel | Checked, ms | Against one thread | Against two | Ten times the rows |")
    print("|---|---|---|---|---|")
    workers = [checked(1), plain(1), plain(2)]
    for name in harness.CASES:
        workers[0]("prepare", name, LARGE, TENFOLD)
        for ask in workers[1:]:
            ask("prepare", name, LARGE)
        turns = [partial(ask, "time", "ours", LARGE) for ask in workers]
        ours, one, two, tenfold = medians(
            rounds, *turns, partial(workers[0], "time", "ours", TENFOLD)
        )
        ratios = f"{ours / one:.1f}x | {ours / two:.1f}x | {tenfold / ours:.1f}x"
        print(f"| {name} | {ours * 1e3:.1f} | {ratios} |", flush=True)
        record_cost(f"checked {name}", "unchecked", ours / one, 10, 3)


def report_memory(plain: Starter, checked: Starter) -> None:
    print("\n| Kernel | Rows | Checked, MB | Unchecked, MB | Ratio |\n|---|---|---|---|---|")
    ratios = []
    for name in harness.CASES:
        for shape in (LARGE, TENFOLD):
            ours, theirs = (start(1)("peak_bytes", name, shape, True) for start in (checked, plain))
            sizes = f"{ours / MEGABYTE:.0f} | {theirs / MEGABYTE:.0f} | {ours / theirs:.2f}x"
            print(f"| {name} | {shape[0]} | {sizes} |", flush=True)
            ratios.append(ours / theirs)
    record_cost("checked memory, at worst", "unchecked", max(ratios), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as plain_folder, tempfile.TemporaryDirectory() as folder:
        journal = Path(folder)
        plain = partial(start_worker, harness.build_library(Path(plain_folder)))
        with checking(journal):
            library = harness.build_library(journal)

        def checked(threads: int) -> Callable[..., float]:
            with checking(journal):
                return start_worker(library, threads)

        report_time(plain, checked, rounds)
        report_memory(plain, checked)
        subprocess.run(["opwright", "tool", "findings", folder, ""], check=True)


if __name__ == "__main__":
    main()
