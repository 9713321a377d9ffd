"""A full disk, too little memory, and folders that cannot be written."""

import os
import shutil

import numpy as np
import pytest
from faults import contents, doubling_litert, isolate, leftovers
from graphs import normal
from models import parsed
from projects import program

HELLO = 'extern "C" int puts(const char*); int main() { puts("up"); }'
# Root may write anywhere, unless it gives that up.
AS_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def workspace(workspace):
    model = parsed(
        "net (float[16, 32] x) => (float[16, 64] y) { y = MatMul (x, w) }", w=normal(32, 64)
    )
    workspace.write({"net.onnx": model.SerializeToString(), "loop.tflite": doubling_litert()})
    workspace.write({"main.cpp": HELLO, "old": "old"})
    np.save(workspace.path / "x.npy", normal(16, 32))
    return isolate(workspace)


def limited(workspace, limit, command, **options):
    return workspace.execute("prlimit", limit, workspace.program, *command.split(), **options)


@pytest.mark.parametrize(
    "command",
    [
        "run net.onnx --input x.npy --output old",
        "compile net.onnx -o old",
        "convert loop.tflite --target host -o out",
        "convert net.onnx --target portable -o module --force",
        "new empty",
        "check --sarif findings.sarif -- true",
    ],
)
def test_a_full_disk_is_named_and_changes_no_output(workspace, command):
    workspace.opwright("env")
    workspace.opwright("convert", "loop.tflite", "--target", "portable", "-o", "module")
    (workspace.path / "empty").mkdir()
    before = contents(workspace.path)
    assert "File too large" in limited(workspace, "--fsize=100", command, status=2).stderr
    assert contents(workspace.path) == before
    assert not leftovers(workspace)
    workspace.opwright(*command.split())


def test_a_full_disk_leaves_the_cache_whole(workspace):
    for limit in [0, 1000, 8000]:
        limited(workspace, f"--fsize={limit}", "run main.cpp", status=2)
        assert not leftovers(workspace)
    assert workspace.opwright("run", "main.cpp").stdout == "up\n"


@pytest.mark.parametrize("command", ["env", "--cmake-dir", "--help", "inspect net.onnx"])
def test_results_that_cannot_be_written_are_a_failure(workspace, command):
    result = workspace.execute(
        "sh", "-c", f'"$0" {command} > /dev/full', workspace.program, status=2
    )
    assert "cannot write to standard output" in result.stderr


def test_a_check_that_cannot_note_its_findings_does_not_pass(workspace):
    workspace.write(
        {"main.asc": program("AscendC::TPipe p; AscendC::TBuf<> b; p.InitBuffer(b, 1 << 20);")}
    )
    workspace.shell("bisheng main.asc -o main")
    script = "trap '' XFSZ; ulimit -f 0; ./main; true"
    assert (
        "is the disk of" in workspace.opwright("check", "--", "sh", "-c", script, status=2).stderr
    )


def test_too_little_memory_is_named(workspace):
    text = "net (float[n, 1] x) => (float[n, n] y) { t = Transpose (x) y = MatMul (x, t) }"
    workspace.write({"square.onnx": parsed(text).SerializeToString()})
    np.save(workspace.path / "side.npy", normal(2**16, 1))
    result = limited(
        workspace,
        f"--as={2**31}",
        "run square.onnx --input side.npy",
        status=2,
        OPWRIGHT_THREADS="2",
    )
    assert "memory" in result.stderr


def test_it_makes_do_with_the_threads_that_it_gets(workspace):
    command = "run net.onnx --input x.npy --output y.npy"
    # A thread's stack is as large as this limit.
    arguments = [f"--stack={2**30}", workspace.program, *command.split()]
    result = workspace.execute("prlimit", f"--as={2**29}", *arguments, status=2)
    assert "cannot start a thread" in result.stderr
    workspace.execute("prlimit", f"--as={2**31}", *arguments, OPWRIGHT_THREADS="8")
    wanted = normal(16, 32) @ normal(32, 64)
    np.testing.assert_allclose(np.load(workspace.path / "y.npy"), wanted, atol=1e-4)


def test_a_read_only_installation_and_cache_serve_what_is_built(workspace, root):
    prefix = workspace.path.parent / "installed"
    for folder in ["bin", "lib", "include", "share"]:
        shutil.copytree(
            root / "build/dev" / folder, prefix / folder, ignore=shutil.ignore_patterns("*.a")
        )
    run = [*AS_USER, prefix / "bin/opwright", "run", "main.cpp"]
    try:
        workspace.execute("chmod", "-R", "a-w", prefix)
        assert workspace.execute(*run).stdout == "up\n"
        workspace.execute("chmod", "-R", "a-w", workspace.cache)
        assert workspace.execute(*run).stdout == "up\n"
        workspace.write({"main.cpp": HELLO.replace("up", "new")})
        assert "set OPWRIGHT_CACHE_DIR" in workspace.execute(*run, status=2).stderr
    finally:
        workspace.execute("chmod", "-R", "u+w", workspace.path.parent)
        shutil.rmtree(prefix)
