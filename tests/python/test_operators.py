"""Calls operators from Python: what host code and kernels see, and what bad calls say."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import operators
import projects
import pytest

import opwright as ow

pytestmark = pytest.mark.xdist_group("operators")

ONE = np.ones(1, np.int32)


@pytest.fixture(scope="module")
def ops(module_workspace):
    module_workspace.write(
        operators.scaled()
        | operators.ECHO
        | operators.MOODY
        | operators.CHOSEN
        | operators.GATHERED
    )
    return module_workspace.build(".")


def floats(*values):
    return np.array(values, np.float32)


def refused(message):
    return pytest.raises(ow.InvalidArgumentError, match=re.escape(message))


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_a_library_lists_its_operators_with_their_schemas(ops):
    assert list(ops) == ["Chosen", "Echo", "Gathered", "Moody", "Scaled"]
    assert ops.Echo.__doc__.splitlines()[0] == (
        "Echo(x, extra=None, parts: list, limits, count: int, ratio: float = 0.5, "
        'flag: bool = True, word: str = "abc", axes: list[int] = [4, 5]) -> report'
    )
    assert "x: int16 -> y: int16" in ops.Scaled.__doc__
    with pytest.raises(AttributeError, match=r"has no operator Absent\. It has: Chosen, Echo"):
        _ = ops.Absent


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (2, 3, 4), (300, 1000)])
def test_each_data_type_has_its_own_kernel(ops, dtype, shape):
    x = np.random.default_rng(1).uniform(-900, 900, shape).astype(dtype)
    np.testing.assert_array_equal(ops.Scaled(x), 2 * x, strict=True)


def test_views_and_dlpack(ops):
    x = np.arange(60, dtype=np.float32).reshape(6, 10)
    for view in (x.T, x[::-2, 1::3], np.broadcast_to(x[0], (3, 10))):
        np.testing.assert_array_equal(ops.Scaled(view), 2 * view)
    np.testing.assert_array_equal(ops.Scaled(OnlyDlpack(x.T)), 2 * x.T)

    canvas = np.zeros((6, 20), np.float32)
    ops.Scaled(x, out=canvas[:, ::2])
    np.testing.assert_array_equal(canvas[:, ::2], 2 * x)
    assert not canvas[:, 1::2].any()


def test_defaults_and_an_absent_input(ops):
    report = ops.Echo(floats(0), None, [floats(3)], np.array([0, 9]), 6)
    assert report.tolist() == [6, 0.5, 1, ord("a"), 4, 5, 9, 1, 3, -1, 48]


def test_every_kind_of_argument(ops):
    parts = [floats(1, 0), floats(20), floats(300)]
    attributes = {"count": -2, "ratio": 3, "flag": False, "word": "z", "axes": (7, -8)}
    report = ops.Echo(floats(0), floats(12), parts, limits=np.arange(8)[::4], **attributes)
    assert report.tolist() == [-2, 3, 0, ord("z"), 7, -8, 4, 3, 321, 12, 48]


@pytest.mark.usefixtures("ops")
@pytest.mark.parametrize(("soc", "cores"), [("Ascend910B4", 40), ("Ascend910_9391", 48)])
def test_tiling_sees_the_soc(module_workspace, soc, cores):
    script = """import numpy as np, opwright as ow
