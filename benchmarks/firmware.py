"""Converts the four MLPerf Tiny models for Cortex-M, and measures them under QEMU.

The baseline is the TFLite Micro interpreter with CMSIS-NN, as docs/firmware-verification.md
describes it. All figures are counts, so they are the same on every run.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from figures import Figure

STACK_LIMIT = 1024


@dataclass(frozen=True)
class Baseline:
    instructions: int
    arena: int
    code: int


BASELINES = {
    "cortex-m4": {
        "kws": Baseline(7_420_460, 22_820, 55_332),
        "vww": Baseline(23_429_841, 100_708, 55_332),
        "ic": Baseline(28_617_979, 54_996, 51_920),
        "ad": Baseline(573_205, 2_580, 28_852),
    },
    "cortex-m55": {
        "kws": Baseline(1_697_261, 27_300, 46_364),
        "vww": Baseline(6_035_041, 100_756, 46_364),
        "ic": Baseline(4_422_270, 54_996, 41_860),
        "ad": Baseline(119_756, 5_172, 20_904),
    },
}


@dataclass(frozen=True)
class Aim:
    floor: float
    goal: float

    def __str__(self) -> str:
        return f"{self.floor:.2f}x, {self.goal:.2f}x"

    def judge(self, title: str, ours: int, baseline: int) -> str:
        figure = Figure(
            title, "TFLite Micro", ours / baseline, self.floor, self.goal, is_speed=False
        )
        figure.record()
        reached = "floor" if figure.verdict == "met" else figure.verdict
        return f"{ours:,} (**{figure.ratio:.2f}x**, {reached})"


INSTRUCTIONS = Aim(0.7, 0.5)
DENSE_INSTRUCTIONS = Aim(1.0, 0.8)  # ad uses each weight once
ARENA = Aim(0.75, 0.5)
CODE = Aim(0.5, 0.3)


def convert(model: Path, target: str, folds: bool) -> Any:
    """The report of a module whose values were verified."""
    with tempfile.TemporaryDirectory() as name:
        config, module = Path(name, "config.yaml"), Path(name, "module")
        config.write_text(f"fold_zero_filters: {json.dumps(folds)}\n")
        golden = model.with_suffix(".golden.npz")
        command: list[str | Path] = ["opwright", "convert", model, "--target", target]
        command += ["--config", config, "--output", module, "--verify"]
        command += [golden] if golden.exists() else []
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads((module / "report.json").read_text())


def row(folder: Path, name: str, target: str, folds: bool) -> str:
    model = folder / f"{name}_int8.tflite"
    baseline = BASELINES[target][name]
    report = convert(model, target, folds)
    measured = report["verification"]
    flash, stack = measured["flash_bytes"], measured["stack_bytes"]
    flash_ratio = flash / (baseline.code + model.stat().st_size)
    speed = DENSE_INSTRUCTIONS if name == "ad" else INSTRUCTIONS
    title = name + ("" if folds else ", zero filters kept")
    cells = [
        title + ("" if measured["golden"] else ", smoke"),
        speed.judge(
            f"{title}, {target}: instructions", measured["instructions"], baseline.instructions
        ),
        ARENA.judge(f"{title}, {target}: arena", report["arena_bytes"], baseline.arena),
        CODE.judge(f"{title}, {target}: code", measured["code_bytes"], baseline.code),
        f"{flash:,} (**{flash_ratio:.2f}x**{'' if flash_ratio < 1 else ', missed'})",
        f"{stack:,}{'' if stack < STACK_LIMIT else ' (missed)'}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="holds kws_int8.tflite and the others, and their .golden.npz"
    )
    parser.add_argument("--target", choices=BASELINES, action="append")
    parser.add_argument("--model", choices=BASELINES["cortex-m4"], action="append")
    options = parser.parse_args()
    for target in options.target or BASELINES:
        print(f"| {target} | Instructions | Arena | Code | Flash | Stack |")
        print("|---|--:|--:|--:|--:|--:|")
        aims = f"{INSTRUCTIONS}; ad {DENSE_INSTRUCTIONS} | {ARENA} | {CODE}"
        print(f"| floor, goal | {aims} | under 1x | under {STACK_LIMIT:,} |", flush=True)
        for name in options.model or BASELINES[target]:
            for folds in (True, False) if name == "vww" else (True,):
                print(row(options.folder, name, target, folds), flush=True)
        print()


if __name__ == "__main__":
    main()
