"""Work that never ends, and ways to see what a fault leaves behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import operators
from litert_builder import Builder
from models import parsed

# Gives 7 for a zero. For a one it works until a file `go` appears, and for a two it spins for ever.
MAYBE_ENDLESS = operators.project(
    "MaybeEndless",
    [operators.port("Input", "x", "INT32"), operators.port("Output", "y", "INT32")],
    """#include <unistd.h>
    extern "C" __global__ __aicore__ void kernel(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
      AscendC::TPipe pipe;
      AscendC::TBuf<> buffer;
      pipe.InitBuffer(buffer, 4096);
      const auto* how = (volatile __gm__ int32_t*)x;
      while (AscendC::GetBlockIdx() == 1 && *how == 1 && access("go", F_OK) != 0)
        AscendC::Duplicate(buffer.Get<float>(), 1.0f, 1024);
      while (AscendC::GetBlockIdx() == 1 && *how == 2) {}
      AscendC::SyncAll();
      if (AscendC::GetBlockIdx() == 0) *(__gm__ int32_t*)y = 7;
    }""",
    tiling="context->SetBlockDim(4);",
)


def doubling_onnx():
    """Doubles a number while it is below 100, so for ever if it is zero."""
    text = """net (float[1] x) => (float[1] y) {
      y = Loop ("", yes, x) <
          body = turn (int64 i, bool go, float[1] a) => (bool[1] more, float[1] b) {
            b = Add (a, a)
            more = Less (b, limit)
          }>
    }"""
    return parsed(text, yes=True, limit=np.float32(100)).SerializeToString()


def doubling_litert():
    """The same."""
    graph = Builder()
    number = [1], "float32"
    condition, body = graph.subgraph(), graph.subgraph()
    operands = [condition.input(*number), condition.constant([100], "float32")]
    goes_on = condition.op("LESS", operands, condition.tensor([1], "bool"))
    doubled = body.op("ADD", [body.input(*number)] * 2, body.tensor(*number))
    result = graph.op(
        "WHILE",
        [graph.input(*number, name="x")],
        graph.tensor(*number, name="y"),
        cond_subgraph_index=condition.finish([goes_on]),
        body_subgraph_index=body.finish([doubled]),
    )
    return graph.build([result])


def isolate(workspace):
    """Gives it a folder for temporary files, and a Python that finds these modules."""
    folder = workspace.path.parent / "tmp"
    folder.mkdir()
    workspace.environment["TMPDIR"] = str(folder)
    workspace.environment["OPWRIGHT_PYTHON"] = sys.executable
    workspace.environment["PYTHONPATH"] += os.pathsep + str(Path(__file__).parent)
    return workspace


def leftovers(workspace):
    """Temporary files: in their own folder, in the cache, and beside the outputs."""
    base = workspace.path.parent
    return [
        *(base / "tmp").glob("*"),
        *base.rglob("opwright-??????"),
        *base.rglob(".opwright-????????"),
    ]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def has_worked(process):
    """For far longer than opwright needs to start."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12]) > os.sysconf("SC_CLK_TCK") / 4


def interrupt(workspace, arguments, when, number=signal.SIGINT, kill=os.killpg, **variables):
    """Signals opwright as a terminal does, once `when(process)`. Returns its status."""
    with subprocess.Popen(
        [workspace.program, *arguments],
        cwd=workspace.path,
        env=workspace.environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        # A shell makes its background jobs ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            deadline = time.monotonic() + 600
            while not when(process):
                assert process.poll() is None, process.stdout.read()
                assert time.monotonic() < deadline
                time.sleep(0.01)
            kill(process.pid, number)
            # The pipe closes only when all its children are gone too.
            output = process.communicate(timeout=120)[0]
        except BaseException:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
            raise
    assert b"Traceback" not in output
    assert not leftovers(workspace)
    return process.returncode