x = np.ones(1, "f")
print(int(ow.load_ops("libops.so").Echo(x, x, [x], np.arange(2), 0)[-1]))"""
    assert module_workspace.python(script, OPWRIGHT_SOC=soc).stdout == f"{cores}\n"


def test_tiling_keys_and_template_arguments(ops):
    assert [ops.Moody(ONE, key)[0] for key in (1, 7)] == [10, 70]
    assert ops.Chosen(np.ones(2, np.int32), False)[0] == 2
    assert ops.Chosen(np.ones(8, np.int32), True)[0] == -8
    with refused("Chosen: the tiling function chose the tiling key 1, which has no kernel"):
        ops.Chosen(np.ones(4, np.int32), False)


def test_a_workspace_and_an_output_in_place(ops):
    total = np.array([1000], np.int32)
    assert ops.Gathered(total, np.arange(8, dtype=np.int32)) is total
    assert total[0] == 1028


def test_calls_from_several_threads(ops):
    inputs = [np.full(8, value, np.int32) for value in range(200)]
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda x: ops.Gathered(np.zeros(1, np.int32), x)[0], inputs))
    assert totals == [8 * value for value in range(200)]


def test_bad_arguments_are_named(ops):
    with refused("Scaled: the input x is float64, but takes float32 or int16"):
        ops.Scaled(np.ones(3))
    with refused("Scaled: the output y is int16, but takes float32"):
        ops.Scaled(floats(1), out=np.ones(1, np.int16))
    with refused("Scaled: the input x takes NumPy or DLPack arrays on the CPU, not a list"):
        ops.Scaled([1.0])
    with refused("Scaled: the input x is missing"):
        ops.Scaled()
    with refused("Scaled: it has no argument z"):
        ops.Scaled(z=1)
    with refused("Chosen: the attribute negates is missing; it is required, and takes bool"):
        ops.Chosen(ONE)
    with refused("Moody: the attribute key cannot be 'seven'. The operator is Moody(x, key: int"):
        ops.Moody(ONE, "seven")
    with refused("Moody: the input x has rank 1 (shape [1]), but takes rank 3 or more"):
        ops.Moody(ONE, fault="third axis")


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"fault": "fail"}, 'the tiling function failed for x: int32[1], fault = "fail"'),
        ({"fault": "throw"}, "the tiling function threw an exception (out of luck)"),
        ({"fault": "crash"}, "the tiling function crashed"),
        ({"fault": "no blocks"}, "the tiling function left blockDim at 0"),
        ({"fault": "large"}, "the tiling data is too large: it has 40000 bytes, and the limit is"),
        ({"fault": "overrun"}, "the tiling data is too large: it has 100000 bytes"),
        ({"fault": "workspace"}, "the tiling function asks for a workspace of -16 bytes"),
        ({"key": 2}, "the tiling function chose the tiling key 2, which has no kernel. For x: "),
    ],
)
def test_a_bad_tiling_is_named_and_does_no_harm(ops, attributes, message):
    with refused("Moody: " + message):
        ops.Moody(ONE, **attributes)
    assert ops.Moody(ONE)[0] == 10


@pytest.mark.usefixtures("knows_source_lines")
def test_a_fault_has_its_line_also_in_a_library_that_is_loaded_later(ops, workspace):
    line = projects.line_of(operators.MOODY["moody/op_kernel/moody.cpp"], "InitBuffer")
    with pytest.raises(ow.KernelFaultError, match=f"moody.cpp:{line}: InitBuffer"):
        ops.Moody(ONE, 9)
    workspace.write(operators.MOODY)
    with pytest.raises(ow.KernelFaultError, match=f"moody.cpp:{line}: InitBuffer"):
        workspace.build("moody").Moody(ONE, 9)


def test_files_that_are_no_library_of_this_version(workspace):
    table = """#include "opwright/operator_library.h"
        static const ow_library_table table = {OW_LIBRARY_ABI_VERSION + 1};
        extern "C" const ow_library_table* OW_LIBRARY_ENTRY() { return &table; }"""
    workspace.write({"future.cpp": table, "plain.cpp": "int plain;", "text.so": "words"})
    workspace.shell("for f in future plain; do bisheng -shared -fPIC $f.cpp -o $f.so; done")
    with refused("future.so was built for ABI version 2 of operator libraries"):
        ow.load_ops(workspace.path / "future.so")
    with refused("plain.so is no operator library"):
        ow.load_ops(workspace.path / "plain.so")
    for name in ("text.so", "absent.so"):
        with refused(name):
            ow.load_ops(workspace.path / name)
