"""Operator projects in PyTorch, with no glue."""

import copy
import re
import sys

import operators
import pytest
import torch
from operators import port
from torch import nn
from torch.testing import assert_close

import opwright
import opwright.torch

pytestmark = pytest.mark.xdist_group("torch operators")

COUNT = {"tiling": "Data data; data.set_count(shape.GetShapeSize());" + operators.SAVE}


def elementwise(name, inputs, outputs, statement, **parts):
    arguments = ", ".join(f"GM_ADDR {each}_" for each in inputs + outputs)
    pointers = "".join(f"auto* {each} = (__gm__ float*){each}_;" for each in inputs + outputs)
    kernel = f"""extern "C" __global__ __aicore__ void kernel({arguments}, GM_ADDR, GM_ADDR t) {{
      GET_TILING_DATA(data, t);
      {pointers}
      for (int64_t i = 0; i < data.count; ++i) {statement};
    }}"""
    ports = [port("Input", each, "FLOAT") for each in inputs]
    ports += [port("Output", each, "FLOAT") for each in outputs]
    declarations = operators.tiling_class(name, "int64_t, count")
    return operators.project(name, ports, kernel, declarations=declarations, **COUNT | parts)


@pytest.fixture(scope="module")
def ops(module_workspace):
    twice = "gert::Shape({2 * context->GetInputShape(0)->GetShapeSize()})"
    files = {
        **elementwise("Cube", ["x"], ["y"], "y[i] = x[i] * x[i] * x[i]"),
        **elementwise("CubeGrad", ["dy", "x"], ["dx"], "dx[i] = 3 * x[i] * x[i] * dy[i]"),
        **elementwise("Twice", ["x"], ["y"], "y[i] = y[i + data.count] = x[i]", shape=twice),
        **operators.ECHO,
    }
    module_workspace.write(files)
    module_workspace.build(*{name.split("/")[0] for name in files})
    return opwright.torch.load_ops(
        module_workspace.path / "libops.so", backward={"Cube": "CubeGrad"}
    )


@pytest.mark.parametrize("device", ["cpu", "npu"])
def test_values_and_registration(ops, device):
    x = torch.randn(3, 5).to(device).t().requires_grad_()
    assert_close(torch.ops.opwright.Cube(x), x**3)
    assert_close(torch.autograd.grad(ops.Cube(x).sum(), x)[0], 3 * x**2)
    # It cannot check autograd on devices that it does not know.
    report = torch.library.opcheck(ops.Cube, (x.detach() if x.is_npu else x,))
    assert set(report.values()) == {"SUCCESS"}


def test_the_schema_comes_from_the_definition(ops):
    assert str(ops.Echo.default._schema) == (
        "opwright::Echo(Tensor x, Tensor? extra, Tensor[] parts, Tensor limits, int count, "
        "float? ratio=None, bool? flag=None, str? word=None, int[]? axes=None) -> Tensor report"
    )
    x = torch.full([1], 3.0).npu()
    report = ops.Echo(x, None, [x, x], torch.tensor([0, 8]).npu() + 1, 7, word="b", axes=[1, 2])
    assert report.tolist()[:10] == [7, 0.5, 1, ord("b"), 1, 2, 9, 2, 6, -1]


def test_bad_calls_name_the_cause(ops, module_workspace):
    with pytest.raises(RuntimeError, match=r"Cube.*float16"):
        ops.Cube(torch.ones(2).half().npu())
    with pytest.raises(RuntimeError, match="same device"):
        ops.CubeGrad(torch.ones(2).npu(), torch.ones(2))
    with pytest.raises(opwright.InvalidArgumentError, match="no operator Missing"):
        opwright.torch.load_ops(module_workspace.path / "libops.so", backward={"Cube": "Missing"})


