"""Ascend C operators in firmware: `opwright convert --ops`."""

import json

import numpy as np
import operators
import pytest
from flatbuffers import flexbuffers
from litert_builder import Builder
from models import model_of
from operators import port
from small_modules import needs_qemu

pytestmark = pytest.mark.xdist_group("ascendc in firmware")

PORTS = [port("Input", "x", "FLOAT"), port("Output", "y", "FLOAT")]
COUNT = "Data data; data.set_count(shape.GetShapeSize());" + operators.SAVE
# The body has the tensors x and y in global memory, and a, b and c in UB, of 256 floats each.
KERNEL = """using namespace AscendC;
    extern "C" __global__ __aicore__ void kernel(GM_ADDR x_, GM_ADDR y_, GM_ADDR w, GM_ADDR t) {{
      GET_TILING_DATA(data, t);
      GlobalTensor<float> x, y;
      x.SetGlobalBuffer((__gm__ float*)x_);
      y.SetGlobalBuffer((__gm__ float*)y_);
      TPipe pipe;
      TBuf<TPosition::VECCALC> buffer;
      pipe.InitBuffer(buffer, 3 * 256 * sizeof(float));
      LocalTensor<float> a = buffer.Get<float>(), b = a[256], c = a[512];
      {body}
    }}"""


def operator(name, body, ports=PORTS, tiling=""):
    declarations = operators.tiling_class(name, "int64_t, count")
    kernel = KERNEL.format(body=body.replace(";\n", "; PipeBarrier<PIPE_ALL>();\n"))
    return operators.project(
        name, ports, kernel, folder=f"ops/{name}", declarations=declarations, tiling=COUNT + tiling
    )


# It copies a whole tile in and out, whatever the tensor's size, and passes through a workspace.
MANY_STEPS = operator(
    "ManySteps",
    """DataCopy(a, x, 256);
    CompareScalar(c.ReinterpretCast<uint8_t>(), a, 0.0f, CMPMODE::GT, 256);
    Select(b, c.ReinterpretCast<uint8_t>(), a, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 256);
    Cast(c.ReinterpretCast<half>(), b, RoundMode::CAST_NONE, 256);
    Cast(b, c.ReinterpretCast<half>(), RoundMode::CAST_NONE, 256);
    ReduceMax(a, b, c, data.count);
    Adds(b, b, a.GetValue(0), 256);
    GlobalTensor<float> kept; kept.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(w));
    DataCopy(kept, b, 256);
    DataCopy(a, kept, 256);
    Exp(a, a, 256);
    DataCopy(y, a, 256);
    SetAtomicAdd<float>(); DataCopy(y, a, 256); SetAtomicNone();
    """,
    tiling="context->GetWorkspaceSizes(1)[0] = (16 << 20) + 1024;",
)


def many_steps(x):
    rounded = np.where(x > 0, x, -1).astype(np.float16).astype(np.float32)
    return 2 * np.exp(rounded + rounded.max())


def chain(*codes, shape=(3, 33), dtype="float32", options=None):
    model = Builder()
    x = model.input(shape, dtype)
    for code in codes:
        encoded = flexbuffers.Dumps(options) if options else None
        x = model.op(code, [x], model.tensor(shape, dtype), custom_options=encoded)
    return model.build([x])


def convert(workspace, model, *more, target="host", **options):
    name = "net.tflite" if model[4:8] == b"TFL3" else "net.onnx"
    workspace.write({name: model})
    arguments = ["--ops", "ops", "--target", target, "--output", "out", "--force", *more]
    return workspace.opwright("convert", name, *arguments, **options)


@pytest.fixture(scope="module")
def workspace(module_workspace):
    module_workspace.write(MANY_STEPS | operators.scaled(folder="ops/Scaled"))
    return module_workspace


