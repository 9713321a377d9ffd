"""`opwright run` and `opwright env`."""

import signal

import projects
import pytest
from projects import program

HELLO = program('printf("hello %d\\n", AscendC::GetBlockIdx());', blocks=2)


@pytest.mark.parametrize("shape", [(), (3, 1001), (1, 7552)])
def test_the_example_agrees_with_its_reference(workspace, root, compiler, shape):
    result = workspace.opwright("run", root / "examples/add_rms_norm", "--", *shape)
    assert result.stdout.endswith("passed\n")
    assert result.stderr == ""


def test_definitions_include_folders_and_arguments_arrive_as_given(workspace):
    workspace.write({"some headers/word.h": '#define WORD "header"\n'})
    source = """#include <cstdio>
        #include "word.h"
        int main(int, char** v) { std::printf("%s|%s|%d|%s|%s", WORD, TEXT, FLAG, v[1], v[2]); }"""
    flags = ['-DTEXT="a b;$c"', "-D", "FLAG", "-I", "some headers", "--", "x y", "--help"]
    assert workspace.run_source(source, *flags).stdout == "header|a b;$c|1|x y|--help"


def test_a_build_is_cached_until_something_that_it_reads_changes(workspace):
    def run(value, *flags):
        workspace.write({"value.h": f"constexpr int kValue = {value};"})
        source = program('printf("%d", kValue + EXTRA);', '#include "value.h"')
        result = workspace.run_source(source, *flags, ASCEND_GLOBAL_LOG_LEVEL="1")
        return result.stdout, "compiling" in result.stderr

    assert run(1, "-DEXTRA=0") == ("1", True)
    assert run(1, "-DEXTRA=0") == ("1", False)
    assert run(2, "-DEXTRA=0") == ("2", True)
    assert run(2, "-DEXTRA=5") == ("7", True)
    assert sorted(path.name for path in workspace.path.iterdir()) == ["main.asc", "value.h"]


@pytest.mark.parametrize("target", ["main.asc", "."])
def test_builds_at_once_share_the_cache(workspace, target):
    cmake = """cmake_minimum_required(VERSION 3.16)
        find_package(ASC REQUIRED)
        project(hello LANGUAGES ASC)
        add_executable(hello main.asc)"""
    workspace.write({"main.asc": HELLO, "CMakeLists.txt": cmake})
    processes = [workspace.start(workspace.program, "run", target) for _ in range(4)]
    assert [process.communicate() for process in processes] == [("hello 0\nhello 1\n", "")] * 4
    assert not list(workspace.cache.glob("*/opwright-*"))


def test_a_folder_may_include_its_kernel_from_its_host_file(workspace):
    host = projects.scale_host(
        '#include "../op_kernel/scale.asc"', "scale<<<2, nullptr, stream>>>(data, 8, scaling);"
    )
    workspace.write(
        {
            "op_kernel/scale.asc": projects.SCALE_KERNEL,
            "op_kernel/scale.h": projects.SCALE_HEADER,
            "op_host/main.asc": host,
        }
    )
    assert workspace.opwright("run", ".", "-I", "op_kernel").stdout == projects.SCALE_OUTPUT


def test_exit_statuses(workspace):
    workspace.run_source("int main() { return 3; }", status=1)
    crashed = workspace.run_source("int main() { __builtin_abort(); }", status=1)
    assert "signal" in crashed.stderr
    workspace.shell("exit 7", status=7)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["run"], 2, "needs a source file"),
        (["run", "absent.asc"], 2, "absent.asc"),
        (["run", "notes.txt"], 2, "put -- before it"),
        (["run", "empty"], 2, "no .asc"),
        (["run", "KERNEL.ASC"], 2, "no main function"),
        (["run", "main.asc", "-I", "nowhere"], 2, "nowhere"),
        (["run", "--", "no-such-command"], 2, "no-such-command"),
        (["run", "net.onnx"], 2, "net.onnx is empty"),
        (["run", "net.tflite"], 2, "net.tflite: it is cut short"),
        (["frobnicate"], 2, "frobnicate"),
    ],
)
def test_bad_usage_is_named(workspace, arguments, status, cause):
    workspace.write(dict.fromkeys(["notes.txt", "net.onnx", "empty/README", "KERNEL.ASC"], ""))
    workspace.write({"main.asc": HELLO, "net.tflite": b"\x1c\0\0\0TFL3"})
    result = workspace.opwright(*arguments, status=status)
    assert cause in result.stderr
    assert result.stdout == ""


def test_a_missing_compiler_or_cache_is_named(workspace):
    def cause(**variables):
        return workspace.run_source(HELLO, status=2, **variables).stderr

    assert "g++-99" in cause(CXX="g++-99")
    assert "no C++ compiler" in cause(PATH="/nonexistent", CXX="")
    assert "OPWRIGHT_CACHE_DIR" in cause(OPWRIGHT_CACHE_DIR="main.asc/cache")


def test_ending_opwright_ends_its_program(workspace):
    source = (
        "#include <cstdio>\n#include <unistd.h>\n"
        'int main() { std::puts("up"); std::fflush(stdout); pause(); }'
    )
    workspace.write({"main.asc": source})
    with workspace.start(workspace.program, "run", "main.asc") as process:
        assert process.stdout.readline() == "up\n"
        process.terminate()
        # The pipes close only when the program is gone too.
        process.communicate(timeout=60)
    assert process.returncode == -signal.SIGTERM


def test_env_prints_what_run_sets(workspace):
    cache = {"OPWRIGHT_CACHE_DIR": str(workspace.path / "it's $here")}
    show = "printenv ASCEND_HOME_PATH PATH LD_LIBRARY_PATH CMAKE_PREFIX_PATH"
    script = f'eval "$("$0" env)"; {show}'
    evaluated = workspace.execute("sh", "-ec", script, workspace.program, **cache)
    assert evaluated.stdout == workspace.shell(show, **cache).stdout
    assert "it's $here" in evaluated.stdout


def test_the_soc_decides_the_cores_and_a_foreign_one_gets_one_line(workspace):
    source = program(
        'if (AscendC::GetBlockIdx() == 0) printf("%s", aclrtGetSocName()); AscendC::SyncAll();',
        blocks=48,
    )
    assert workspace.run_source(source).stdout == "Ascend910B1"
    smaller = workspace.run_source(source, "--soc", "Ascend910B4", status=1)
    assert "cores 40-47 not started" in smaller.stderr
    foreign = workspace.run_source(source, "--soc", "Ascend310P3")
    assert foreign.stdout == "Ascend310P3"
    assert foreign.stderr.count("\n") == 1
    assert "Ascend310P3 is not modelled" in foreign.stderr


def test_logs_obey_the_level_and_the_destination(workspace):
    def run(**variables):
        return workspace.run_source(program("AscendC::Trap();"), status=1, **variables)

    assert run().stderr.startswith("[ERROR] opwright: kernel probe")
    assert run(ASCEND_GLOBAL_LOG_LEVEL="4").stderr == ""
    moved = run(ASCEND_GLOBAL_LOG_LEVEL="1", ASCEND_SLOG_PRINT_TO_STDOUT="1")
    assert "[INFO] opwright: launching kernel probe" in moved.stdout
    assert moved.stderr == ""
    assert "ASCEND_GLOBAL_LOG_LEVEL=loud" in run(ASCEND_GLOBAL_LOG_LEVEL="loud").stderr


def test_work_that_is_queued_at_exit_still_runs(workspace):
    source = HELLO.replace("aclrtSynchronizeDevice() != ACL_SUCCESS", "0")
    assert workspace.run_source(source).stdout == "hello 0\nhello 1\n"
