"""Short ways to write ONNX models, and to hold them against ONNX Runtime."""

import re

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper, parser

import opwright as ow


def parsed(text, opset=21, functions="", **constants):
    """From ONNX's text format. The constants become initializers."""
    model = parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]> {text} {functions}'
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(values), name) for name, values in constants.items()
    )
    return model


def model_of(body, inputs, outputs="y", is_dynamic=False, **options):
    """`inputs` are arrays by name. A dynamic model leaves all their sizes open."""
    untyped = ", ".join(f"float {name}" for name in outputs.split())
    model = parsed(f"test () => ({untyped}) {{ {body} }}", **options)
    for output in model.graph.output:
        output.ClearField("type")
    for name, array in inputs.items():
        shape = [f"{name}{axis}" for axis in range(array.ndim)] if is_dynamic else array.shape
        dtype = helper.np_dtype_to_tensor_dtype(array.dtype)
        model.graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
    return model


def loaded(model, **options):
    return ow.load(model.SerializeToString(), **options)


def peer_outputs(model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    source = model.SerializeToString() if hasattr(model, "graph") else model
    return onnxruntime.InferenceSession(source, options).run(None, inputs)


def assert_close(found, wanted, tolerance=1e-5):
    """Within so much of the largest finite output."""
    for ours, theirs in zip(found, wanted, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        theirs = theirs.astype(np.float64)
        largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        np.testing.assert_allclose(ours.astype(np.float64), theirs, 0, tolerance * largest)


def like_peer(body, inputs, tolerance=1e-5, **options):
    """With fixed sizes and with open ones. Gives the model that has fixed ones."""
    for is_dynamic in (True, False):
        proto = model_of(body, inputs, is_dynamic=is_dynamic, **options)
        model = loaded(proto, threads=3 if is_dynamic else 1)
        assert_close(model.run(inputs).values(), peer_outputs(proto, inputs), tolerance)
    return model


def compiled_operators(model):
    return re.findall(r"^  %.* = (\w+)\(", str(model.compiled_graph()), re.M)
