"""The device after Ctrl-C, and in a forked child."""

from faults import MAYBE_ENDLESS, isolate

SCRIPT = """
import os, signal, sys, torch, opwright.torch
from ctrl_c import pressed_during

kernel = opwright.torch.load_ops("libops.so").MaybeEndless
signal.alarm(120)
ends, works = (torch.tensor([how], dtype=torch.int32).npu() for how in (0, 1))

graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    kernel(works).neg()
for wait in [torch.Tensor.cpu, torch.neg, torch.npu.NPUGraph.replay]:
    raised = pressed_during(wait, graph if wait is torch.npu.NPUGraph.replay else kernel(works))
    assert isinstance(raised, KeyboardInterrupt) and not raised.__context__, repr(raised)
assert kernel(ends).item() == 7
if (child := os.fork()) == 0:
    sys.exit(kernel(ends).item())
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
"""


def test_the_device_works_after_ctrl_c_and_after_a_fork(workspace):
    isolate(workspace).write(MAYBE_ENDLESS)
    workspace.build("maybe_endless")
    workspace.python(SCRIPT)
