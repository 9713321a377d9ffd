"""Small LiteRT models whose values NumPy gives exactly, and their conversion."""

import json
import shutil

import numpy as np
import pytest
from litert_builder import Builder

needs_qemu = pytest.mark.skipif(
    not (shutil.which("qemu-system-arm") and shutil.which("arm-none-eabi-gcc")),
    reason="qemu-system-arm or gcc-arm-none-eabi is not installed",
)

FLOOR = np.int8([[-50, -20, 0], [10, 30, 90]])


def clipping_model(names=("x", "raised", "clipped", "turned")):
    """Tensor 2 is inside it, and its outputs are tensors 3 and 5."""
    model = Builder()
    x = model.input([2, 3], "int8", 0.5, name=names[0])
    floor = model.constant(FLOOR, "int8", 0.5, name=names[1])
    raised = model.op("MAXIMUM", [x, floor], model.tensor([2, 3], "int8", 0.5, name=names[1]))
    clipped = model.op("MINIMUM", [raised, x], model.tensor([2, 3], "int8", 0.5, name=names[2]))
    order = model.constant([1, 0])
    turned = model.op(
        "TRANSPOSE", [raised, order], model.tensor([3, 2], "int8", 0.5, name=names[3])
    )
    return model.build([clipped, turned])


def clipping_values(samples=4):
    x = np.random.default_rng(0).integers(-128, 128, (samples, 2, 3), np.int8)
    return {"input_0": x, "output_0": x.copy(), "output_1": np.maximum(x, FLOOR).transpose(0, 2, 1)}


def summing_model():
    """Gives the sum of all its inputs so far."""
    model = Builder()
    first = model.subgraph()
    handle = first.op("VAR_HANDLE", [], first.tensor([], "resource"), shared_name="total")
    first.op("ASSIGN_VARIABLE", [handle, first.constant(np.zeros(3, "float32"))], [])
    model.op("CALL_ONCE", [], [], init_subgraph_index=first.finish([]))
    x = model.input([3], "float32")
    handle = model.op("VAR_HANDLE", [], model.tensor([], "resource"), shared_name="total")
    before = model.op("READ_VARIABLE", [handle], model.tensor([3], "float32"))
    total = model.op("ADD", [before, x], model.tensor([3], "float32"))
    model.op("ASSIGN_VARIABLE", [handle, total], [])
    return model.build([total])


def convert(workspace, content, *arguments, target="host", output="module", **options):
    workspace.write({"model.tflite": content})
    command = ["convert", "model.tflite", "--target", target, "--output", output, "--force"]
    return workspace.opwright(*command, *arguments, **options)


def verify(workspace, content, values, *arguments, name="m.golden.npz", **options):
    np.savez(workspace.path / name, **values)
    return convert(workspace, content, *arguments, "--verify", name, **options)


def report_of(workspace, output="module"):
    return json.loads((workspace.path / output / "report.json").read_text())