@pytest.mark.parametrize("target", ["host", "cortex-m4"])
def test_many_kinds_of_instruction_and_a_tile_past_the_end(workspace, target):
    x = np.random.default_rng(0).standard_normal((2, 3, 33), np.float32)
    np.savez(workspace.path / "golden.npz", input_0=x, output_0=[4 * many_steps(s) for s in x])
    model = chain("many_steps", "Scaled", "SCALED")
    strict = {"OPWRIGHT_VERIFY_CFLAGS": "-Wall -Wextra -Wpedantic -Werror"}
    convert(workspace, model, "--verify", "golden.npz", target=target, **strict)

    sources = workspace.path / "out/src"
    assert len(list(sources.glob("*_kernel.cpp"))) == 2
    instructions = (sources / "aot_ascendc.cpp").read_text()
    assert "aot_ascendc_exp(" in instructions
    assert "aot_ascendc_sin(" not in instructions
    assert not list(sources.glob("aot_ascendc/isa_sort*"))
    assert str(workspace.path) not in "".join(path.read_text() for path in sources.rglob("*.*"))
    report = json.loads((workspace.path / "out/report.json").read_text())
    assert report["verification"]


def test_two_modules_with_other_types_build_into_one_program(workspace):
    for prefix, dtype in (("real", "float32"), ("whole", "int16")):
        convert(workspace, chain("Scaled", dtype=dtype), "--prefix", prefix)
        (workspace.path / "out").rename(workspace.path / prefix)
    part = """static _Alignas(16) uint8_t {0}_arena[{1}_MODEL_ARENA_BYTES];
        {0}_model_context_t {0}; {0}_model_init(&{0}, {0}_arena, sizeof {0}_arena);
        *({2}*){0}_model_input(&{0}, 0) = {3};
        if ({0}_model_run(&{0}) == 0) printf("%g ", (double)*({2}*){0}_model_output(&{0}, 0));"""
    main = '#include <stdio.h>\n#include "real_model.h"\n#include "whole_model.h"\nint main(void) {'
    main += part.format("real", "REAL", "float", 1.25) + part.format("whole", "WHOLE", "int16_t", 7)
    cmake = """cmake_minimum_required(VERSION 3.16)
        project(both C CXX)
        add_subdirectory(real)
        add_subdirectory(whole)
        add_executable(both main.c)
        target_link_libraries(both real::model whole::model)"""
    workspace.write({"main.c": main + "}", "CMakeLists.txt": cmake})
    workspace.execute("cmake", "-G", "Ninja", "-B", "build")
    workspace.execute("cmake", "--build", "build")
    assert workspace.execute("build/both").stdout == "2.5 14 "


def test_a_custom_node_of_an_onnx_model(workspace):
    x = np.arange(-6, 6, dtype=np.float32).reshape(3, 4)
    np.savez(workspace.path / "golden.npz", x=x, y=np.maximum(2 * x, 0))
    model = model_of("twice = local.Scaled(x) y = Relu(twice)", {"x": x})
    convert(workspace, model.SerializeToString(), "--verify", "golden.npz")


def test_each_node_gets_the_kernel_of_its_own_tiling_key(tmp_path, workspace):
    other = type(workspace)(tmp_path)
    files = operators.CHOSEN | operators.MOODY
    other.write({f"ops/{name}": text for name, text in files.items()})
    cases = [
        ("Chosen", {"negates": True}, -2),
        ("Chosen", {"negates": False}, 2),
        ("Moody", {"key": 1}, 10),
        ("Moody", {"key": 7}, 70),
    ]
    model = Builder()
    x = model.input([2], "int32")
    outputs = [
        model.op(code, [x], model.tensor([2], "int32"), custom_options=flexbuffers.Dumps(options))
        for code, options, _ in cases
    ]
    wanted = {f"output_{i}": np.int32([first, 0]) for i, (*_, first) in enumerate(cases)}
    np.savez(other.path / "golden.npz", input_0=np.int32([1, 2]), **wanted)
    assert "4 of 4 outputs" in convert(other, model.build(outputs), "--verify", "golden.npz").stdout


