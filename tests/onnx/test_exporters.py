"""Files as PyTorch's two exporters and ONNX Runtime's tools write them."""

import numpy as np
import onnx
import pytest
import torch
from graphs import normal
from models import assert_close, compiled_operators, peer_outputs
from onnxruntime import quantization
from torch import nn

import opwright as ow

pytestmark = [pytest.mark.xdist_group("exporters"), pytest.mark.filterwarnings("ignore")]


def convolutions():
    return nn.Sequential(
        nn.Conv2d(3, 16, 3, 2, 1),
        nn.BatchNorm2d(16),
        nn.ReLU6(),
        nn.Conv2d(16, 16, 3, 1, 1, groups=16),
        nn.Hardswish(),
        nn.Conv2d(16, 32, 3, 1, 1),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(32, 10),
    )


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.mix, self.out = nn.LayerNorm(32), nn.Linear(32, 96), nn.Linear(32, 32)

    def forward(self, x):
        q, k, v = self.mix(self.norm(x)).unflatten(-1, (3, 4, 8)).permute(2, 0, 3, 1, 4)
        heads = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return x + nn.functional.gelu(self.out(heads.transpose(1, 2).flatten(2)))


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(32, 24, 2, batch_first=True, bidirectional=True)

    def forward(self, x):
        return self.lstm(x)[0]


def export(path, make, x, is_dynamo=False):
    torch.manual_seed(0)
    module = make().eval()
    sizes = {"dynamic_shapes": [{0: "batch"}]} if is_dynamo else {"dynamic_axes": {"x": [0]}}
    torch.onnx.export(
        module,
        (torch.from_numpy(x),),
        path,
        input_names=["x"],
        dynamo=is_dynamo,
        verbose=False,
        **sizes,
    )
    return module


@pytest.mark.parametrize("is_dynamo", [False, True])
@pytest.mark.parametrize(
    ("make", "shape", "fused"),
    [
        (convolutions, (3, 20, 20), "ConvNhwc"),
        (Block, (11, 32), "Attention"),
        (Recurrent, (5, 32), "Loop"),
    ],
)
def test_both_exporters(tmp_path, make, shape, fused, is_dynamo):
    module = export(tmp_path / "m.onnx", make, normal(2, *shape), is_dynamo)
    model = ow.load(tmp_path / "m.onnx")
    assert fused in compiled_operators(model)
    model.save(tmp_path / "m.owm")
    x = normal(3, *shape)
    for each in (model, ow.load(tmp_path / "m.owm")):
        assert_close(each.run([x]).values(), [module(torch.from_numpy(x)).detach().numpy()])


def test_float16(tmp_path):
    x = normal(2, 3, 20, 20).astype(np.float16)
    export(tmp_path / "m.onnx", lambda: convolutions().half(), x)
    model = ow.load(tmp_path / "m.onnx")
    assert compiled_operators(model).count("ConvNhwc") == 3
    assert_close(model.run([x]).values(), peer_outputs(tmp_path / "m.onnx", {"x": x}), 2e-3)


@pytest.mark.parametrize("per_channel", [False, True])
def test_quantised_with_qdq(tmp_path, per_channel):
    class Samples(quantization.CalibrationDataReader):
        left = iter({"x": normal(2, 3, 20, 20, seed=seed)} for seed in range(4))

        def get_next(self):
            return next(self.left, None)

    x = normal(2, 3, 20, 20)
    export(tmp_path / "m.onnx", convolutions, x)
    quantization.quantize_static(
        tmp_path / "m.onnx", tmp_path / "q.onnx", Samples(), per_channel=per_channel
    )
    assert "QuantizeLinear" in {node.op_type for node in onnx.load(tmp_path / "q.onnx").graph.node}
    model = ow.load(tmp_path / "q.onnx")
    assert compiled_operators(model).count("Transpose") <= 2
    # A sum that is rounded the other way moves an output by one of its 255 steps.
    assert_close(model.run([x]).values(), peer_outputs(tmp_path / "q.onnx", {"x": x}), 2.1 / 255)
