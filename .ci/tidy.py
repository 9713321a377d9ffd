"""Runs clang-tidy on all C++ code, except for units that passed before with the same contents."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opwright-tidy"
# Highway would otherwise compile each file once for every instruction set.
ONE_SIMD_TARGET = "-DHWY_COMPILE_ONLY_STATIC"

# Following every path takes over an hour on two slow cores, so it is a task of its own.
CHECKS = [] if "--analyse" in sys.argv else ["--checks=-clang-analyzer-*"]


@dataclass
class Unit:
    source: Path
    flags: list[str]


def built_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if "site-packages" in Path(entry["file"]).parts:  # nanobind's own sources
            continue
        words = shlex.split(entry["command"])
        flags = [word for word in words if word.startswith(("-D", "-I", "-std="))]
        flags += [f"-isystem{words[i + 1]}" for i, word in enumerate(words) if word == "-isystem"]
        flags = [flag for flag in flags if not flag.startswith("-DHWY_DISABLED_TARGETS")]
        units.append(Unit(Path(entry["file"]), [*flags, ONE_SIMD_TARGET]))
    return units


def kernel_units(build: Path) -> list[Unit]:
    """The examples and benchmarks, which opwright builds and CMake does not."""
    flags = ["-xc++", "-std=c++17", f"-I{ROOT}/include", f"-I{ROOT}/compat/include"]
    patterns = [f"{top}/**/*.{end}" for top in ("examples", "benchmarks") for end in ("asc", "cpp")]
    sources = [source for pattern in patterns for source in sorted(ROOT.glob(pattern))]
    return [Unit(as_cpp(source, build), flags + extra_flags(source)) for source in sources]


def bridge_unit(build: Path) -> Unit:
    """All that needs PyTorch, as one unit: its headers take long to read."""
    parts = sorted([*ROOT.glob("torch/*.cpp"), *ROOT.glob("compat/include/torch_npu/**/*.h")])
    source = build.resolve() / "torch_bridge.cpp"
    lines = (f'#include "{part}"  // NOLINT(bugprone-suspicious-include)\n' for part in parts)
    source.write_text("".join(lines))
    return Unit(source, [f"-I{ROOT}/include", f"-I{ROOT}/compat/include", *torch_flags()])


def torch_flags() -> list[str]:
    include = Path(sysconfig.get_path("platlib")) / "torch/include"
    return ["-std=c++20", f"-isystem{include}", f"-isystem{include}/torch/csrc/api/include"]


def as_cpp(source: Path, build: Path) -> Path:
    """The source, or a copy in which each launch is a plain call."""
    text, launches = re.subn(r"(\w+)<<<(.*)>>>", r"[](auto...) {}(\2); \1", source.read_text())
    if launches == 0:
        return source
    copy = build.resolve() / f"{source.name}.cpp"
    copy.write_text(text)
    return copy


def extra_flags(source: Path) -> list[str]:
    """What an extension is built with, or what `opwright build` gives an operator's kernel."""
    if "torch_npu/" in source.read_text():
        return torch_flags()
    if source.parent.name != "op_kernel":
        return []
    types = sorted(set(re.findall(r"\bDTYPE_\w+", source.read_text())))
    return ["-includeopwright_ascendc/operator_kernel.h", *(f"-D{name}=half" for name in types)]


def output_of(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def stamp_of(unit: Unit, settings: bytes) -> Path:
    # With comments and macros, which checks read too.
    text = output_of("clang++", "-E", "-frewrite-includes", *unit.flags, str(unit.source))
    contents = settings + " ".join(CHECKS + unit.flags).encode() + text
    return CACHE / hashlib.sha256(contents.replace(bytes(ROOT), b"")).hexdigest()


def passes(unit: Unit, settings: bytes) -> bool:
    stamp = stamp_of(unit, settings)
    if stamp.exists():
        return True
    flags = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", *unit.flags]
    command = ["clang-tidy", "--quiet", *CHECKS, str(unit.source), "--", *flags]
    result = subprocess.run(command, capture_output=True)
    if result.returncode != 0:
        sys.stdout.buffer.write(result.stdout + result.stderr)
        sys.stdout.buffer.flush()
        return False
    stamp.touch()
    return True


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    files = [ROOT / ".clang-tidy", ROOT / "tests/.clang-tidy", Path(__file__)]
    version = output_of("clang-tidy", "--version").split(b"Host CPU")[0]
    settings = version + b"".join(path.read_bytes() for path in files)
    build = Path(sys.argv[1])
    units = [bridge_unit(build), *built_units(build), *kernel_units(build)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: passes(unit, settings), units))
    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