@needs_qemu
@pytest.mark.parametrize(
    ("field", "reading"),
    [
        ("size_t first", "GET_TILING_DATA_WITH_STRUCT(Plan, own, t); const Plan* plan = &own"),
        ("enum { kOnly } first", "GET_TILING_DATA_PTR_WITH_STRUCT(Plan, plan, t)"),
    ],
    ids=["size_t", "enum"],
)
def test_tiling_data_that_arm_lays_out_differently_does_not_compile(
    tmp_path, workspace, field, reading
):
    plan = f"struct Plan {{ {field}; uint8_t value; }};"
    kernel = f"""{plan}
        extern "C" __global__ __aicore__ void kernel(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR t) {{
          {reading};
          *(__gm__ float*)y = plan->value;
        }}"""
    tiling = "*context->GetTilingData<Plan>() = {{}, 7};"
    other = type(workspace)(tmp_path)
    other.write(
        operators.project("Laid", PORTS, kernel, folder="ops", declarations=plan, tiling=tiling)
    )
    np.savez(other.path / "golden.npz", input_0=np.float32([0]), output_0=np.float32([7]))
    arguments = chain("Laid", shape=[1]), "--verify", "golden.npz"
    convert(other, *arguments)
    errors = convert(other, *arguments, target="cortex-m4", status=1).stderr
    assert "The tiling data of Laid has another size here than on the host" in errors


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_kernel_as_an_editor_saved_it(tmp_path, workspace, encoding):
    # In GBK, the comment's last byte is a backslash.
    kernel = """extern "C" __global__ __aicore__ void kernel(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
          *(__gm__ float*)y = 1; // \u8aa0
          *(__gm__ float*)y = 7;
        }"""
    files = operators.project("Saved", PORTS, kernel, folder="ops")
    other = type(workspace)(tmp_path)
    other.write(
        {
            name: text.encode(encoding) if "op_kernel" in name else text
            for name, text in files.items()
        }
    )
    np.savez(other.path / "golden.npz", input_0=np.float32([0]), output_0=np.float32([7]))
    result = convert(other, chain("Saved", shape=[1]), "--verify", "golden.npz")
    assert "1 of 1 output" in result.stdout


def test_a_missing_project_is_asked_for(workspace):
    model = model_of("y = local.Scaled(x)", {"x": np.ones(4, np.float32)})
    workspace.write({"net.onnx": model.SerializeToString(), "libops.so": ""})
    command = ["convert", "net.onnx", "--target", "host", "--output", "absent"]
    assert "needs its Ascend C project" in workspace.opwright(*command, status=4).stderr
    assert "is a file" in workspace.opwright(*command, "--ops", "libops.so", status=2).stderr


def test_a_node_that_does_not_suit_the_operator_is_refused(workspace):
    unknown = chain("Scaled", options={"gain": 2})
    assert "no attribute gain" in convert(workspace, unknown, status=2).stderr
    assert "int8" in convert(workspace, chain("Scaled", dtype="int8"), status=2).stderr
    model = Builder()
    y = model.op("Scaled", [model.input([4], "float32")], model.tensor([2], "float32"))
    assert "but Scaled gives float32[4]" in convert(workspace, model.build([y]), status=2).stderr


def test_kernels_that_cannot_go_there_are_refused_with_the_reasons(tmp_path, workspace):
    reads_values = [port("Input", "x", "FLOAT", more=".ValueDepend(REQUIRED)"), PORTS[1]]
    cases = {
        "Waits": (operator("Waits", "SyncAll();", tiling="context->SetBlockDim(2);"), "wait for"),
        "Signals": (operator("Signals", "if (data.count == 1) CrossCoreWaitFlag(1);"), "signals"),
        "Peeks": (operator("Peeks", "", reads_values), "reads the values of x"),
    }
    other = type(workspace)(tmp_path)
    for files, _ in cases.values():
        other.write(files)
    lines = convert(other, chain(*cases), status=4).stderr.splitlines()
    for name, (_, reason) in cases.items():
        assert any(f"'{name}'" in line and reason in line for line in lines), lines
    assert not (other.path / "out").exists()
