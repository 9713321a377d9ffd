"""Runs a sweep's cases against the user's reference, in a process that is checked and may crash."""

import inspect
import runpy
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from opwright import _core
from opwright._cases import Case
from opwright.errors import Error, InvalidArgumentError, UnsupportedError

DEFAULT_SIZES = ("rows", "columns")
LAST_PLACES = 16


def is_real(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype == ml_dtypes.bfloat16


@dataclass
class Draw:
    """`draw("x", 2, 3)` gives a random array of the type that the input x has in this case."""

    types: dict[str, str]
    random: np.random.Generator

    def __call__(self, name: str, *shape: int, low: float = -4, high: float = 4) -> NDArray[Any]:
        dtype = np.dtype(self.types[name])
        if is_real(dtype):
            return self.random.uniform(low, high, shape).astype(dtype)
        if dtype.kind == "b":
            return self.random.integers(0, 2, shape).astype(dtype)
        lowest = max(int(low), np.iinfo(dtype).min)
        return self.random.integers(lowest, int(high), shape).astype(dtype)


def difference(got: NDArray[Any], wanted: Any, tolerance: float | None) -> str:
    expected = np.asarray(wanted.detach().double() if hasattr(wanted, "detach") else wanted)
    if got.shape != expected.shape and not got.size == expected.size == 1:
        return f"has the shape {got.shape}, and the reference {expected.shape}"
    expected = expected.reshape(got.shape)
    if tolerance is None:
        one = np.ones((), got.dtype)
        tolerance = LAST_PLACES * float(np.spacing(one)) if is_real(got.dtype) else 0
    if tolerance == 0:
        is_wrong = got != expected.astype(got.dtype)
    else:
        # A sum's error goes with its terms, for which the largest result stands in.
        rounded = expected.astype(got.dtype).astype(np.float64)
        scale = max(np.abs(rounded[np.isfinite(rounded)]).max(initial=0), 1) / LAST_PLACES
        is_wrong = ~np.isclose(got.astype(np.float64), rounded, tolerance, tolerance * scale, True)
    if not is_wrong.any():
        return ""
    first = tuple(int(each) for each in np.argwhere(is_wrong)[0])
    count = f"{is_wrong.sum()} of {got.size} elements"
    return f"differs in {count}; at {list(first)} it is {got[first]}, and not {expected[first]}"


class Project:
    def __init__(self, library: str, reference: str) -> None:
        sys.path.insert(0, str(Path(reference).parent))
        self.module = runpy.run_path(reference)
        self.operators = _core.load_operators(library.encode(errors="surrogateescape"))
        self.ports = _core.describe_operators(library.encode(errors="surrogateescape"))

    def describe(self) -> dict[str, tuple[list[tuple[str, ...]], tuple[str, ...]]]:
        """The rows of types and the names of the sizes, for each operator with a reference."""
        return {
            name: ([tuple(row) for row in rows], self.sizes_of(name))
            for name, (_, _, rows) in self.ports.items()
            if name in self.module
        }

    def sizes_of(self, name: str) -> tuple[str, ...]:
        make = self.module.get(f"{name}_arguments")
        return tuple(inspect.signature(make).parameters)[1:] if make else DEFAULT_SIZES

    def arguments_of(self, case: Case) -> dict[str, Any]:
        inputs = self.ports[case.operator][0]
        types = dict(zip(inputs, case.types, strict=False))
        draw = Draw(types, np.random.default_rng(case.seed))
        if make := self.module.get(f"{case.operator}_arguments"):
            return dict(make(draw, **dict(case.sizes)))
        shape = [size for _, size in case.sizes]
        return {
            name: [draw(name, *shape), draw(name, *shape)] if is_list else draw(name, *shape)
            for name, is_list in inputs.items()
        }

    def for_reference(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.for_reference(each) for each in value]
        if not isinstance(value, np.ndarray):
            return value
        wide = value.astype(
            np.float32 if is_real(value.dtype) and value.itemsize < 4 else value.dtype
        )
        return self.module["torch"].from_numpy(wide) if "torch" in self.module else wide

    def run(self, case: Case) -> tuple[str, str]:
        """Returns "passed", "refused", "wrong" or "failed", and the details."""
        arguments = self.arguments_of(case)
        given = {name: self.for_reference(value) for name, value in arguments.items()}
        expected = self.module[case.operator](**given)
        outputs = self.ports[case.operator][1]
        wanted = list(expected) if len(outputs) > 1 else [expected]
        if len(wanted) != len(outputs):
            raise ValueError(
                f"it gives {len(wanted)} results, for the outputs {', '.join(outputs)}"
            )
        try:
            results = self.call(case, arguments, wanted)
        except Error as error:
            return self.judge(case, error), str(error)
        tolerance = self.module.get("TOLERANCES", {}).get(case.operator)
        for name, got, each in zip(outputs, results, wanted, strict=True):
            for pair in zip(got, each, strict=True) if outputs[name] else [(got, each)]:
                if problem := difference(*pair, tolerance):
                    return "wrong", f"the output {name} {problem}"
        return "passed", ""

    def call(self, case: Case, arguments: dict[str, Any], wanted: list[Any]) -> list[Any]:
        operator: Callable[..., Any] = self.operators[case.operator][0]
        outputs = self.ports[case.operator][1]
        try:
            results = operator(**arguments)
        except InvalidArgumentError as error:
            if "pass that output" not in str(error):
                raise
            types = case.types[-len(outputs) :]
            out = [
                [np.zeros(np.shape(part), dtype) for part in each]
                if is_list
                else np.zeros(np.shape(each), dtype)
                for each, dtype, is_list in zip(wanted, types, outputs.values(), strict=True)
            ]
            results = operator(**arguments, out_=out if len(out) > 1 else out[0])
        return list(results) if len(outputs) > 1 else [results]

    def judge(self, case: Case, error: Error) -> str:
        if f"{case.operator}: the tiling function failed" in str(error):
            return "refused"
        if isinstance(error, InvalidArgumentError) and "tiling" not in str(error):
            raise InvalidArgumentError(
                f"{error}\nA function {case.operator}_arguments(draw, SIZE, ...) in reference.py "
                "says what to call it with"
            )
        if isinstance(error, UnsupportedError):
            raise error
        return "failed"


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with Connection(int(sys.argv[1])) as parent:
        try:
            project = Project(sys.argv[2], sys.argv[3])
            parent.send(project.describe())
            while True:
                parent.send(project.run(parent.recv()))
        except EOFError:
            return
        except Error as error:
            parent.send(error)
        except Exception:
            parent.send(InvalidArgumentError(f"reference.py failed:\n{traceback.format_exc(-3)}"))


if __name__ == "__main__":
    main()
