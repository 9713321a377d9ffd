"""The expected values are the CPU's."""

import copy
import gc
import io
import pickle

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

import opwright.torch  # noqa: F401


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def in_place_on_a_view(x):
    x = x.clone()
    x[1:, ::2].t().mul_(3)
    return x


def into_an_empty_out(x):
    return torch.cat([x, x], out=x.new_empty(0))


CALLS = {
    "broadcast": lambda x: x * x[0] + 2,
    "product": lambda x: x @ x.t(),
    "sort": lambda x: x.sort(1),
    "mask": lambda x: x[x > 0],
    "host indices": lambda x: x[torch.tensor([2, 0])],
    "host number": lambda x: x + torch.tensor(2.0),
    "in place": in_place_on_a_view,
    "out": into_an_empty_out,
    "resize": lambda x: x.clone().resize_(100)[:24],
    "conjugate": lambda x: torch.complex(x, x).conj() @ torch.complex(x, -x).t(),
    "linear algebra": lambda x: torch.linalg.svdvals(x),
    "list": lambda x: torch._foreach_add([x, x[0]], 1),
    "factory": lambda x: torch.tril_indices(3, 3, device=x.device),
    "cast": lambda x: x.bfloat16().int().cumsum(0),
    "empty": lambda x: x[:0].sum(0),
    "item": lambda x: x.max().item(),
    "fft": lambda x: torch.fft.rfft(x),
}


@pytest.mark.parametrize("name", CALLS)
def test_operators_give_the_values_of_the_cpu(name):
    x = torch.randn(4, 6)
    result = CALLS[name](x.npu())
    assert_close(result, CALLS[name](x), check_device=False, rtol=0, atol=0)
    assert all(each.is_npu for each in torch.utils._pytree.tree_leaves(result) if name != "item")


MODULES = {
    "convolution": (
        lambda: nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.MaxPool2d(2), nn.Dropout()),
        (2, 3, 8, 8),
    ),
    "transposed": (lambda: nn.ConvTranspose1d(4, 4, 3, groups=2), (2, 4, 5)),
    "lstm": (lambda: nn.LSTM(4, 5, 2), (3, 2, 4)),
    "gru": (lambda: nn.GRU(4, 5), (3, 2, 4)),
    "transformer": (lambda: nn.TransformerEncoderLayer(8, 2, 16, 0.0), (3, 2, 8)),
}


@pytest.mark.parametrize("name", MODULES)
def test_modules_forward_and_backward(name):
    make, shape = MODULES[name]
    module, x = make(), torch.randn(shape)
    results = []
    for device in ("npu", "cpu"):
        torch.manual_seed(1)
        twin = copy.deepcopy(module).to(device)
        y = torch.utils._pytree.tree_leaves(twin(x.to(device)))[0]
        y.sin().sum().backward()
        results.append([y, [each.grad for each in twin.parameters()], list(twin.buffers())])
    assert_close(*results, check_device=False, rtol=1e-4, atol=1e-4)


def test_mixing_devices_raises():
    x = torch.ones(3)
    for call in (lambda: x + x.npu(), lambda: x.npu().add_(x), lambda: torch.cat([x.npu(), x])):
        with pytest.raises(RuntimeError, match="Expected all tensors to be on the same device"):
            call()
    with pytest.raises(TypeError, match="npu"):
        x.npu().numpy()
    with pytest.raises(RuntimeError, match="OPWRIGHT_DEVICES"):
        x.to("npu:5")
    with pytest.raises(NotImplementedError, match="dense"):
        x.npu().to_sparse()


def test_a_result_is_not_copied():
    x = torch.ones(1 << 20, device="npu")
    torch.npu.empty_cache()
    torch.npu.reset_peak_memory_stats()
    before = torch.npu.memory_reserved()
    y = x + 1
    assert y.nbytes <= torch.npu.max_memory_reserved() - before < 2 * y.nbytes


