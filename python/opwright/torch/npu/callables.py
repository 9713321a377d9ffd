"""Functions and modules whose forward and backward passes are replayed."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils import _pytree as pytree

from opwright.torch.npu import streams
from opwright.torch.npu.devices import current_device, synchronize
from opwright.torch.npu.graphs import NPUGraph, Pool, capture_stream, graph, graph_pool_handle


class _Captured:
    def __init__(self, function: Callable[..., Any], sample: Any, allows_unused: bool) -> None:
        self.function, self.sample, self.allows_unused = function, sample, allows_unused
        self.arguments = pytree.tree_leaves(sample)
        if not all(isinstance(each, torch.Tensor) for each in self.arguments):
            raise TypeError("the sample arguments of a graphed callable may only be tensors")
        is_module = isinstance(function, torch.nn.Module)
        self.parameters = _parameters_of(function) if is_module else []  # type: ignore[arg-type]
        self.forward, self.backward = NPUGraph(), NPUGraph()

    def warm_up(self) -> None:
        outputs = pytree.tree_leaves(self.function(*self.sample))
        self._differentiate(outputs, [_gradient_for(each) for each in outputs])

    def capture_forward(self, pool: Pool) -> None:
        with graph(self.forward, pool):
            self.outputs, self.layout = pytree.tree_flatten(self.function(*self.sample))

    def capture_backward(self, pool: Pool) -> None:
        self.output_gradients = [_gradient_for(each) for each in self.outputs]
        with graph(self.backward, pool):
            self.gradients = self._differentiate(self.outputs, self.output_gradients)
        self.outputs = [_detached(each) for each in self.outputs]

    def __call__(self, *arguments: Any) -> Any:
        given = pytree.tree_leaves(arguments)
        if [each.shape for each in given] != [each.shape for each in self.arguments]:
            raise ValueError("a graphed callable takes only the shapes of its sample arguments")
        outputs = _Replay.apply(self, *given, *self.parameters)
        return pytree.tree_unflatten(outputs, self.layout)

    def _differentiate(self, outputs: Sequence[Any], seeds: Sequence[Any]) -> list[Any]:
        inputs = [*self.arguments, *self.parameters]
        wanted = [each for each in inputs if each.requires_grad]
        pairs = [pair for pair in zip(outputs, seeds, strict=True) if pair[1] is not None]
        if not wanted or not pairs:
            return [None] * len(inputs)
        results, gradients = zip(*pairs, strict=True)
        found = iter(
            torch.autograd.grad(results, wanted, gradients, allow_unused=self.allows_unused)
        )
        return [next(found) if each.requires_grad else None for each in inputs]


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, captured: _Captured, *inputs: torch.Tensor) -> tuple[Any, ...]:
        context.captured = captured
        _fill(captured.arguments, inputs)
        captured.forward.replay()
        return tuple(map(_detached, captured.outputs))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[Any, ...]:
        captured = context.captured
        _fill(captured.output_gradients, gradients)
        captured.backward.replay()
        # Autograd would keep the graph's own memory as .grad, and the next replay overwrite it.
        return None, *(each if each is None else each.clone() for each in captured.gradients)


def _parameters_of(module: torch.nn.Module) -> list[torch.nn.Parameter]:
    if module._forward_hooks or module._forward_pre_hooks or module._backward_hooks:
        raise RuntimeError("a module may get its hooks only after make_graphed_callables")
    if any(buffer.requires_grad for buffer in module.buffers()):
        raise RuntimeError("in a graphed module only parameters may require gradients, not buffers")
    return list(module.parameters())


def _gradient_for(output: Any) -> torch.Tensor | None:
    is_needed = isinstance(output, torch.Tensor) and output.requires_grad
    return torch.zeros_like(output) if is_needed else None


def _detached(value: Any) -> Any:
    return value.detach() if isinstance(value, torch.Tensor) else value


def _fill(places: Sequence[torch.Tensor | None], values: Sequence[torch.Tensor]) -> None:
    for place, value in zip(places, values, strict=False):
        if place is not None and not place.is_set_to(value):
            place.detach().copy_(value)


def _graphed(captured: _Captured) -> Callable[..., Any]:
    module = captured.function
    if not isinstance(module, torch.nn.Module):
        return captured
    plain, was_training = module.forward, module.training

    def forward(*arguments: Any) -> Any:
        return (captured if module.training == was_training else plain)(*arguments)

    module.forward = forward
    return module


def make_graphed_callables(
    callables: Any,
    sample_args: tuple[Any, ...],
    num_warmup_iters: int = 3,
    allow_unused_input: bool = False,
    pool: Pool | None = None,
) -> Any:
    """Takes one callable and its arguments, or a tuple of each in the order in which they run."""
    if torch.is_autocast_enabled("npu") and torch.is_autocast_cache_enabled():
        raise RuntimeError("make_graphed_callables needs autocast with cache_enabled=False")
    is_single = not isinstance(callables, tuple)
    pairs = [(callables, sample_args)] if is_single else zip(callables, sample_args, strict=True)
    all_captured = [_Captured(function, sample, allow_unused_input) for function, sample in pairs]

    synchronize()
    with streams.stream(capture_stream(current_device())):
        for captured in all_captured:
            for _ in range(num_warmup_iters):
                captured.warm_up()
    # They share memory, so they are captured in the order of their replays.
    pool = pool or graph_pool_handle()
    for captured in all_captured:
        captured.capture_forward(pool)
    for captured in reversed(all_captured):
        captured.capture_backward(pool)
    graphed = tuple(map(_graphed, all_captured))
    return graphed[0] if is_single else graphed
