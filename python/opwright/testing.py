"""Compares an operator project with its reference.py over many shapes, checked. From pytest:

sweep = Sweep("my_operator")

@pytest.mark.parametrize("case", sweep.cases(), ids=str)
def test_case(case):
    sweep.check(case)
"""

import itertools
import os
import random
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from opwright import _interrupts
from opwright._cases import CORE_COUNTS, Case, shapes, shrink
from opwright.errors import Error, InvalidArgumentError, UnsupportedError

__all__ = ["Case", "Outcome", "Sweep"]

_COMMAND = str(Path(__file__).parent / "bin/opwright")
_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Outcome:
    verdict: str  # passed; refused, by the tiling function; wrong; failed; or findings
    details: str = ""

    @property
    def is_failure(self) -> bool:
        return self.verdict not in ("passed", "refused")

    def is_like(self, other: "Outcome") -> bool:
        kinds = [
            set(re.findall(r"error: .* \[([a-z-]+)\]", each.details)) for each in (self, other)
        ]
        return self.verdict == other.verdict and kinds[0] <= kinds[1]


class _Worker:
    def __init__(self, arguments: Sequence[str], environment: dict[str, str]) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-m", "opwright._worker", str(theirs.fileno()), *arguments]
            self._process = subprocess.Popen(command, env=environment, pass_fds=[theirs.fileno()])
        self._connection = Connection(ours.detach())

    def ask(self, case: Case | None) -> Any:
        """Raises ChildProcessError if the worker has crashed or hangs."""
        try:
            if case is not None:
                self._connection.send(case)
            if not self._connection.poll(_PATIENCE_SECONDS):
                raise ChildProcessError(f"it did not end within {_PATIENCE_SECONDS} seconds")
            answer = self._connection.recv()
        except (EOFError, ConnectionError):
            raise ChildProcessError(
                f"its process ended with status {self._process.wait()}"
            ) from None
        if isinstance(answer, Error):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()


def _clear_journal(folder: Path) -> None:
    """Under `opwright check`, its records go on to that check's."""
    outer = os.environ.get("OPWRIGHT_CHECK_DIR")
    for name in ("findings", "kernels"):
        if outer and (folder / name).exists():
            with Path(outer, name).open("ab", buffering=0) as journal:
                journal.write((folder / name).read_bytes())
        (folder / name).unlink(missing_ok=True)


def _clean_up(workers: dict[int, _Worker], folder: Path) -> None:
    for worker in workers.values():
        worker.stop()
    _clear_journal(folder)
    shutil.rmtree(folder, ignore_errors=True)


class Sweep:
    """Builds the project at once. `flags` go to `opwright build`."""

    def __init__(
        self,
        project: str | os.PathLike[str],
        *,
        seed: int = 0,
        flags: Sequence[str] = (),
        suppressions: str | os.PathLike[str] = "",
    ) -> None:
        self._project = os.fspath(project)
        self._seed = seed
        self._flags = list(flags)
        self._suppressions = os.fspath(suppressions)
        self._reference = Path(project).resolve() / "reference.py"
        if not self._reference.is_file():
            raise InvalidArgumentError(
                f"there is no {self._reference}. It needs a function with the name and the "
                "parameters of each operator; `opwright new` writes an example"
            )
        self._folder = Path(tempfile.mkdtemp(prefix="opwright-test-"))
        self._workers: dict[int, _Worker] = {}
        self._remarks: set[str] = set()
        self._has_run = False
        weakref.finalize(self, _clean_up, self._workers, self._folder)
        self._environment = os.environ | {
            "OPWRIGHT_CHECK_DIR": str(self._folder),
            # pytest and its like extend sys.path without telling child processes.
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        self._library = str(self._folder / "libops.so")
        self._take_findings()  # a bad suppression is refused before the build
        build = [_COMMAND, "build", str(self._reference.parent), "-o", self._library, *flags]
        if status := _interrupts.run(build, env=self._environment).returncode:
            raise (UnsupportedError if status == 4 else InvalidArgumentError)(
                f"{project} did not build"
            )
        self._operators = self._start(CORE_COUNTS[0])
        if not self._operators:
            raise InvalidArgumentError(f"{self._reference} has no function with an operator's name")

    def cases(self, count: int = 20, cores: Sequence[int] = CORE_COUNTS) -> list[Case]:
        """That many for each operator and row of types. They depend only on the seed."""
        cases = []
        for name, (rows, axes) in self._operators.items():
            for types in rows:
                draw = random.Random(f"{self._seed} {name} {types}")
                for index, shape in enumerate(itertools.islice(shapes(len(axes), draw), count)):
                    # The first shapes are chosen for a whole chip.
                    chosen = cores[0] if index < 4 else draw.choice(cores)
                    sizes = tuple(zip(axes, shape, strict=True))
                    cases.append(Case(name, types, sizes, chosen, self._seed))
        return list(dict.fromkeys(cases))

    def run(self, case: Case) -> Outcome:
        if case.cores not in self._workers:
            self._start(case.cores)
        try:
            outcome = Outcome(*self._workers[case.cores].ask(case))
        except (ChildProcessError, Error) as error:
            self._workers.pop(case.cores).stop()
            if isinstance(error, Error):
                raise
            outcome = Outcome("failed", str(error))
        # The first case also shows what goes unchecked.
        if (self._folder / "findings").exists() or not self._has_run:
            self._has_run = True
            if findings := self._take_findings():
                also = outcome.details if outcome.verdict == "wrong" else ""
                return Outcome("findings", (findings + also).strip())
        return outcome

    def explain(self, case: Case, outcome: Outcome) -> str:
        """Shrinks a failure, and says how to repeat it."""
        outcomes = {case: outcome}

        def still_fails(smaller: Case) -> bool:
            if smaller not in outcomes:
                outcomes[smaller] = self.run(smaller)
            return outcomes[smaller].is_like(outcome)

        smallest = shrink(case, still_fails)
        sizes = ", ".join(f"{name}={size}" for name, size in smallest.sizes)
        accepted = [f"--suppressions={self._suppressions}"] if self._suppressions else []
        command = ["opwright", "test", self._project, *self._flags, *accepted, *smallest.options()]
        return (
            f"{case} fails. The smallest shape that does so is {sizes}:\n\n"
            f"{outcomes[smallest].details}\n\nTo repeat it: {shlex.join(command)}"
        )

    def check(self, case: Case) -> Outcome:
        """Raises AssertionError, with the explanation, if the case fails."""
        outcome = self.run(case)
        if outcome.is_failure:
            raise AssertionError(self.explain(case, outcome))
        return outcome

    def _start(self, cores: int) -> dict[str, tuple[list[tuple[str, ...]], tuple[str, ...]]]:
        environment = self._environment | {"OPWRIGHT_CORES": str(cores)}
        self._workers[cores] = _Worker([self._library, str(self._reference)], environment)
        try:
            return dict(self._workers[cores].ask(None))
        except ChildProcessError as error:
            raise InvalidArgumentError(f"{self._reference} did not load: {error}") from None

    def _take_findings(self) -> str:
        command = [_COMMAND, "tool", "findings", str(self._folder), self._suppressions]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode not in (0, 3):
            raise InvalidArgumentError(result.stderr.removeprefix("opwright: ").strip())
        _clear_journal(self._folder)
        if result.stderr and result.stderr not in self._remarks:
            self._remarks.add(result.stderr)
            sys.stderr.write(result.stderr)
        return result.stdout
