"""Ctrl-C ends every command, and leaves nothing half made."""

import os
import shutil
import signal

import numpy as np
import pytest
from faults import (
    MAYBE_ENDLESS,
    contents,
    doubling_litert,
    doubling_onnx,
    has_worked,
    interrupt,
    isolate,
)
from projects import program

# Writes a part of its object, and then takes for ever.
STALLING_COMPILER = """#!/bin/bash
if [[ " $* " == *" -c "* && -n $STALL ]]; then
  echo part > "${@: -1}"
  : > "$STALL"
  exec sleep 1000
fi
exec g++ "$@"
"""
NEGATE = """#include "acl/acl.h"
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y) {
  AscendC::GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)x);
  out.SetGlobalBuffer((__gm__ float*)y);
  for (int i = 0; i < 8; ++i) out.SetValue(i, -in.GetValue(i));
}
int main() {
  float values[8] = {};
  uint8_t* x;
  uint8_t* y;
  aclrtMalloc((void**)&x, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&y, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(x, 32, values, 32, ACL_MEMCPY_HOST_TO_DEVICE);
  negate<<<1, nullptr, nullptr>>>(x, y);
  aclrtSynchronizeDevice();
  aclrtMemcpy(values, 32, y, 32, ACL_MEMCPY_DEVICE_TO_HOST);
}
"""
REFERENCE = """import numpy as np, os, pathlib
def MaybeEndless_arguments(draw, size):
    return {"x": np.int32([1])}
def MaybeEndless(x):
    pathlib.Path(os.environ["STARTED"]).touch()
    return x
"""


@pytest.fixture
def workspace(workspace):
    return isolate(workspace)


def stall(workspace, name, script):
    """Puts a program first in PATH. Returns the file that it makes once it stalls."""
    folder = workspace.path.parent / "bin"
    folder.mkdir()
    (folder / name).write_text(script)
    (folder / name).chmod(0o755)
    workspace.environment["PATH"] = f"{folder}:{workspace.environment['PATH']}"
    return folder / "stalled"


def test_while_a_program_compiles_and_then_it_runs(workspace):
    mark = stall(workspace, "slow++", STALLING_COMPILER)
    workspace.environment["CXX"] = "slow++"
    workspace.write({"main.cpp": 'extern "C" int puts(const char*); int main() { puts("up"); }'})
    for verb in ["run", "check"]:
        status = interrupt(workspace, [verb, "main.cpp"], lambda _: mark.exists(), STALL=str(mark))
        assert status == -signal.SIGINT
        mark.unlink()
    assert workspace.opwright("run", "main.cpp").stdout == "up\n"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["build", "maybe_endless", "-o", "lib.so"], -signal.SIGINT),
        (["test", "maybe_endless"], 130),
    ],
)
def test_while_an_operator_compiles(workspace, arguments, status):
    mark = stall(workspace, "slow++", STALLING_COMPILER)
    workspace.write(MAYBE_ENDLESS | {"maybe_endless/reference.py": "", "lib.so": b"\x7fELF old"})
    before = contents(workspace.path)
    options = {"STALL": str(mark), "CXX": "slow++"}
    assert interrupt(workspace, arguments, lambda _: mark.exists(), **options) == status
    assert contents(workspace.path) == before
    assert not list(workspace.cache.rglob("*.o"))


def test_while_an_operator_is_swept(workspace):
    workspace.write(MAYBE_ENDLESS | {"maybe_endless/reference.py": REFERENCE})
    mark = workspace.path / "started"
    for number, kill in [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)]:
        status = interrupt(
            workspace,
            ["test", "maybe_endless"],
            lambda _: mark.exists(),
            number,
            kill,
            STARTED=str(mark),
        )
        assert status == 128 + number
        mark.unlink()


def test_while_a_kernel_runs(workspace):
    body = """AscendC::TPipe pipe;
        AscendC::TBuf<> buffer;
        pipe.InitBuffer(buffer, 4096);
        fclose(fopen("started", "w"));
        while (true) AscendC::Duplicate(buffer.Get<float>(), 1.0f, 1024);"""
    workspace.write({"main.asc": program(body)})
    mark = workspace.path / "started"
    for arguments in [["run", "main.asc"], ["check", "main.asc", "--json", "found.json"]]:
        assert interrupt(workspace, arguments, lambda _: mark.exists()) == -signal.SIGINT
        mark.unlink()
    assert not (workspace.path / "found.json").exists()


@pytest.mark.parametrize(
    "command",
    [
        "run loop.onnx --input x.npy --output out",
        "run loop.tflite --input x.npy --output out",
        "bench loop.onnx --input x.npy",
        "bench loop.tflite --input x.npy",
    ],
)
def test_while_a_model_loops(workspace, command):
    workspace.write({"loop.onnx": doubling_onnx(), "loop.tflite": doubling_litert()})
    workspace.write({"out": "old"})
    np.save(workspace.path / "x.npy", np.float32([0]))
    before = contents(workspace.path)
    assert interrupt(workspace, command.split(), has_worked) == -signal.SIGINT
    assert contents(workspace.path) == before


def test_while_a_module_is_verified(workspace):
    workspace.write({"loop.tflite": doubling_litert()})
    np.savez(workspace.path / "golden.npz", x=np.float32([0]), y=np.float32([0]))
    script = f'#!/bin/sh\n: > "$STALL"\nexec {shutil.which("timeout")} "$@"\n'
    mark = stall(workspace, "timeout", script)
    before = contents(workspace.path)
    arguments = [
        "convert",
        "loop.tflite",
        "--target",
        "host",
        "-o",
        "out",
        "--verify",
        "golden.npz",
    ]
    assert (
        interrupt(workspace, arguments, lambda _: mark.exists(), STALL=str(mark)) == -signal.SIGINT
    )
    assert contents(workspace.path) == before


def test_while_torchify_builds(workspace):
    workspace.write({"main.asc": NEGATE})
    mark = stall(workspace, "cmake", '#!/bin/sh\n: > "$STALL"\nexec sleep 1000\n')
    before = contents(workspace.path)
    options = {"STALL": str(mark), "OPWRIGHT_PYTHON": "true"}
    assert (
        interrupt(workspace, ["torchify", "."], lambda _: mark.exists(), **options)
        == -signal.SIGINT
    )
    assert contents(workspace.path) == before


def test_between_two_programs_that_it_runs(workspace):
    # opwright loads the host code, and so runs this itself.
    files = dict(MAYBE_ENDLESS)
    files["maybe_endless/op_host/signal.cpp"] = "#include <signal.h>\nint sent = raise(SIGINT);"
    workspace.write(files)
    before = contents(workspace.path)
    arguments = ["build", "maybe_endless", "-o", "lib.so"]
    status = interrupt(workspace, arguments, lambda _: True, kill=lambda *_: None)
    assert status == -signal.SIGINT
    assert contents(workspace.path) == before
