"""examples/snake gives the same values wherever it runs."""

import sys

import numpy as np
import pytest
import torch

import opwright.torch

pytestmark = pytest.mark.xdist_group("torch operators")


def test_from_the_checker_to_firmware(workspace, root):
    project = root / "examples/snake"
    workspace.execute(sys.executable, project / "make_models.py")
    x, reference = (np.load(workspace.path / "golden.npz")[name] for name in "xy")

    workspace.opwright("test", project, OPWRIGHT_PYTHON=sys.executable)

    wanted = workspace.build(project).Snake(2 * x, alpha=0.75)
    np.testing.assert_allclose(wanted, reference, 1e-6, 1e-6)

    ops = opwright.torch.load_ops(workspace.path / "libops.so", namespace="audio")

    def net(tensor):
        return ops.Snake(tensor + tensor, alpha=0.75)

    on_device = torch.zeros(x.shape).npu()
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        captured = net(on_device)
    on_device.copy_(torch.from_numpy(x))
    graph.replay()
    compiled = torch.compile(net, backend="opwright", fullgraph=True)
    for found in (net(on_device), captured, compiled(on_device)):
        np.testing.assert_array_equal(found.cpu().numpy(), wanted)

    workspace.opwright("compile", "net.onnx", "--ops", "libops.so", "-o", "net.owm")
    for model in ("net.onnx", "net.owm", "net.tflite"):
        workspace.opwright(
            "check", model, "--ops", "libops.so", "--input", "in.npz", "--output", f"{model}.npz"
        )
        np.testing.assert_array_equal(np.load(workspace.path / f"{model}.npz")["y"], wanted)

    np.savez(workspace.path / "wanted.npz", x=x, y=wanted)
    for target in ("host", "cortex-m4", "cortex-m55"):
        printed = workspace.opwright(
            *("convert", "net.tflite", "--ops", project, "--target", target),
            *("--output", target, "--verify", "wanted.npz"),
        ).stdout
        assert "smoke" not in printed
        assert "stack" in printed.lower()
