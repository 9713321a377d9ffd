"""Builds LiteRT models, and holds opwright's results against the tflite-micro package's.

model = Builder(seed=1)
x = model.input([1, 8], "int8", scale=0.1, zero_point=-3)
y = model.op("LEAKY_RELU", [x], model.tensor([1, 8], "int8", 0.05, 4), alpha=0.2)
check(model.build([y]), workspace)
"""

import ctypes

import numpy as np
import pytest

import opwright as ow

flatbuffers = pytest.importorskip("flatbuffers")
schema = pytest.importorskip("tflite_micro.tensorflow.lite.micro.python.schema_py_generated")
runtime = pytest.importorskip("tflite_micro.python.tflite_micro.runtime")

STRICT_C = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]

# The tables of options whose names do not follow from their operators'.
OPTIONS = {
    "L2_NORMALIZATION": "L2Norm",
    **dict.fromkeys(["AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"], "Pool2D"),
    **dict.fromkeys(["MEAN", "SUM"], "Reducer"),
    **{f"REDUCE_{kind}": "Reducer" for kind in ("MAX", "MIN", "PROD", "ANY", "ALL")},
}


def _options(name, settings):
    wanted = OPTIONS.get(name, name.replace("_", "")).lower() + "options"
    table = next((each for each in vars(schema.BuiltinOptions) if each.lower() == wanted), None)
    if table is None:
        assert not settings, f"{name} has no options"
        return 0, None
    options = getattr(schema, table + "T")()
    fields = {field.lower(): field for field in vars(options)}
    for key, value in settings.items():
        setattr(options, fields[key.replace("_", "")], value)
    return getattr(schema.BuiltinOptions, table), options


