"""Runs every benchmark, and then gives each ratio beside its bound. Run `./dev bench all`."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import chart
from figures import JOURNAL_VARIABLE, Figure, recorded_in

FOLDER = Path(__file__).resolve().parent
TIMED = (
    "vector_kernels",
    "matmul",
    "operator_call",
    "checking",
    "graphs",
    "pytorch",
    "onnx_models",
)


def run_benchmarks(commands: list[list[str]], journal: Path) -> list[str]:
    """Gives the names of those that failed, so that one failure does not cost the whole run."""
    environment = os.environ | {JOURNAL_VARIABLE: str(journal)}
    failed = []
    for name, *arguments in commands:
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, str(FOLDER / f"{name}.py"), *arguments]
        if subprocess.run(command, env=environment, check=False).returncode != 0:
            failed.append(name)
    return failed


def table_of(figures: list[Figure], measure: str, bound: str) -> str:
    lines = [
        f"| Work | Against | {measure} | {bound} | Goal | Result |",
        "|---|---|--:|--:|--:|---|",
    ]
    for each in figures:
        goal = "" if each.goal is None else f"{each.goal:g}x"
        ratios = f"**{each.ratio:.2f}x** | {each.bound:g}x | {goal}"
        lines.append(f"| {each.name} | {each.peer} | {ratios} | {each.verdict} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", metavar="FOLDER", help="the MLPerf Tiny models, for `firmware`")
    parser.add_argument("--output", type=Path, default=FOLDER.parent / "build/benchmarks")
    options = parser.parse_args()
    commands = [[name] for name in TIMED] + ([["firmware", options.tiny]] if options.tiny else [])
    options.output.mkdir(parents=True, exist_ok=True)
    journal = options.output.resolve() / "figures.jsonl"
    journal.write_text("")
    failed = run_benchmarks(commands, journal)

    figures = recorded_in(journal)
    speeds = [each for each in figures if each.is_speed]
    costs = [each for each in figures if not each.is_speed]
    print("\n## Summary", table_of(speeds, "Speed", "Floor"), sep="\n\n", end="\n\n")
    print(table_of(costs, "Cost", "Limit"), end="\n\n")
    if speeds:
        chart.draw(speeds, options.output / "speed.svg")
        print(f"The chart is {options.output / 'speed.svg'}.")
    if not options.tiny:
        print("`firmware` did not run: it needs --tiny FOLDER.")
    if failed:
        raise SystemExit(f"These benchmarks failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
