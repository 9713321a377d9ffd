"""The verbs that take a model, and the files that they read and write."""

import io
import json
import re
import zipfile

import numpy as np
import pytest
from graphs import normal
from models import assert_close, model_of, parsed

import opwright as ow

X, W = normal(3, 32), normal(32, 40)
RELU = "net (float[batch, 32] x) => (float[batch, 40] y) { p = MatMul (x, w) y = Relu (p) }"


@pytest.fixture
def folder(workspace):
    workspace.write({"net.onnx": parsed(RELU, w=W).SerializeToString()})
    np.savez(workspace.path / "in.npz", x=X)
    return workspace.path


def assert_result(path):
    assert_close([np.load(path)["y"]], [np.maximum(X @ W, 0)])


def test_run_compile_and_run_again(workspace, folder):
    result = workspace.opwright("run", "net.onnx", "--input", "in.npz", "--output", "out.npz")
    assert result.stdout.startswith("y: float32[3, 40] ")
    assert_result(folder / "out.npz")
    workspace.opwright("compile", "net.onnx", "-o", "net.owm")
    (folder / "net.onnx").unlink()
    arguments = ["run", "net.owm", "--input", "in.npz", "--output", "again.npz"]
    log = workspace.opwright(*arguments, OPWRIGHT_SIMD="portable", DUMP_GE_GRAPH="2")
    assert_result(folder / "again.npz")
    assert not log.stderr
    assert sorted(path.name for path in folder.iterdir()) == [
        "again.npz",
        "in.npz",
        "net.owm",
        "out.npz",
    ]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_arrays_as_numpy_writes_them(workspace, save):
    arrays = {
        "fortran": np.asfortranarray(normal(2, 3, 4)),
        "big": normal(5).astype(">f8"),
        "both": np.asfortranarray(np.arange(6).reshape(2, 3).astype(">i2")),
        "flags": np.array([True, False]),
        "scalar": np.array(2.5, np.float16),
        "empty": np.zeros((0, 3), np.uint8),
    }
    native = {name: each.astype(each.dtype.newbyteorder("=")) for name, each in arrays.items()}
    body = " ".join(f"{name}_out = Identity ({name})" for name in arrays)
    proto = model_of(body, native, " ".join(f"{name}_out" for name in arrays))
    workspace.write({"copy.onnx": proto.SerializeToString()})
    save(workspace.path / "in.npz", **arrays)
    workspace.opwright("run", "copy.onnx", "--input", "in.npz", "--output", "out.npz")
    assert zipfile.ZipFile(workspace.path / "out.npz").testzip() is None
    assert_close(np.load(workspace.path / "out.npz").values(), native.values(), 0)


@pytest.mark.parametrize("option", ["x.npy", "x=x.npy", "unnamed.npz", "long.npy"])
def test_inputs_without_names(workspace, folder, option):
    np.save(folder / "x.npy", X)
    np.savez(folder / "unnamed.npz", X)
    with (folder / "long.npy").open("wb") as file:
        np.lib.format.write_array(file, X, version=(3, 0))
    workspace.opwright("run", "net.onnx", "--input", option, "--output", "y.npy")
    assert_close([np.load(folder / "y.npy")], [np.maximum(X @ W, 0)])


def saved(array, save=np.save):
    buffer = io.BytesIO()
    save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("contents", "status", "cause"),
    [
        (saved(X)[:-4], 2, "in.npz: it is cut short"),
        (saved(X, np.savez)[:-30], 2, "in.npz: the archive is cut short"),
        (saved(X, np.savez).replace(X.tobytes()[:4], bytes(4)), 2, "a checksum differs"),
        (saved(np.array([{}])), 4, r"it holds \|O, not plain numbers"),
        (b"1, 2, 3", 2, "not in NumPy's format"),
        (saved(X.astype("float64")), 2, r"x takes float32\[batch, 32\], not float64\[3, 32\]"),
    ],
    ids=range(6),
)
def test_bad_inputs_leave_the_old_output(workspace, folder, contents, status, cause):
    workspace.write({"in.npz": contents, "out.npz": "old"})
    arguments = ["run", "net.onnx", "--input", "in.npz", "--output", "out.npz"]
    assert re.search(cause, workspace.opwright(*arguments, status=status).stderr)
    assert (folder / "out.npz").read_text() == "old"


