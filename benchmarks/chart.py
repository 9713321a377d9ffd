"""Draws each speed as a bar, with its floor and its goal."""

from pathlib import Path

import matplotlib
from figures import Figure
from matplotlib import figure as canvas

# Text stays text, and the same figures give the same file.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "opwright", "font.size": 9}
LONGEST_BAR = 4.0


def draw(speeds: list[Figure], path: Path) -> None:
    matplotlib.rcParams.update(STYLE)
    picture = canvas.Figure(figsize=(9, 1 + 0.24 * len(speeds)), layout="constrained")
    axes = picture.subplots()
    rows = range(len(speeds))
    colours = ["#d9705f" if each.verdict == "missed" else "#7fb2dd" for each in speeds]
    axes.barh(rows, [min(each.ratio, LONGEST_BAR) for each in speeds], 0.7, color=colours)
    axes.scatter([each.bound for each in speeds], rows, 110, "black", marker="|", label="floor")
    goals = {row: each.goal for row, each in enumerate(speeds) if each.goal is not None}
    axes.scatter(list(goals.values()), list(goals), 14, "black", label="goal")
    axes.axvline(1, color="grey", linewidth=0.6)
    axes.set_yticks(rows, [f"{each.name} / {each.peer}" for each in speeds])
    axes.secondary_yaxis("right").set_ticks(rows, [f"{each.ratio:.2f}x" for each in speeds])
    axes.set(xlim=(0, LONGEST_BAR), ylim=(len(speeds) - 0.4, -0.6))
    axes.set_xlabel("the peer's time over opwright's")
    picture.legend(loc="outside upper right", ncols=2, frameon=False)
    picture.savefig(path, metadata={"Date": None, "Creator": None})
