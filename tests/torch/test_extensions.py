import json
import sys
import textwrap

import extension
import pytest

pytestmark = pytest.mark.xdist_group("torch extension")

START = """import torch, torch_npu
from pytest import raises
torch.ops.load_library("build/libmine.so")
run = torch.ops.mine.run
values = torch.arange(64.0)
x = values.npu()
def expect(result, expected):
    torch.testing.assert_close(result.cpu(), expected)
"""


@pytest.fixture(scope="module")
def project(module_workspace):
    files = {"mine.asc": extension.SOURCE, "plain.cpp": extension.PLAIN}
    module_workspace.write(files | {"CMakeLists.txt": extension.CMAKE})
    module_workspace.shell(f'cmake -B build -DPYTHON="{sys.executable}" && cmake --build build')
    return module_workspace


def run(project, script, *verb, **options):
    project.write({"main.py": START + textwrap.dedent(script)})
    return project.opwright(*verb or ["run"], "--", sys.executable, "main.py", **options)


def findings_of(project, script, status=3):
    run(project, script + "\nopen('done', 'w')", "check", "--json", "found.json", status=status)
    (project.path / "done").unlink()
    return json.loads((project.path / "found.json").read_text())["findings"]


def lines_of(project, finding):
    places = [(project.path / each["file"], each["line"]) for each in finding["locations"]]
    return "\n".join(file.read_text().splitlines()[line - 1] for file, line in places)


RIGHT = """
for way in "12368":
    expect(run(run(x + 1, way), way) * 3, (values + 1) * 12)
for way in ("held", "direct"):
    expect(run(x, way), values)
# The blocking copy has drained the queue, and the other work touches nothing of the kernel's.
fresh, other = values.npu(), x + 1
expect(run(fresh, "4"), values * 2)

side = torch.npu.Stream()
y = run(x, "3")
side.wait_stream(torch.npu.current_stream())
with torch.npu.stream(side):
    z = run(y, "1")
y.record_stream(side)
del y
torch.empty_like(x).zero_()
torch.npu.current_stream().wait_stream(side)
expect(z, values * 4)

graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    y = run(run(run(x, "1") + 1, "3"), "2")
for number in (1, 2):
    x.fill_(number)
    graph.replay()
    expect(y, torch.full([64], 8.0 * number + 4))
del graph, y
"""


def test_the_right_ways_give_right_results(project):
    script = """
        with raises(RuntimeError, match="twice waits inside the task queue.*stream.false."):
            run(x, "5").cpu()
        with raises(RuntimeError, match="Failing has failed: its function has returned 7"):
            run(x, "failing").cpu()
        graph = torch.npu.NPUGraph()
        with raises(RuntimeError, match="aclrtMemcpy.*by value"), torch.npu.graph(graph):
            run(x, "upload")

        # An entry takes its time on another thread, and only a drain waits for it.
        torch.npu.empty_cache()
        ones = torch.ones(64).npu()
        late = run(ones, "slow")
        early = run(late, "4")
        expect(run(late, "2"), torch.full([64], 4.0))
        assert not early.cpu().equal(torch.full([64], 4.0))

        import ctypes
        plain = ctypes.CDLL("build/libmine.so").current_stream
        plain.restype = ctypes.c_void_p
        with torch.npu.stream(torch.npu.Stream()):
            assert plain() == torch.npu.current_stream().npu_stream
        model = torch.compile(lambda x: run(x, "2") + 1, backend="npugraph_ex", fullgraph=True)
        for number in range(3):
            expect(model(x + number), (values + number) * 2 + 1)
    """
    run(project, RIGHT + "x = values.npu()" + textwrap.dedent(script))


def test_the_right_ways_give_no_finding(project):
    assert findings_of(project, RIGHT, status=0) == []


WRONG = """
run(x + 1, "4").cpu()  # the producer
run(x, "7").cpu()
with raises(RuntimeError):
    run(x, "5").cpu()
run(x, "dropped").cpu()
run(x, "overrun")
with raises(RuntimeError), torch.npu.graph(torch.npu.NPUGraph()):
    run(x, "upload")
with raises(RuntimeError), torch.npu.graph(torch.npu.NPUGraph()):
    x.nonzero()

side = torch.npu.Stream()
y = x * 3
with torch.npu.stream(side):
    run(y, "1")  # with no wait
torch.npu.synchronize()
with torch.npu.stream(side):
    run(y, "2")
del y  # with no record_stream
torch.empty_like(x)
"""


@pytest.mark.usefixtures("knows_source_lines")
def test_each_wrong_way_is_one_finding(project):
    expected = [
        ("launch-order", ['way == "4"', "the producer"], "stream(true)"),
        ("launch-order", ["// the fill", "behind the fill"], "stream(true)"),
        ("deadlock", ['way == "5"'], "stream(false)"),
        ("use-after-free", ['way == "dropped"'], "by value"),
        ("out-of-bounds", ["DataCopy(y"], "32 bytes past the end"),
        ("capture", ["aclrtMemcpy"], "aclrtMemcpyAsync"),
        ("capture", ["x.nonzero()"], "aten::nonzero"),
        ("stream-race", ['way == "1"', "y = x * 3"], "wait_stream"),
        ("use-after-free", ['way == "2"'], "record_stream"),
    ]
    found = [
        (each["kind"], lines_of(project, each), each["message"] + each["remedy"])
        for each in findings_of(project, WRONG)
    ]
    for kind, lines, words in expected:
        assert any(
            kind == a and all(line in b for line in lines) and words in c for a, b, c in found
        ), (kind, lines, found)
    assert len(found) == len(expected)


def test_without_the_queue_every_way_is_ordered(project):
    script = 'for way in "457": expect(run(x + 1, way), values * 2 + 2)'
    run(project, script, "check", TASK_QUEUE_ENABLE="0")


SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
import torch_npu
from torch_npu.utils.cpp_extension import NpuExtension

module = NpuExtension("streams", ["streams.cpp"], extra_compile_args=["-std=c++17", "-O0", "-g0"])
setup(name="streams", ext_modules=[module], cmdclass={"build_ext": BuildExtension})
"""
MODULE = """#include <pybind11/pybind11.h>
#include "torch_npu/csrc/core/npu/NPUStream.h"
PYBIND11_MODULE(streams, m) {
  m.def("current", [] { return intptr_t(c10_npu::getCurrentNPUStream().stream()); });
}
"""
TEST = """
import torch, torch_npu, streams
from torch_npu.testing.testcase import TestCase, run_tests

class Test(TestCase):
    def test_stream(self):
        with torch_npu.npu.stream(torch.npu.Stream()):
            self.assertEqual(streams.current(), torch.npu.current_stream().npu_stream)

    def test_comparisons(self):
        x = torch.linspace(1, 9, 100)
        self.assertEqual([x.npu(), "a"], [x.numpy(), "a"])
        self.assertRtolEqual(x.npu() * 1.00005, x)
        for wrong in (x * 1.001, x[1:], x.half(), x.index_fill(0, torch.tensor(3), torch.nan)):
            self.assertRaises(AssertionError, self.assertRtolEqual, wrong.npu(), x)
            self.assertNotEqual(wrong.npu(), x)

run_tests()
"""


def test_setuptools_and_the_testing_module(workspace):
    workspace.write({"setup.py": SETUP, "streams.cpp": MODULE, "test.py": TEST})
    # As for a Python that opwright is not installed in.
    del workspace.environment["PYTHONPATH"]
    result = workspace.shell(
        f'"{sys.executable}" setup.py build_ext -i; "{sys.executable}" test.py'
    )
    assert "Ran 2 tests" in result.stderr