def test_memory_is_counted_cached_and_given_back():
    gc.collect()
    torch.npu.empty_cache()
    allocated, reserved = torch.npu.memory_allocated(), torch.npu.memory_reserved()
    x = torch.empty(1_000_000, dtype=torch.uint8, device="npu")
    address = x.data_ptr()
    assert torch.npu.memory_allocated() == allocated + 1_000_448
    del x
    assert torch.npu.memory_allocated() == allocated
    with torch.npu.stream(torch.npu.Stream()):
        assert torch.empty(1_000_000, dtype=torch.uint8, device="npu").data_ptr() != address
    assert torch.empty(999_999, dtype=torch.uint8, device="npu").data_ptr() == address
    torch.npu.empty_cache()
    assert torch.npu.memory_reserved() == reserved
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(1 << 50, device="npu")


def test_streams_and_events():
    side, default = torch.npu.Stream(), torch.npu.default_stream()
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    assert torch.npu.current_stream() == default != side
    start.record()
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side
        side.wait_event(start)
        x = torch.ones(4, device="npu") * 2
        end.record()
    default.wait_stream(side)
    x.record_stream(default)
    torch.npu.synchronize()
    assert torch.npu.current_stream() == default
    assert side.query()
    assert end.query()
    assert start.elapsed_time(end) > 0
    assert x.tolist() == [2] * 4


def test_seeds():
    torch.manual_seed(5)
    first, state = torch.rand(4, device="npu"), torch.npu.get_rng_state()
    assert_close(first.cpu(), torch.rand(4))
    second = torch.rand(4, device="npu")
    torch.npu.set_rng_state(state)
    assert_close(torch.rand(4, device="npu"), second)
    assert not first.equal(second)
    own = torch.Generator("npu").manual_seed(5)
    assert_close(torch.rand(4, device="npu", generator=own), first)
    with pytest.raises(RuntimeError, match="generator"):
        torch.rand(4, device="npu", generator=torch.Generator())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast(dtype):
    layer, x = nn.Linear(4, 4).npu(), torch.randn(2, 4).npu()
    scaler, optimizer = (
        torch.npu.amp.GradScaler(init_scale=4),
        torch.optim.SGD(layer.parameters(), 1),
    )
    with torch.autocast("npu", dtype):
        y = layer(x)
        assert [y.dtype, y.softmax(1).dtype, y.sum(dtype=dtype).dtype] == [
            dtype,
            torch.float,
            dtype,
        ]
        assert torch.addcmul(y, y, x).dtype == torch.float
    assert_close(y.cpu(), functional.linear(*(t.cpu().to(dtype) for t in (x, *layer.parameters()))))
    expected = layer.bias.detach() - 2
    scaler.scale(y.float().sum()).backward()
    scaler.step(optimizer)
    assert_close(layer.bias.detach(), expected)


def test_saving_and_loading():
    x = torch.randn(3, 4).npu()
    file = io.BytesIO()
    torch.save([x, x[1]], file)
    whole, row = torch.load(io.BytesIO(file.getvalue()))
    assert_close([whole, row], [x, x[1]])
    assert row.data_ptr() == whole[1].data_ptr()
    assert_close(torch.load(io.BytesIO(file.getvalue()), map_location="cpu")[0], x.cpu())
    assert_close([pickle.loads(pickle.dumps(x)), copy.deepcopy(x)], [x, x])
    assert "device='npu:0'" in repr(x)


def test_pinned_memory():
    x = torch.arange(8.0).pin_memory()
    assert x[2:].is_pinned()
    assert not torch.arange(8.0).is_pinned()
    y = x.to("npu", non_blocking=True).to("cpu", non_blocking=True)
    torch.npu.synchronize()
    assert_close(y, x)


def test_a_device_that_is_taken_is_refused(workspace):
    script = "import torch; torch.utils.rename_privateuse1_backend('other'); import opwright.torch"
    assert "the backend other has taken it" in workspace.python(script, status=1).stderr
