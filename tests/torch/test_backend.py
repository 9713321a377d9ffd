"""torch.compile(backend="opwright"), against eager PyTorch."""

import copy
import logging
import random

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

import opwright.torch  # noqa: F401


@pytest.fixture(autouse=True)
def _fresh(caplog):
    torch.manual_seed(0)
    torch.compiler.reset()
    caplog.set_level(logging.INFO, "opwright.torch")


def compiled(function, **options):
    return torch.compile(function, backend="opwright", fullgraph=True, **options)


@pytest.mark.parametrize("device", ["cpu", "npu"])
def test_a_transformer_block_is_lowered_whole(device, caplog):
    block = nn.TransformerEncoderLayer(16, 2, 32, 0.0, "gelu", batch_first=True).to(device)
    function = compiled(block, dynamic=True)
    with torch.no_grad():
        for length in (5, 7):
            x = torch.randn(2, length, 16).to(device)
            assert_close(function(x), block(x))
    assert "nodes are lowered" in caplog.text
    assert "left to PyTorch" not in caplog.text


def test_what_is_left_to_pytorch_is_named(caplog):
    def function(x):
        return (x * 2).sort().values.exp() + torch.div(x, 0.3, rounding_mode="floor")

    x = torch.randn(8)
    assert_close(compiled(function)(x), function(x))
    assert "1 x aten.sort.default, as it has no converter" in caplog.text
    assert "aten.div.Tensor_mode" in caplog.text


def test_training():
    module = nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8), nn.GELU(), nn.Linear(8, 3))
    twin, x, labels = copy.deepcopy(module), torch.randn(5, 4), torch.randint(3, (5,))
    functional.cross_entropy(compiled(module)(x), labels).backward()
    functional.cross_entropy(twin(x), labels).backward()
    assert_close(*([each.grad for each in m.parameters()] for m in (module, twin)))


def test_views_layouts_and_updates_are_kept():
    def function(x, y):
        y.mul_(2)
        made = x.t() + 1
        return x[1:], made, made[0], made.t().view(-1).flip(0)

    x, y = torch.randn(3, 4), torch.ones(2)
    results = compiled(function)(x, y)
    assert_close(results, function(x, torch.ones(2)), check_stride=True)
    assert y.tolist() == [2, 2]
    assert results[0].data_ptr() == x[1].data_ptr()
    assert results[2].data_ptr() == results[1].data_ptr()


STEPS = [
    lambda x, y: x + y[0],
    lambda x, y: torch.sub(x, y, alpha=2) / 3,
    lambda x, y: torch.where(x > y, x, 0.5),
    lambda x, y: (x * 4).long().clamp(-2, 3).sum(0, keepdim=True) + y,
    lambda x, y: x.softmax(0).t() @ y,
    lambda x, y: torch.cat([x[:, 1::2], y[:, :2]], -1),
    lambda x, y: torch.stack(x.unbind(1)) * y.mean(),
    lambda x, y: torch.cat(x.split(3)[::-1]).pow(2),
    lambda x, y: functional.gelu(x, approximate="tanh") - y.amax(1),
    lambda x, y: x.masked_fill(y < 0, -1).cumsum(1),
    lambda x, y: (x.half() * 1e-8 * 1e5).to(x.dtype) + y.bool(),
    lambda x, y: functional.layer_norm(x, [4], y[0], y[1]),
    lambda x, y: functional.conv2d(x[None, None], y[None, None, :3, :3], padding=1).squeeze(),
    lambda x, y: functional.scaled_dot_product_attention(
        x[None, None], y[None, None], y[None, None], is_causal=True
    )[0, 0],
    lambda x, y: functional.embedding((y[0] > 0).long(), x).roll(1),
]


@pytest.mark.parametrize("seed", range(3))
def test_random_chains(seed):
    steps = random.Random(seed).sample(STEPS, len(STEPS))

    def function(x, y):
        results = [x]
        for step in steps:
            results.append(step(results[-1].tanh(), y))
        return results

    x, y = torch.randn(2, 4, 4, dtype=torch.float64 if seed == 0 else torch.float32)
    assert_close(compiled(function)(x, y), function(x, y), rtol=1e-3, atol=1e-4)


def test_an_unknown_option_is_refused():
    with pytest.raises(Exception, match="has the options"):
        compiled(torch.neg, options={"fast": True})(torch.ones(1))
