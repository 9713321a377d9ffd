"""The two samples, by their own script."""

import re
import sys

import pytest


@pytest.fixture
def run_sample(workspace, root):
    def run(*words, status=0):
        script = root / "examples/async_graph/run_sample.sh"
        path = f"{workspace.program.parent}:{workspace.environment['PATH']}"
        variables = {"PATH": path, "OPWRIGHT_PYTHON": sys.executable}
        return workspace.execute("bash", script, *words, status=status, **variables).stdout

    return run


def test_default_allocator(run_sample, workspace):
    assert "[Success]" in run_sample("-t", "sample_and_run_python")
    (dump,) = workspace.path.glob("ge_onnx_*.pbtxt")
    assert 'op_type: "Add"' in dump.read_text()
    run_sample("-t", "other", status=2)


def test_pool_reuses_its_block_and_frees_it_at_the_end(run_sample):
    output = run_sample("-t", "sample_and_run_python_custom_allocator")
    events = re.findall(r"\[SamplePool\] (\w+) : addr=(\w+) size=24 B", output)
    assert [event for event, _ in events] == ["new", "cache", "reuse", "cache"]
    assert len({address for _, address in events}) == 1
    assert re.search(r"destroy: freed 1 cached blocks\n.*cleaned\n\[Success\]", output)
