import numpy as np
import pytest
from litert_builder import Builder, check, random_samples, run_reference, schema

import opwright as ow


def doubling(change=lambda model: None, names=("x", "y")):
    model = Builder()
    x = model.input([2, 3], "float32", name=names[0])
    y = model.tensor([2, 3], "float32", name=names[1])
    model.op("MUL", [x, model.constant([2], "float32")], y)
    change(model)
    return model.build([y])


def test_the_command_runs_and_inspects_a_model(workspace):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    workspace.write({"net.tflite": doubling()})
    for name in ("x", "input_0"):
        np.savez(workspace.path / "in.npz", **{name: x})
        workspace.opwright("run", "net.tflite", "--input", "in.npz", "--output", "out.npz")
        np.testing.assert_array_equal(np.load(workspace.path / "out.npz")["y"], 2 * x)
    described = workspace.opwright("inspect", "net.tflite").stdout
    assert "x: float32[2, 3]" in described
    assert "1  MUL" in described
    refusal = workspace.opwright("compile", "net.tflite", "-o", "net.owm", status=4).stderr
    assert "opwright convert" in refusal


def test_outputs_go_into_the_callers_arrays():
    y = np.zeros((2, 3), np.float32)
    model = ow.load(doubling())
    model.run([np.ones((2, 3), np.float32)], out={"y": y})
    assert (y == 2).all()
    assert "mul_0" in str(model.profile([y]))


def test_names_may_be_any_bytes(workspace):
    content = doubling(names=(b'\xff*/ "ow_model_run" ??/\n\\', b""))
    assert [port.name for port in ow.load(content).outputs] == ["tensor_1"]
    check(content, workspace)


def test_weights_may_follow_the_flatbuffer():
    def move(model):
        buffer = model.model.buffers[1]
        buffer.data, buffer.offset, buffer.size = None, 1001, 4

    content = doubling(move).ljust(1001, b"\0") + np.float32(2).tobytes()
    samples = random_samples(doubling())
    check(content, samples=samples, wanted=run_reference(doubling(), samples))


def test_a_reshape_may_leave_a_size_open(workspace):
    model = Builder()
    x = model.input([2, 6], "float32")
    y = model.op("RESHAPE", [x, model.constant([-1, 4])], model.tensor([-1, 4], "float32"))
    content = model.build([y])
    assert ow.load(content).outputs[0].shape == (3, 4)
    workspace.write({"net.tflite": content})
    arguments = ["--target", "host", "--output", "out", "--verify", "net.tflite"]
    assert "smoke" in workspace.opwright("convert", *arguments).stdout.lower()


def test_all_that_is_unsupported_is_listed_together(workspace):
    model = Builder()
    x = model.input([4], "float32")
    for name in ("my-filter", "RFFT2D", "my-filter", "add", "RELU"):
        x = model.op(name, [x], model.tensor([4], "float32"))
    wide = model.input([4], "complex64")
    y = model.op("TANH", [wide], model.tensor([4], "complex64"))
    workspace.write({"net.tflite": model.build([x, y])})
    lines = workspace.opwright("run", "net.tflite", status=4).stderr.splitlines()
    assert [line.strip() for line in lines[1:5]] == [
        "RFFT2D",
        "TANH: it is not supported for complex64",
        "the custom operator 'add': it needs its library (--ops, or ops=)",
        "the custom operator 'my-filter': it needs its library (--ops, or ops=)",
    ]
    assert "RFFT2D" in workspace.opwright("inspect", "net.tflite", status=4).stdout


def setting(find, field, value):
    return lambda model: setattr(find(model), field, value)


def tensor(index):
    return lambda model: model.graph.tensors[index]


def node(model):
    return model.graph.operators[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (setting(tensor(2), "shape", [3]), "its buffer has only 4 bytes"),
        (setting(tensor(2), "buffer", 9), "names the buffer 9"),
        (setting(tensor(2), "buffer", 0), "is read before it is written"),
        (setting(tensor(0), "shape", [-2, 3]), r"has the shape \[-2, 3\]"),
        (setting(tensor(1), "shape", [-1, 3]), "a size left open"),
        (setting(tensor(1), "shape", [3, 2]), "mul_0"),
        (setting(tensor(0), "type", schema.TensorType.STRING), "strings are not supported"),
        (setting(tensor(2), "sparsity", schema.SparsityParametersT()), "sparse"),
        (setting(node, "inputs", [0, 77]), "names the tensor 77"),
        (setting(node, "inputs", [0]), "input 1 is missing"),
        (setting(node, "outputs", [0]), "x is written twice"),
        (setting(node, "opcodeIndex", 5), "names the operator code 5"),
        (setting(lambda model: model.model, "version", 2), "has the version 2"),
    ],
)
def test_a_faulty_model_is_refused_with_the_cause(change, cause):
    with pytest.raises((ow.InvalidArgumentError, ow.UnsupportedError), match=cause):
        ow.load(doubling(change))
