"""Deletes each synchronisation call of the examples in turn. The checker must miss none."""

import re
import shutil
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# One build serves all mutants: a variable says which line's call is left out.
SWITCH = """#include <cstdlib>
#include <cstring>
#include <map>
inline bool is_deleted(const char* place) { return std::strcmp(std::getenv("MUTANT"), place) == 0; }
template <typename Tensor>
Tensor& latest_of(const void* queue) {
  static std::map<const void*, Tensor> tensors;
  return tensors[queue];
}
#define ALLOCATE(queue, call) (latest_of<decltype(queue.call)>(&queue) = queue.call)
#define TAKE(place, queue, call) \\
  (is_deleted(place) ? latest_of<decltype(queue.call)>(&queue) : queue.call)
#line 1
"""
STATEMENT = re.compile(
    r"^\s*(?=.*\b(SetFlag|WaitFlag|PipeBarrier|SyncAll|EnQue|FreeTensor|aclrtSynchronizeStream)\b)"
)
DEQUE = re.compile(r"(\w+)\.(DeQue<\w+>\(\))")
ALLOCATION = re.compile(r"(\w+)\.(AllocTensor<\w+>\(\))")

CALLS = {
    "decode_attention": "ops.DecodeAttention(*(ones(2, 2, *axis, 8).astype('f') for axis in "
    "([], [150], [150])), numpy.int32([150, 3]))",
    "flash_attention": "ops.FlashAttention(ones(1, 1, 70, 32), *2 * [ones(1, 1, 130, 32)])",
    "matmul_activation": "ops.MatmulActivation(ones(2048, 16), ones(16, 2048))",
    "snake": "ops.Snake(ones(1_000_000).astype('f'))",
}
SCRIPT = """import numpy, opwright
ones = lambda *shape: numpy.ones(shape, "float16")
ops = opwright.load_ops("libops.so")
"""

# The calls that change nothing, by their text.
REDUNDANT = {
    "gamma_queue_.FreeTensor(gamma);": "it is the kernel's last step, and nothing takes the buffer",
}


def sources_of(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix in (".asc", ".cpp"))


def calls_in(path):
    lines = enumerate(path.read_text().splitlines(), 1)
    return {
        f"{path.name}:{number}": line.strip()
        for number, line in lines
        if STATEMENT.match(line) or DEQUE.search(line)
    }


def add_switches(path):
    lines = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        place = f'"{path.name}:{number}"'
        switched = STATEMENT.sub(f"if (!is_deleted({place})) ", line)
        switched = DEQUE.sub(rf"TAKE({place}, \1, \2)", switched)
        lines.append(ALLOCATION.sub(r"ALLOCATE(\1, \2)", switched))
    path.write_text(SWITCH + "\n".join(lines) + "\n")


@pytest.mark.parametrize(
    "example",
    sorted(path.name for path in EXAMPLES.iterdir() if any(map(calls_in, sources_of(path)))),
)
def test_every_mutant_is_caught_or_redundant(workspace, example):
    folder = shutil.copytree(EXAMPLES / example, workspace.path / example)
    calls = {}
    for path in sources_of(folder):
        if found := calls_in(path):
            calls |= found
            add_switches(path)
    assert len(calls) >= 6

    target = [example]
    if example in CALLS:
        # Or else the compiler would put each PipeBarrier back.
        flags = ["--cce-auto-sync=off"] if "PipeBarrier" in "".join(calls.values()) else []
        workspace.opwright("build", example, "-o", "libops.so", *flags)
        target = ["--", sys.executable, "-c", SCRIPT + CALLS[example]]
    workspace.opwright("check", *target, MUTANT="none")
    missed = {}
    for place, text in calls.items():
        with workspace.start(workspace.program, "check", *target, MUTANT=place) as process:
            process.communicate()
        if process.returncode != (0 if text in REDUNDANT else 3):
            missed[place] = (text, process.returncode)
    assert missed == {}