def test_an_output_never_replaces_its_source_or_stays_half_written(workspace, folder):
    assert (
        "would replace net.onnx"
        in workspace.opwright("compile", "net.onnx", "-o", "./net.onnx", status=2).stderr
    )
    workspace.write({"net.owm": "old"})
    script = 'trap "" XFSZ; ulimit -f 1; exec "$0" compile net.onnx -o net.owm'
    errors = workspace.execute("bash", "-c", script, workspace.program, status=2).stderr
    assert "cannot write" in errors
    assert (folder / "net.owm").read_text() == "old"
    assert len(list(folder.iterdir())) == 3


@pytest.mark.usefixtures("folder")
def test_inspect(workspace):
    text = workspace.opwright("inspect", "net.onnx", "--shape", "x=3,32").stdout
    assert "Inputs:\n  x: float32[3, 32]\nOutputs:\n  y: float32[3, 40]\n" in text
    assert (
        "Operators:\n      1  MatMul\n      1  Relu\nOperators, as compiled:\n      1  Linear\n"
        in text
    )
    assert f"weights: {32 * 48 * 4} bytes\n  arena: 0 bytes for 1 step\n" in text

    proto = model_of("t = local.Mine (x) y = Bernoulli (t)", {"x": X})
    workspace.write({"odd.onnx": proto.SerializeToString()})
    text = workspace.opwright("inspect", "odd.onnx", status=4).stdout
    assert text.endswith("Unsupported:\n  the operator Bernoulli\n  the operator local.Mine\n")
    workspace.opwright("run", "odd.onnx", status=4)


@pytest.mark.usefixtures("folder")
def test_bench_reports_the_error_of_bf16(workspace):
    text = workspace.opwright(
        "bench", "net.onnx", "--runs", "7", "--precision", "bf16", "--profile"
    ).stdout
    assert re.search(r"median: [\d.]+ ms .*7 runs", text)
    assert 1e-4 < float(re.search(r"bf16 error of y: (\S+)", text)[1]) < 2e-2
    assert "Linear" in text


def test_a_custom_node_is_a_users_operator(workspace):
    workspace.opwright("new", "scaled_add")
    workspace.opwright("build", "scaled_add", "-o", "libops.so")
    body = "p = MatMul (x, w) s = local.ScaledAdd <alpha = 0.5> (p, p) y = Relu (s)"
    workspace.write({"net.onnx": model_of(body, {"x": X}, w=W / 1.5).SerializeToString()})
    np.savez(workspace.path / "in.npz", x=X)
    assert (
        "local.ScaledAdd"
        in workspace.opwright("compile", "net.onnx", "-o", "net.owm", status=4).stderr
    )
    workspace.opwright("compile", "net.onnx", "-o", "net.owm", "--ops", "libops.so")
    assert "custom operator ScaledAdd" in workspace.opwright("run", "net.owm", status=4).stderr
    files = ["--input", "in.npz", "--output", "out.npz", "--ops", "libops.so"]
    for verb, model in [("run", "net.owm"), ("check", "net.onnx")]:
        errors = workspace.opwright(
            verb, model, *files, *["--json", "found.json"] * (verb == "check")
        ).stderr
        assert_result(workspace.path / "out.npz")
        (workspace.path / "out.npz").unlink()
    assert "no findings in 1 launch" in errors
    assert json.loads((workspace.path / "found.json").read_text())["findings"] == []
    model = ow.load(workspace.path / "net.onnx", ops=[workspace.path / "libops.so"])
    assert_close(model.run([X]).values(), [np.maximum(X @ W, 0)])
