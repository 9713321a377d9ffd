"""The cases of a sweep: how they are drawn, and how one that fails is made smaller."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

CORE_COUNTS = (48, 40, 14, 2)
MOST_ELEMENTS = 1 << 20
# One past 255 repeats of 128 halves.
PAST_REPEATS = 255 * 128 + 129
EDGES = sorted({max(2**power + step, 1) for power in range(17) for step in (-1, 0, 1)})


@dataclass(frozen=True)
class Case:
    operator: str
    types: tuple[str, ...]  # of the inputs, and then of the outputs
    sizes: tuple[tuple[str, int], ...]
    cores: int
    seed: int

    def __str__(self) -> str:
        sizes = "x".join(str(size) for _, size in self.sizes)
        return f"{self.operator}-{'-'.join(dict.fromkeys(self.types))}-{sizes}-{self.cores}cores"

    def options(self) -> list[str]:
        sizes = ",".join(f"{name}={size}" for name, size in self.sizes)
        chosen = {"op": self.operator, "types": ",".join(self.types), "sizes": sizes}
        return [
            f"--{k}={v}" for k, v in (chosen | {"cores": self.cores, "seed": self.seed}).items()
        ]

    def with_size(self, axis: int, size: int) -> "Case":
        sizes = list(self.sizes)
        sizes[axis] = (sizes[axis][0], size)
        return replace(self, sizes=tuple(sizes))


def shapes(rank: int, draw: random.Random) -> Iterator[Sequence[int]]:
    """First those at which kernels are known to break, and then random ones without end."""
    yield [1] * rank
    if rank == 0:
        return
    for rows, columns in ((3, 33), (5, 4096), (97, 1001)):
        yield [rows, *[3] * (rank - 2), columns][-rank:]
    for axis in reversed(range(rank)):
        yield [PAST_REPEATS if each == axis else 2 for each in range(rank)]
    while True:
        sizes = [
            draw.choice(EDGES) if draw.random() < 0.5 else round(2 ** draw.uniform(0, 16))
            for _ in range(rank)
        ]
        while math.prod(sizes) > MOST_ELEMENTS:
            axis = draw.randrange(rank)
            sizes[axis] = (sizes[axis] + 1) // 2
        yield sizes


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    """No one size of the result can be lowered to an edge, or by one, and still fail."""
    while True:
        before = case
        for axis in range(len(case.sizes)):
            case = _shrink_axis(case, axis, still_fails)
        if case == before:
            return case


# Failures come and go with the remainders, so bisection alone would stop too early.
def _shrink_axis(case: Case, axis: int, still_fails: Callable[[Case], bool]) -> Case:
    passing, failing = 0, case.sizes[axis][1]
    for size in (edge for edge in EDGES if edge < failing):
        if still_fails(case.with_size(axis, size)):
            failing = size
            break
        passing = size
    while failing - passing > 1:
        middle = (passing + failing) // 2
        if still_fails(case.with_size(axis, middle)):
            failing = middle
        else:
            passing = middle
    return case.with_size(axis, failing)
