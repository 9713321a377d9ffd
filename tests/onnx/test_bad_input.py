import numpy as np
import onnx
import pytest
from graphs import normal
from models import loaded, model_of, parsed
from onnx import helper

import opwright as ow

X = normal(2, 64)


def linear():
    text = "net (float[batch, 64] x) => (float[batch, 64] y) { y = MatMul (x, w) }"
    return parsed(text, w=normal(64, 64))


def refused(cause, error=ow.InvalidArgumentError):
    return pytest.raises(error, match=cause)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS pointer"),
        (b"<!DOCTYPE html><title>Not found</title>", "no ONNX model"),
        (b"PK\x03\x04" + bytes(40), "no ONNX model"),
    ],
)
def test_files_that_are_no_models(tmp_path, contents, cause):
    (tmp_path / "m.onnx").write_bytes(contents)
    with refused(f"m.onnx.* {cause}"):
        ow.load(tmp_path / "m.onnx")


def test_missing_files_and_folders(tmp_path):
    with refused("No such file"):
        ow.load(tmp_path / "m.onnx")
    with refused("it is a folder"):
        ow.load(tmp_path)


def test_every_truncation_is_refused(tmp_path):
    proto = linear()
    del proto.opset_import[1:]
    loaded(proto).save(tmp_path / "m.owm")
    for whole in (proto.SerializeToString(), (tmp_path / "m.owm").read_bytes()):
        for length in [*range(1, 200), *range(len(whole) - 100, len(whole))]:
            with refused("cut short"):
                ow.load(whole[:length])


def test_a_changed_or_newer_owm_is_refused(tmp_path):
    loaded(linear()).save(tmp_path / "m.owm")
    whole = (tmp_path / "m.owm").read_bytes()
    with refused("checksum differs"):
        ow.load(whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:])
    with refused("version 99", ow.UnsupportedError):
        ow.load(whole[:4] + b"\x63" + whole[5:])


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"location": "gone.bin"}, "external data is missing: .*gone.bin"),
        ({"location": "../outside.bin"}, "leaves the model's folder"),
        ({"location": "a/../../outside.bin"}, "leaves the model's folder"),
        ({"location": "{outside}"}, "leaves the model's folder"),
        ({"location": "link.bin"}, "link 'link.bin', which leaves"),
        ({"location": "w.bin", "offset": "8"}, "w.bin: it is cut short"),
        ({"location": "w.bin", "offset": "-1"}, "its offset is '-1'"),
        ({"location": "w.bin", "length": "12"}, "has 12 bytes, but float32"),
    ],
)
def test_external_data(tmp_path, entries, cause):
    proto, folder, outside = linear(), tmp_path / "model", tmp_path / "outside.bin"
    (weights,) = proto.graph.initializer
    folder.mkdir()
    for path in (outside, folder / "w.bin"):
        path.write_bytes(weights.raw_data)
    (folder / "link.bin").symlink_to(outside)
    weights.ClearField("raw_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    for key, value in entries.items():
        weights.external_data.add(key=key, value=value.format(outside=outside))
    (folder / "m.onnx").write_bytes(proto.SerializeToString())
    with refused(f"the tensor 'w': .*{cause}"):
        ow.load(folder / "m.onnx")


@pytest.mark.parametrize(
    ("dims", "cause"),
    [([2**40, 2**40], "too large"), ([2**40], "has 16384 bytes"), ([-64, -64], "negative")],
)
def test_absurd_sizes(dims, cause):
    proto = linear()
    proto.graph.initializer[0].dims[:] = dims
    with refused(cause):
        loaded(proto)


def test_absurd_nesting():
    def field(number, contents):
        size, length = len(contents), b""
        while size > 127:
            size, length = size >> 7, length + bytes([size & 127 | 128])
        return bytes([number << 3 | 2]) + length + bytes([size]) + contents

    graph = b""
    for _ in range(3000):
        graph = field(1, field(4, b"If") + field(5, field(6, graph)))
    with refused("nested more than 32 deep"):
        ow.load(field(7, graph))


def test_functions_that_never_end():
    header = '<domain: "local", opset_import: ["" : 21, "local" : 1]>'
    with refused("calls itself", ow.UnsupportedError):
        loaded(
            model_of(
                "y = local.F (x)",
                {"x": X},
                functions=f"{header} F (a) => (b) {{ b = local.F (a) }}",
            )
        )
    doubling = f"{header} F0 (a) => (b) {{ b = Identity (a) }}" + "".join(
        f"{header} F{i + 1} (a) => (b) {{ t = local.F{i} (a) b = local.F{i} (t) }}"
        for i in range(30)
    )
    with refused("more than 1000000 nodes", ow.UnsupportedError):
        loaded(model_of("y = local.F30 (x)", {"x": X}, functions=doubling))


def test_all_that_is_unsupported_is_listed_at_once():
    proto = model_of(
        "a = local.Mine (x) b = Bernoulli (a) c = Bernoulli (b) y = Relu <slope = 1> (c)", {"x": X}
    )
    proto.graph.input.append(helper.make_tensor_value_info("words", onnx.TensorProto.STRING, [1]))
    with refused("does not support", ow.UnsupportedError) as caught:
        loaded(proto)
    assert str(caught.value).splitlines()[1:-1] == [
        "  the attribute slope of Relu",
        "  the input words, which is of the type string",
        "  the operator Bernoulli",
        "  the operator local.Mine",
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("y = Relu (ghost)", "Relu 'y': nothing gives the value 'ghost'"),
        ("a = Relu (y) y = Relu (a)", "nothing gives the value"),
        ("y = MatMul (x, x)", r"MatMul 'y': float32\[2, 64\] and float32\[2, 64\] do not multiply"),
        ("y = Concat (x, x)", "its attribute axis is missing"),
    ],
)
def test_invalid_graphs_name_the_node(body, cause):
    with refused(cause):
        loaded(model_of(body, {"x": X}))


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"x": X.astype("float64")}, r"x takes float32\[batch, 64\], not float64\[2, 64\]"),
        ({"x": X[:, :5]}, r"x takes float32\[batch, 64\], not float32\[2, 5\]"),
        ({"z": X}, r"there is no input z. The model has:\n  x: float32\[batch, 64\]"),
        ({}, "the input x is missing"),
        ({"x": "text"}, "the input x takes a NumPy or DLPack array"),
        (X, r"a dict or a list of the arrays \['x'\]"),
    ],
)
def test_a_wrong_input_names_what_was_expected(inputs, cause):
    with refused(cause):
        loaded(linear()).run(inputs)


def test_an_index_out_of_range_leaves_the_model_usable():
    model = loaded(model_of("y = Gather (table, i)", {"i": np.array([0])}, table=X))
    with refused("Gather 'y'.*the index 2 is outside an axis of size 2"):
        model.run([np.array([2])])
    np.testing.assert_array_equal(model.run([np.array([1])])["y"], X[1:])
