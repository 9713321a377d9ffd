"""Users' operators in graphs, and their tiling."""

import runpy
import sys

import numpy as np
import operators
import pytest
from graphs import graph_of, normal, run, session_of
from operators import SAVE, port, project, tiling_class

import opwright as ow
from opwright import ops

pytestmark = pytest.mark.xdist_group("graph operators")


def probe(name, is_registered):
    """Reports its blocks and key, which follow n. Its workspace takes 1024 n bytes, up to n = 8."""
    ports = [
        port("Input", "x", "INT32"),
        port("Input", "n", "INT32", more=".ValueDepend(OPTIONAL, DependScope::TILING)"),
        port("Output", "y", "INT32"),
    ]
    kernel = """extern "C" __global__ __aicore__ void kernel(GM_ADDR, GM_ADDR, GM_ADDR y,
                                                          GM_ADDR, GM_ADDR) {
          if (AscendC::GetBlockIdx() > 0) return;
          ((__gm__ int32_t*)y)[0] = AscendC::GetBlockNum();
          if (TILING_KEY_IS(0)) ((__gm__ int32_t*)y)[1] = 100;
          if (TILING_KEY_IS(1)) ((__gm__ int32_t*)y)[1] = 101;
        }"""
    tiling = """const int32_t* n = context->GetInputTensor(1)->GetData<int32_t>();
        context->GetWorkspaceSizes(1)[0] = (16 << 20) + 1024 * (n != nullptr ? *n : 8);
        if (n != nullptr) context->SetBlockDim(*n), context->SetTilingKey(*n % 2);"""
    declarations = f"""#include "register/device_op_impl_registry.h"
        namespace optiling {{ static ge::graphStatus Tile(gert::TilingContext*); }}
        DEVICE_IMPL_OP_OPTILING({name}).Tiling(optiling::Tile);"""
    return project(name, ports, kernel, tiling=tiling, declarations=declarations * is_registered)


# Adds 1 in place, to so many elements.
BUMP = project(
    "Bump",
    [port("Input", "x", "FLOAT"), port("Output", "x", "FLOAT"), 'Attr("count").Int();'],
    """extern "C" __global__ __aicore__ void kernel(GM_ADDR x, GM_ADDR, GM_ADDR, GM_ADDR t) {
      GET_TILING_DATA(data, t);
      AscendC::GlobalTensor<float> values;
      values.SetGlobalBuffer((__gm__ float*)x);
      for (int i = 0; i < data.count; ++i) values.SetValue(i, values.GetValue(i) + 1);
    }""",
    declarations=tiling_class("Bump", "int64_t, count"),
    tiling="Data data; data.set_count(*attrs->GetInt(0));" + SAVE,
)
X = np.zeros(2, "int32")


@pytest.fixture(scope="module")
def library(module_workspace, pytestconfig):
    projects = (
        operators.scaled() | operators.ECHO | BUMP | probe("Probe", True) | probe("Plain", False)
    )
    module_workspace.write(projects)
    module_workspace.build(".", pytestconfig.rootpath / "examples/decode_attention")
    return module_workspace.path / "libops.so"


def probing(library, name="Probe"):
    return graph_of(lambda x, n: x.builder.op(name, x, n + 1), X, X[:1], ops=[library])


@pytest.mark.parametrize("is_dynamic", [False, True])
def test_operator_runs_between_built_in_ones(library, is_dynamic):
    x = normal(300, 300)
    graph = graph_of(
        lambda x: x.builder.op("Scaled", x.builder.op("Scaled", ops.relu(x))) - x,
        x,
        ops=[library],
        is_dynamic=is_dynamic,
    )
    for result in (run(graph, x)[0], graph.evaluate([x])[0]):
        np.testing.assert_array_equal(result, 4 * np.maximum(x, 0) - x)


def test_optional_and_variadic_inputs_and_attributes_arrive_as_in_a_direct_call(library):
    x, limits = np.float32([3]), np.int64([7])
    attributes = {"count": 5, "ratio": 2, "flag": False, "word": "xyz", "axes": [1, 2]}
    expected = ow.load_ops(library).Echo(x, None, [x, 2 * x], limits, **attributes)
    graph = graph_of(
        lambda x, n: x.builder.op("Echo", x, None, [x, 2 * x], n, **attributes),
        x,
        limits,
        ops=[library],
    )
    np.testing.assert_array_equal(run(graph, x, limits)[0], expected)


def test_wrong_type_is_refused_at_the_line(library):
    with pytest.raises(ow.InvalidArgumentError, match=r"Scaled.*x.*int32"):
        graph_of(lambda x: x.builder.op("Scaled", x), X, ops=[library])


