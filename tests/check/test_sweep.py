"""`opwright test`, on the project that `opwright new` writes and on faulty copies of it."""

import json
import os
import pty
import random
import shlex
import subprocess
import sys

import pytest

from opwright._cases import Case, shapes, shrink
from opwright.testing import Sweep


def new_project(workspace, **changes):
    workspace.opwright("new", "axpy")
    paths = {
        "kernel": "op_kernel/axpy.cpp",
        "host": "op_host/axpy.cpp",
        "reference": "reference.py",
    }
    for part, (old, new) in changes.items():
        path = workspace.path / "axpy" / paths[part]
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def sweep(workspace, *words, status=0):
    return workspace.opwright("test", *words, status=status, OPWRIGHT_PYTHON=sys.executable)


def test_correct_project_passes_and_shows_progress_only_on_a_terminal(workspace):
    new_project(workspace)
    result = sweep(workspace, "axpy", "--cases=8")
    assert result.stdout == "Axpy: 16 passed\n"
    assert "[1/16]" not in result.stderr

    screen, terminal = pty.openpty()
    command = [workspace.program, "test", "axpy", "--cases=1"]
    environment = workspace.environment | {"OPWRIGHT_PYTHON": sys.executable}
    subprocess.run(command, cwd=workspace.path, env=environment, stderr=terminal, check=True)
    assert b"[2/2] Axpy-float32-1x1-48cores" in os.read(screen, 4096)


def test_wrong_values_are_shrunk_and_the_printed_command_repeats_them(workspace):
    new_project(workspace, kernel=("Add(z, x, z, count)", "Add(z, x, z, count > 36 ? 36 : count)"))
    output = sweep(workspace, "axpy", status=1).stdout
    assert "The smallest shape that does so is rows=2, columns=19" in output
    assert "the output z differs in" in output
    command = shlex.split(output.split("To repeat it: ")[1].splitlines()[0])
    assert "FAILED after 0 passed" in sweep(workspace, *command[2:], status=1).stdout


@pytest.mark.usefixtures("knows_source_lines")
def test_finding_fails_although_the_values_are_right(workspace):
    new_project(workspace, kernel=("AscendC::PipeBarrier<PIPE_V>();", ""))
    output = sweep(workspace, "axpy", "--cce-auto-sync=off", status=3).stdout
    assert "rows=1, columns=1" in output
    assert "axpy/op_kernel/axpy.cpp:44: error: Add (pipe V)" in output
    workspace.write({"known": "pipe-race axpy.cpp"})
    sweep(workspace, "axpy", "--cce-auto-sync=off", "--suppressions=known", "--cases=2")


def test_a_check_around_a_sweep_writes_its_findings_as_sarif(workspace):
    new_project(workspace, kernel=("AscendC::PipeBarrier<PIPE_V>();", ""))
    inner = [workspace.program, "test", "axpy", "--cce-auto-sync=off", "--types=float32"]
    workspace.opwright(
        "check", "--sarif", "found.sarif", "--", *inner, status=3, OPWRIGHT_PYTHON=sys.executable
    )
    (result,) = json.loads((workspace.path / "found.sarif").read_text())["runs"][0]["results"]
    assert result["ruleId"] == "pipe-race"


def test_tiling_that_suits_one_number_of_cores_fails_on_another(workspace):
    new_project(
        workspace,
        host=("DivideUp(tiles, tiles_per_core)", "std::min<uint64_t>(tiles, 48)"),
        kernel=(
            "AscendC::GetBlockIdx() * plan.core_length",
            "AscendC::GetBlockIdx() * plan.core_length % plan.length",
        ),
    )
    sweep(workspace, "axpy", "--sizes=rows=5,columns=4096", "--cores=48")
    output = sweep(workspace, "axpy", "--sizes=rows=5,columns=4096", "--cores=2", status=3).stdout
    assert "[core-race]" in output
    assert "--cores=2" in output


def test_tiling_that_crashes_is_a_failure(workspace):
    new_project(
        workspace,
        host=("  AxpyTilingData tiling;", "  if (length > 4) abort();\n  AxpyTilingData tiling;"),
    )
    assert "rows=1, columns=5" in sweep(workspace, "axpy", status=1).stdout


def test_bad_projects_and_references_are_named(workspace):
    assert "there is no" in sweep(workspace, ".", status=2).stderr
    new_project(workspace, reference=("alpha * y", "alpha * w"))
    assert "name 'w' is not defined" in sweep(workspace, "axpy", status=2).stderr
    assert "--op=Axpy" in sweep(workspace, "axpy", "--op=Other", status=2).stderr


def test_pytest_spreads_the_cases(workspace):
    new_project(workspace)
    test = """import pytest
from opwright.testing import Sweep
sweep = Sweep("axpy")
@pytest.mark.parametrize("case", sweep.cases(6), ids=str)
def test_case(case):
    sweep.check(case)
"""
    workspace.write({"test_axpy.py": test})
    assert (
        "12 passed"
        in workspace.execute(sys.executable, "-m", "pytest", "-n2", "test_axpy.py").stdout
    )


@pytest.mark.parametrize("example", ["decode_attention", "flash_attention", "matmul_activation"])
def test_examples_pass(root, workspace, monkeypatch, example):
    monkeypatch.setenv("OPWRIGHT_CACHE_DIR", str(workspace.cache))
    project = Sweep(root / "examples" / example)
    assert {project.check(case).verdict for case in project.cases(2)} == {"passed"}


def test_shapes_start_with_the_known_traps_and_follow_the_seed():
    def first(seed):
        drawn = shapes(2, random.Random(seed))
        return [next(drawn) for _ in range(30)]

    assert first(1) == first(1) != first(2)
    assert first(1)[0] == [1, 1]
    assert any(rows < 48 and columns % 16 != 0 for rows, columns in first(1)[1:6])
    assert any(columns > 255 * 128 for _, columns in first(1)[:6])


@pytest.mark.parametrize("seed", range(20))
def test_shrinking_finds_a_threshold(seed):
    draw = random.Random(seed)
    limits = [draw.randint(1, 5000) for _ in range(3)]
    case = Case("Op", (), tuple((name, 5000) for name in "abc"), 48, 0)

    def fails(each):
        return all(size >= limit for (_, size), limit in zip(each.sizes, limits, strict=True))

    assert [size for _, size in shrink(case, fails).sizes] == limits
