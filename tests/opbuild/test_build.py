"""`opwright build` and `opwright new`."""

import sys

import numpy as np
import operators
import pytest

import opwright as ow

X = np.array([1, 2, 3], np.float32)


@pytest.mark.usefixtures("compiler")
def test_projects_that_reuse_names_share_a_library(workspace):
    workspace.write(operators.scaled() | operators.scaled("Tripled", factor="3"))
    ops = workspace.build("scaled", "tripled", "-DFACTOR=5")
    assert ops.Scaled(X).tolist() == [5, 10, 15]
    assert ops.Tripled(X).tolist() == [3, 6, 9]


def test_a_rebuilt_library_is_loaded_anew(workspace):
    workspace.write(operators.scaled())
    before = workspace.build(".")
    after = workspace.build(".", "-DFACTOR=4")
    assert (before.Scaled(X)[0], after.Scaled(X)[0]) == (2, 4)


def test_the_two_folders_may_lie_apart_and_other_chips_are_skipped(workspace):
    host, kernel = operators.scaled().values()
    workspace.write(
        {
            "hosts/op_host/scaled.cpp": host.replace("\n", "\r\n").encode("utf-8-sig"),
            "hosts/op_host/arch35/scaled.cpp": "#error for another chip",
            "kernels/op_kernel/scaled.cpp": ("// 算子\n" + kernel).encode("gbk"),
        }
        | operators.scaled("Other", factor="no_such_name", folder="hosts/other", chip="ascend310p")
    )
    (workspace.path / "hosts/other").rename(workspace.path / "other")
    ops = workspace.build(".")
    assert list(ops) == ["Scaled"]
    assert workspace.build("hosts", "kernels").Scaled(X).tolist() == [2, 4, 6]


def test_operators_of_a_tree_share_headers_and_kernels(workspace):
    host, kernel = operators.scaled().values()
    workspace.write(
        {
            "tree/common/op_kernel/factor.h": "#define FACTOR 7",
            "tree/first/op_host/scaled.cpp": host,
            "tree/second/op_kernel/scaled.cpp": '#include "common/op_kernel/factor.h"\n' + kernel,
        }
    )
    assert workspace.build("tree/first").Scaled(X).tolist() == [7, 14, 21]


def test_a_stale_launch_beside_the_kernel_is_no_error(workspace):
    files = operators.scaled()
    files["scaled/op_kernel/scaled.cpp"] += "void go(void* s) { kernel<<<1, nullptr, s>>>(gone); }"
    workspace.write(files)
    assert workspace.build(".").Scaled(X).tolist() == [2, 4, 6]


def test_a_kernel_may_be_named_like_a_maths_function_and_compute_its_keys(workspace):
    for name, text in operators.MOODY.items():
        computed = text.replace("IS(7)", "IS(3 + 4)").replace("void moody(", "void sqrt(")
        workspace.write({name: "#include <cmath>\n" + computed})
    moody = workspace.build(".").Moody
    assert moody(np.ones(1, np.int32), 7)[0] == 70
    with pytest.raises(ow.InvalidArgumentError, match="tiling key 2, which has no kernel"):
        moody(np.ones(1, np.int32), 2)


def test_a_library_needs_only_the_core_and_exports_only_its_entry(workspace):
    workspace.write(operators.scaled())
    workspace.build(".")
    needed = workspace.execute("readelf", "-d", "libops.so").stdout
    assert "[libopwright.so.0]" in needed
    assert "acl" not in needed
    exported = workspace.execute("nm", "-D", "--defined-only", "-j", "libops.so").stdout
    assert exported.split() == ["opwright_library"]


def test_aclnn_functions(workspace):
    workspace.write(operators.scaled() | {"main.cpp": operators.ACLNN_CALLER})
    workspace.opwright("build", "scaled", "-o", "libops.so", "--aclnn", "include")
    workspace.shell("bisheng -std=c++11 -Iinclude main.cpp ./libops.so -o app")
    assert workspace.execute("./app").stdout == "2 4 6 8\n"
    message = workspace.execute("./app", "ints", status=1).stdout
    assert "Scaled: the input x is int32, but takes float32 or int16" in message


def changed(old, new):
    return {name: text.replace(old, new) for name, text in operators.scaled().items()}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "has no op_host or op_kernel folder"),
        (operators.scaled() | operators.scaled(folder="again"), "Scaled is defined twice"),
        (changed("OP_ADD(Scaled);", ""), "no host source defines an operator"),
        (changed("__global__", ""), "the operator Scaled has no kernel"),
        (changed("GM_ADDR t)", "GM_ADDR t, GM_ADDR)"), "the kernel has 5 parameters"),
        (changed("GM_ADDR, GM_ADDR t)", "GM_ADDR t)"), "the kernel has 3 parameters"),
        (changed("data.count);", "data.cuont);"), "scaled.cpp did not compile for Scaled(x: "),
        (changed("REGISTER_TILING_DATA_CLASS(Scaled, Data)", ""), "has no type to read"),
        (changed("ge::FORMAT_ND, ", "ge::FORMAT_ND, " * 2), "the OpDef of Scaled"),
    ],
)
def test_a_bad_project_is_refused_and_the_old_library_stays(workspace, files, message):
    workspace.write(files | {"libops.so": b"\x7fELF old"})
    assert message in workspace.opwright("build", ".", "-o", "libops.so", status=2).stderr
    assert (workspace.path / "libops.so").read_bytes() == b"\x7fELF old"


def test_a_source_is_not_taken_for_the_output(workspace):
    workspace.write(operators.scaled())
    result = workspace.opwright("build", ".", "-o", "scaled/op_host/scaled.cpp", status=2)
    assert "exists and is no library" in result.stderr


def test_a_new_project_passes_and_packages(workspace):
    workspace.opwright("new", "scaled-add")
    assert workspace.execute(sys.executable, "scaled-add/test.py").stdout == "passed\n"
    workspace.shell("bash scaled-add/build.sh")
    assert list(workspace.path.glob("scaled-add/build_out/*.run"))
    assert "exists already" in workspace.opwright("new", "scaled-add", status=2).stderr
    assert "cannot name an operator" in workspace.opwright("new", "2 + 2", status=2).stderr