class Builder:
    """One subgraph. Tensors are their indices, and None is an input that is left out."""

    def __init__(self, seed=0, parent=None):
        self.random = parent.random if parent else np.random.default_rng(seed)
        self.model = parent.model if parent else schema.ModelT()
        if not parent:
            self.model.version = 3
            self.model.buffers = [schema.BufferT()]
            self.model.operatorCodes, self.model.subgraphs = [], []
        self.index = len(self.model.subgraphs)
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators = [], []
        self.graph.inputs, self.graph.outputs = [], []
        self.model.subgraphs.append(self.graph)

    def subgraph(self):
        return Builder(parent=self)

    def tensor(self, shape, dtype, scale=None, zero_point=0, axis=0, name=None, variable=False):
        tensor = schema.TensorT()
        tensor.shape = [int(size) for size in shape]
        tensor.type = getattr(schema.TensorType, str(dtype).upper())
        tensor.name = f"t{len(self.graph.tensors)}" if name is None else name
        tensor.isVariable = variable
        if scale is not None:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = np.atleast_1d(scale).astype(np.float32)
            tensor.quantization.zeroPoint = np.zeros(np.size(scale), np.int64) + zero_point
            tensor.quantization.quantizedDimension = axis
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, *arguments, **settings):
        self.graph.inputs.append(self.tensor(*arguments, **settings))
        return self.graph.inputs[-1]

    def constant(self, values, dtype=None, *arguments, **settings):
        """Plain Python integers become int32, and "int4" is packed."""
        if dtype is None:
            dtype = getattr(values, "dtype", "int32")
        values = np.asarray(values, "int8" if dtype == "int4" else dtype)
        index = self.tensor(values.shape, dtype, *arguments, **settings)
        data = np.frombuffer(values.tobytes(), np.uint8)
        if dtype == "int4":
            nibbles = np.pad(data & 15, (0, data.size % 2))
            data = nibbles[::2] | nibbles[1::2] << 4
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT())
        self.model.buffers[-1].data = data
        return index

    def shape(self, tensor):
        return list(self.graph.tensors[tensor].shape)

    def op(self, name, inputs, outputs, intermediates=None, custom_options=None, **options):
        """Returns `outputs`, a tensor or a list. Any name but a built-in one is a custom code."""
        code, node = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode = name
            node.customOptions = list(custom_options or b"")
        else:
            node.builtinOptionsType, node.builtinOptions = _options(name, options)
        node.opcodeIndex = len(self.model.operatorCodes)
        node.inputs = [-1 if each is None else each for each in inputs]
        node.outputs = outputs if isinstance(outputs, list) else [outputs]
        node.intermediates = intermediates
        self.model.operatorCodes.append(code)
        self.graph.operators.append(node)
        return outputs

    def finish(self, outputs):
        """For a subgraph. Returns its index."""
        self.graph.outputs = list(outputs)
        return self.index

    def build(self, outputs):
        self.finish(outputs)
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def random_array(random, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return np.asarray(random.standard_normal(shape), dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    least, most = (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.itemsize < 4 else (-99, 99)
    least = max(least, np.iinfo(dtype).min)
    return np.asarray(random.integers(least, most, shape, dtype, endpoint=True))


def random_samples(content, count=3, seed=0):
    random = np.random.default_rng(seed)
    model = schema.ModelT.InitFromPackedBuf(content)
    inputs = [model.subgraphs[0].tensors[index] for index in model.subgraphs[0].inputs]
    names = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}
    return [
        [random_array(random, tuple(each.shape), names[each.type]) for each in inputs]
        for _ in range(count)
    ]


def run_reference(content, samples):
    """For each sample, its outputs. The state is carried, here and below."""
    interpreter = runtime.Interpreter.from_bytes(content, arena_size=1 << 24)
    count = schema.Model.GetRootAs(content).Subgraphs(0).OutputsLength()
    results = []
    for sample in samples:
        for index, array in enumerate(sample):
            interpreter.set_input(array, index)
        interpreter.invoke()
        results.append([np.array(interpreter.get_output(index)) for index in range(count)])
    return results


def run_on_host(content, samples):
    model = ow.load(content)
    return [list(model.run(list(sample)).values()) for sample in samples]


def run_as_c(content, samples, workspace, compiler="gcc", flags=("-O1",)):
    """Converts for the target portable, and calls the module through ctypes."""
    name = f"module{len(list(workspace.path.glob('module*.tflite')))}"
    workspace.write({f"{name}.tflite": content})
    workspace.opwright("convert", f"{name}.tflite", "--target", "portable", "--output", name)
    return call_module(workspace, name, samples, ow.load(content).outputs, compiler, flags)


def call_module(workspace, name, samples, ports, compiler="gcc", flags=("-O1",)):
    """`ports` have the shape and the dtype of each output."""
    folder = workspace.path / name
    workspace.execute(
        *(compiler, *STRICT_C, *flags, "-shared", "-fPIC", f"-I{folder}/include"),
        *(*sorted(folder.glob("src/*.c")), "-lm", "-o", f"{name}.so"),
    )
    module = ctypes.CDLL(str(workspace.path / f"{name}.so"))
    module.aot_model_input.restype = module.aot_model_output.restype = ctypes.c_void_p
    header = (folder / "include/aot_model.h").read_text()
    size = int(header.split("#define AOT_MODEL_ARENA_BYTES")[1].split()[0])
    guard = 64
    memory = np.full(size + 2 * guard, 0x5A, np.uint8)
    context = ctypes.create_string_buffer(1 << 16)
    arena = ctypes.c_void_p(memory.ctypes.data + guard)
    assert module.aot_model_init(context, arena, ctypes.c_size_t(size)) == 0
    results = []
    for sample in samples:
        for index, array in enumerate(sample):
            into = module.aot_model_input(context, ctypes.c_size_t(index))
            ctypes.memmove(into, array.tobytes(), array.nbytes)
        assert module.aot_model_run(context) == 0
        results.append([np.empty(port.shape, port.dtype) for port in ports])
        for index, array in enumerate(results[-1]):
            found = module.aot_model_output(context, ctypes.c_size_t(index))
            ctypes.memmove(array.ctypes.data, found, array.nbytes)
    assert (memory[:guard] == 0x5A).all()
    assert (memory[-guard:] == 0x5A).all()
    return results


def assert_same(found, wanted, tolerance=1e-5):
    for sample, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
        for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
            where = f"sample {sample}, output {index}"
            expected = np.asarray(b).reshape(a.shape)
            if a.dtype.kind == "f":
                largest = np.abs(expected[np.isfinite(expected)]).max(initial=1)
                np.testing.assert_allclose(a, expected, 0, tolerance * largest, err_msg=where)
            else:
                np.testing.assert_array_equal(a, expected, err_msg=where)


def check(content, workspace=None, samples=None, wanted=None, tolerance=1e-5):
    """On the host, and with a workspace also as C. `wanted` defaults to TFLite Micro's values."""
    samples = random_samples(content) if samples is None else samples
    wanted = run_reference(content, samples) if wanted is None else wanted
    assert_same(run_on_host(content, samples), wanted, tolerance)
    if workspace:
        assert_same(run_as_c(content, samples, workspace), wanted, tolerance)
