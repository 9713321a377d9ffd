"""The ratios that have a bound. Benchmarks record them, and `./dev bench all` gathers them."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

JOURNAL_VARIABLE = "OPWRIGHT_BENCH_JOURNAL"


@dataclass(frozen=True)
class Figure:
    """A speed is the peer's time over ours, and its bound a floor. A cost is the other way up."""

    name: str
    peer: str
    ratio: float
    bound: float
    goal: float | None
    is_speed: bool

    def _reaches(self, mark: float) -> bool:
        return self.ratio >= mark if self.is_speed else self.ratio <= mark

    @property
    def verdict(self) -> str:
        if not self._reaches(self.bound):
            return "missed"
        return "goal" if self.goal is not None and self._reaches(self.goal) else "met"

    def record(self) -> None:
        if journal := os.environ.get(JOURNAL_VARIABLE):
            with Path(journal).open("a") as file:
                print(json.dumps(asdict(self)), file=file)


def record_speed(
    name: str, peer: str, ratio: float, floor: float, goal: float | None = None
) -> None:
    Figure(name, peer, float(ratio), floor, goal, is_speed=True).record()


def record_cost(
    name: str, peer: str, ratio: float, limit: float, goal: float | None = None
) -> None:
    Figure(name, peer, float(ratio), limit, goal, is_speed=False).record()


def recorded_in(journal: Path) -> list[Figure]:
    return [Figure(**json.loads(line)) for line in journal.read_text().splitlines()]


def threads_named(count: int) -> str:
    return "1 thread" if count == 1 else f"{count} threads"
