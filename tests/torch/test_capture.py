import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import opwright.torch  # noqa: F401


def captured(function, **options):
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph, **options):
        return graph, function()


def mixture(x):
    wide = torch.cat([x, x.relu()], out=x.new_empty(0))
    wide[1].add_(torch.tensor(2.0))
    return wide.softmax(1) @ x.t(), wide.max(0), x[x.argmax(0)]


def test_a_replay_reads_the_new_contents():
    x = torch.zeros(4, 6, device="npu")
    graph, results = captured(lambda: mixture(x))
    for _ in range(2):
        values = torch.randn(4, 6)
        x.copy_(values)
        graph.replay()
        assert_close(results, mixture(values), check_device=False)


def test_nothing_runs_during_the_capture():
    x = torch.zeros(2, device="npu")
    graph, _ = captured(lambda: x.add_(1))
    assert x.tolist() == [0, 0]
    graph.replay()
    graph.replay()
    assert x.tolist() == [2, 2]


def test_a_graph_keeps_its_memory_to_itself():
    x = torch.ones(5000, device="npu")
    before = torch.npu.memory_allocated()
    graph, y = captured(lambda: (x + 1) * 2)
    torch.npu.empty_cache()
    others = [torch.zeros(5000, device="npu") for _ in range(4)]
    graph.replay()
    assert y.unique().tolist() == [4]
    assert not any(each.any() for each in others)
    del graph, y, others
    assert torch.npu.memory_allocated() == before


def test_other_streams_join_through_events():
    x, side = torch.ones(3, device="npu"), torch.npu.Stream()

    def fork():
        side.wait_stream(torch.npu.current_stream())
        with torch.npu.stream(side):
            y = x * 2
        torch.npu.current_stream().wait_stream(side)
        return y + 1

    graph, z = captured(fork)
    x.fill_(5)
    graph.replay()
    assert z.tolist() == [11] * 3


def test_random_numbers_and_pinned_copies_are_replayed():
    host = torch.zeros(3).pin_memory()
    graph, (noise, y) = captured(
        lambda: (torch.rand(3, device="npu"), host.to("npu", non_blocking=True))
    )
    torch.manual_seed(1)
    for number in (1, 2):
        host.fill_(number)
        graph.replay()
        assert_close(noise.cpu(), torch.rand(3))
        assert y.tolist() == [number] * 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: x.sum().item(), "item.*read it after the replay"),
        (lambda x: x.cpu(), "blocking copy.*non_blocking=True"),
        (lambda x: torch.tensor([1.0], device="npu"), "blocking copy"),
        (lambda x: x.nonzero(), "aten::nonzero.*depends on data"),
        (lambda x: x[x > 0], "aten::index.*depends on data"),
        (lambda x: torch.npu.synchronize(), "synchronising"),
        (lambda x: torch.npu.current_stream().record_event().synchronize(), "captured event"),
        (lambda x: torch.npu.manual_seed(1), "seeding"),
    ],
)
def test_what_the_device_refuses(call, cause):
    x = torch.ones(3, device="npu")
    with pytest.raises(RuntimeError, match=cause):
        captured(lambda: call(x))
    assert not torch.npu.is_current_stream_capturing()
    assert (x + 1).tolist() == [2] * 3


def test_a_graph_is_captured_once_on_a_side_stream():
    with pytest.raises(RuntimeError, match="default stream"):
        torch.npu.NPUGraph().capture_begin()
    with pytest.raises(RuntimeError, match="replay needs a capture"):
        torch.npu.NPUGraph().replay()
    graph, _ = captured(lambda: None)
    with pytest.raises(RuntimeError, match="holds a capture already"), torch.npu.graph(graph):
        pass


def train(module, device):
    torch.manual_seed(2)
    optimizer = torch.optim.SGD(module.parameters(), 0.1)
    losses = []
    for _ in range(4):
        optimizer.zero_grad(set_to_none=False)
        losses.append(module(torch.randn(2, 3, 6, 6).to(device)).square().mean())
        losses[-1].backward()
        optimizer.step()
    return losses


@pytest.mark.parametrize(
    "accelerate",
    [
        lambda module: torch.npu.make_graphed_callables(module, (torch.ones(2, 3, 6, 6).npu(),)),
        lambda module: torch.compile(module, backend="npugraph_ex", fullgraph=True),
    ],
    ids=["make_graphed_callables", "npugraph_ex"],
)
def test_training_through_replays(accelerate):
    module = nn.Sequential(
        nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Linear(64, 2)
    )
    fast = accelerate(copy.deepcopy(module).npu())
    assert_close(train(fast, "npu"), train(module, "cpu"), check_device=False)


def test_a_compiled_function_follows_sizes_and_updates_its_inputs():
    def function(x, total):
        total.add_(x.sum())
        return x.t()[1:] * 2

    compiled = torch.compile(function, backend="npugraph_ex", fullgraph=True, dynamic=True)
    total, expected_total = torch.zeros(1, device="npu"), torch.zeros(1)
    inputs = [torch.randn(rows, 4) for rows in (3, 3, 3, 5, 5)]
    results = [compiled(x.npu(), total) for x in inputs]
    assert_close(results, [function(x, expected_total) for x in inputs], check_device=False)
    assert_close(total.cpu(), expected_total)