def test_sizes_stay_symbolic_where_they_are_copied(ops):
    graphs = []

    def backend(module, _):
        graphs.append(module)
        return module

    for op, expected, count in (
        (ops.Cube, lambda x: x**3, 1),
        (ops.Twice, lambda x: x.repeat(2), 2),
    ):
        graphs.clear()
        torch.compiler.reset()
        function = torch.compile(lambda x, op=op: op(x), backend=backend, dynamic=True)
        for x in (torch.randn(4).npu(), torch.randn(9).npu()):
            assert_close(function(x), expected(x))
        assert len(graphs) == count


@pytest.mark.parametrize("backend", ["opwright", "npugraph_ex"])
def test_compiled(ops, backend, caplog):
    function = torch.compile(lambda x: ops.Cube(x + 1) * 2, backend=backend, fullgraph=True)
    for x in torch.randn(3, 7).npu():
        assert_close(function(x), (x + 1) ** 3 * 2)
    assert "left to PyTorch" not in caplog.text


def test_a_model_trains_to_the_loss_of_the_cpu(ops):
    def train(layers, cube, device):
        optimizer = torch.optim.Adam(layers.parameters(), 0.02)
        losses = []
        for _ in range(60):
            optimizer.zero_grad()
            y = layers[1](cube(layers[0](x.to(device)).tanh()))
            loss = nn.functional.mse_loss(y, x.to(device).prod(1, keepdim=True))
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        return losses

    torch.manual_seed(0)
    x, layers = torch.randn(64, 2), nn.ModuleList([nn.Linear(2, 16), nn.Linear(16, 1)])
    losses = train(copy.deepcopy(layers).npu(), ops.Cube, "npu")
    assert losses == pytest.approx(train(layers, lambda x: x**3, "cpu"), rel=1e-3)
    assert losses[-1] < losses[0] / 4


TORCHAIR = """
import logging, runpy, sys, torch, torch_npu, torchair, opwright.torch
from torchair import ge

opwright.torch.load_ops("libops.so")
torch.library.define("mine::attend", "(Tensor q, Tensor k, Tensor v, Tensor lengths) -> Tensor")
torch.library.register_fake("mine::attend", lambda q, k, v, lengths: torch.empty_like(q))

@torchair.register_fx_node_ge_converter(torch.ops.mine.attend.default)
def convert(q, k, v, lengths, meta_outputs=None):
    assert (meta_outputs.rank, meta_outputs.dtype) == (3, ge.DataType.DT_FLOAT)
    lengths = ge.Cast(lengths, dst_type=ge.DataType.DT_INT32)
    return ge.custom_op(sys.argv[2], q, inputs={"lengths": lengths, "k": k, "v": v}, outputs=["y"])

reference = runpy.run_path(sys.argv[1])["DecodeAttention"]
logging.basicConfig(stream=sys.stdout, format="%(message)s")
torchair.logger.setLevel(logging.DEBUG)
for offloads in (True, False):
    config = torchair.CompilerConfig()
    config.experimental_config.tiling_schedule_optimize = offloads
    backend = torchair.get_npu_backend(compiler_config=config)
    torch.compiler.reset()
    step = torch.compile(lambda *x: torch.ops.mine.attend(*x[:3], x[3] + 1), backend=backend)
    q, k, v = torch.randn(2, 2, 8), torch.randn(2, 2, 40, 8), torch.randn(2, 2, 40, 8)
    for lengths in torch.tensor([[3, 20], [39, 0]]):
        y = step(q.npu(), k.npu(), v.npu(), lengths.npu())
        expected = torch.from_numpy(reference(q, k, v, lengths + 1)).float()
        torch.testing.assert_close(y.cpu(), expected, rtol=1e-4, atol=1e-4)
"""


def test_torchair_offloads_tiling(workspace, root):
    example = root / "examples/decode_attention"
    workspace.build(example)
    workspace.write({"main.py": TORCHAIR})
    command = ["run", "--", sys.executable, "main.py", example / "reference.py"]
    output = workspace.opwright(*command, "DecodeAttention").stdout
    assert re.findall(r"(\d+) round trip", output) == ["0", "0", "1", "1"]
    errors = workspace.opwright(*command, "Unknown", status=1).stderr
    assert "no operator Unknown is registered" in errors