def test_operator_that_updates_its_input_leaves_the_value_alone(library):
    x = normal(4)
    results = run(
        graph_of(lambda x: [x.builder.op("Bump", x, count=4), x * 1], x, ops=[library]), x
    )
    np.testing.assert_array_equal(results, [normal(4) + 1, normal(4)])


@pytest.mark.parametrize(
    ("name", "offloads", "trips"), [("Probe", True, 0), ("Probe", False, 1), ("Plain", True, 1)]
)
def test_blocks_and_key_follow_a_computed_value(library, name, offloads, trips):
    session, stream = session_of(probing(library, name), tiling_offload=offloads), ow.Stream()
    runs = [session.run_graph_with_stream_async(0, stream, [X, np.int32([n])]) for n in (0, 7, 2)]
    assert [each[0].numpy().tolist() for each in runs] == [[1, 101], [8, 100], [3, 101]]
    assert session.profile(0, [X, X[:1]]).round_trips == trips


def test_constant_is_tiled_at_compile_time(library):
    graph = graph_of(
        lambda x: x.builder.op("Plain", x, x.builder.constant([10], "int32") * 2), X, ops=[library]
    )
    assert session_of(graph).profile(0, [X]).round_trips == 0
    assert run(graph, X)[0].tolist() == [20, 100]
    with pytest.raises(ow.InvalidArgumentError, match="blockDim at 0"):
        session_of(graph_of(lambda x: x.builder.op("Plain", x, X[:1]), X, ops=[library]))


def test_more_workspace_than_at_compile_time_is_an_error(library):
    session = session_of(probing(library), tiling_offload=True)
    with pytest.raises(
        ow.InvalidArgumentError, match=r"Probe_1.*16786432 bytes, but .* only 16785408"
    ):
        session.run_graph(0, [X, np.int32([8])])
    assert session.run_graph(0, [X, np.int32([1])])[0].numpy().tolist() == [2, 100]


def test_log_says_why_tiling_stays_on_the_host(library, module_workspace):
    script = """import opwright as ow
for name, offloads in (("Probe", False), ("Plain", True)):
    b = ow.GraphBuilder(ops=["libops.so"]); x = b.input("x", "int32", [2])
    ow.Session(tiling_offload=offloads).add_graph(0, b.build([b.op(name, x, x)]))"""
    first, second = module_workspace.python(script, ASCEND_GLOBAL_LOG_LEVEL="2").stderr.splitlines()
    assert "Probe_0" in first
    assert "tiling_offload is off" in first
    assert "DEVICE_IMPL_OP_OPTILING" in second


@pytest.mark.parametrize(("offloads", "trips"), [(True, 0), (False, 3)])
def test_attention_follows_its_lengths(library, root, offloads, trips):
    reference = runpy.run_path(str(root / "examples/decode_attention/reference.py"))[
        "DecodeAttention"
    ]
    q, k, v = normal(3, 4, 32), normal(3, 4, 300, 32), normal(3, 4, 300, 32, seed=1)

    def layers(x, seen):
        for _ in range(3):
            x = x + x.builder.op("DecodeAttention", x, k, v, seen + 1)
        return x

    session = session_of(
        graph_of(layers, q, np.zeros(3, "int32"), ops=[library]), tiling_offload=offloads
    )
    for seen in np.int32([[0, 0, 0], [63, 5, 20], [64, 299, 0], [299, 299, 128]]):
        expected = q
        for _ in range(3):
            expected = expected + reference(expected, k, v, seen + 1)
        np.testing.assert_allclose(
            session.run_graph_with_stream_async(0, None, [q, seen])[0], expected, atol=1e-4
        )
    assert session.profile(0, [q, seen]).round_trips == trips


@pytest.mark.usefixtures("knows_source_lines")
@pytest.mark.parametrize("call", ["run_graph(0, ", "run_graph_with_stream_async(0, ow.Stream(), "])
def test_check_sees_the_kernels_inside_a_graph(library, module_workspace, call):
    script = f"""import sys, numpy as np, opwright as ow
b = ow.GraphBuilder(ops=["libops.so"]); x = b.input("x", "float32", [4])
for _ in range(2): x = b.op("Bump", x * 2, count=int(sys.argv[1]))
session = ow.Session(); session.add_graph(0, b.build([-x]))
print(session.{call}[np.ones(4, "f")])[0].numpy())"""
    command = ["check", "--", sys.executable, "-c", script]
    result = module_workspace.opwright(*command, "4")
    assert result.stdout == "[-7. -7. -7. -7.]\n"
    assert "no findings in 2 launches" in result.stderr
    assert (
        "bump.cpp:6: error: GetValue reads 4 bytes past the end of the input x of Bump"
        in module_workspace.opwright(*command, "5", status=3).stderr
    )
