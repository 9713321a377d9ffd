"""`opwright test`."""

import argparse
import os
import signal
import sys
from collections import Counter
from dataclasses import replace

from opwright._cases import CORE_COUNTS, Case
from opwright.errors import Error, InvalidArgumentError, UnsupportedError
from opwright.testing import Sweep

EXAMPLE = "Example:\n  opwright new scaled_add && opwright test scaled_add --cases 50 --seed 7"


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def sizes(text: str) -> dict[str, int]:
    pairs = (part.split("=") for part in text.split(",") if part)
    return {name.strip(): positive(size) for name, size in pairs}


def core_counts(text: str) -> list[int]:
    counts = [int(part) for part in text.split(",")]
    if any(count % 2 != 0 or not 2 <= count <= 128 for count in counts):
        raise argparse.ArgumentTypeError("a number of vector cores is even, and from 2 to 128")
    return counts


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "opwright test",
        description="Compare an operator project with its reference.py over many shapes, checked.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("project", metavar="DIR", help="has op_host, op_kernel and reference.py")
    add(
        "--cases", type=positive, default=20, metavar="N", help="for each operator and row of types"
    )
    add("--seed", type=lambda text: abs(int(text)), default=0, metavar="N")
    add("--op", metavar="NAME", help="only this operator")
    add("--types", metavar="TYPE,...", help="only the rows of types that start so")
    add("--sizes", type=sizes, metavar="NAME=N,...", help="only this shape")
    add(
        "--cores",
        type=core_counts,
        default=CORE_COUNTS,
        metavar="N,...",
        help="numbers of vector cores",
    )
    add("--suppressions", default="", metavar="FILE", help="as for opwright check")
    add("-D", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("-I", action="append", default=[], metavar="DIR", help="search a folder for headers")
    add("--cce-auto-sync", choices=["on", "off"], help="as for opwright check")
    return parser.parse_args()


def choose(sweep: Sweep, options: argparse.Namespace) -> list[Case]:
    every = sweep.cases(1 if options.sizes is not None else options.cases, options.cores)
    types = tuple(options.types.split(",")) if options.types else ()
    cases = [
        case
        for case in every
        if options.op in (None, case.operator) and case.types[: len(types)] == types
    ]
    if not cases:
        known = dict.fromkeys(
            f"--op={case.operator} --types={','.join(case.types)}" for case in every
        )
        raise InvalidArgumentError("no case fits. There are:\n  " + "\n  ".join(known))
    if options.sizes is None:
        return cases
    for case in cases:
        if set(dict(case.sizes)) != set(options.sizes):
            raise InvalidArgumentError(
                f"the sizes of {case.operator} are {', '.join(dict(case.sizes))}"
            )
    return [
        replace(case, sizes=tuple(options.sizes.items()), cores=n)
        for case in cases
        for n in options.cores
    ]


def show_progress(text: str) -> None:
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        # A line that wraps could not be erased.
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(f"\r\033[K{text[: columns - 1]}", end="", file=sys.stderr, flush=True)


def test(options: argparse.Namespace) -> int:
    flags = [f"-D{each}" for each in options.D] + [f"-I{each}" for each in options.I]
    flags += [f"--cce-auto-sync={options.cce_auto_sync}"] if options.cce_auto_sync else []
    sweep = Sweep(
        options.project, seed=options.seed, flags=flags, suppressions=options.suppressions
    )
    cases = choose(sweep, options)
    verdicts: dict[str, Counter[str]] = {case.operator: Counter() for case in cases}
    failures: dict[str, str] = {}
    for number, case in enumerate(cases, 1):
        if case.operator in failures:
            continue
        show_progress(f"[{number}/{len(cases)}] {case}")
        outcome = sweep.run(case)
        verdicts[case.operator][outcome.verdict] += 1
        if outcome.is_failure:
            failures[case.operator] = outcome.verdict
            show_progress(f"shrinking {case}")
            explanation = sweep.explain(case, outcome)
            show_progress("")
            print(explanation, end="\n\n", flush=True)
    show_progress("")
    for name, counts in verdicts.items():
        if not counts["passed"]:
            failures.setdefault(name, "refused")
        refused = (
            f", {counts['refused']} refused by its tiling function" if counts["refused"] else ""
        )
        failed = "FAILED after " if name in failures else ""
        print(f"{name}: {failed}{counts['passed']} passed{refused}")
    return 3 if "findings" in failures.values() else 1 if failures else 0


def main() -> int:
    # By an exception, so that the workers and their files go too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        return test(parse())
    except (Error, OSError) as error:
        show_progress("")
        print(f"opwright: {error}", file=sys.stderr)
        return 4 if isinstance(error, UnsupportedError) else 2
    except KeyboardInterrupt:
        show_progress("")
        return 130


if __name__ == "__main__":
    sys.exit(main())
