"""The backend npugraph_ex: each compiled graph is captured once for each set of sizes."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch._aot_autograd.utils import make_boxed_func
from torch.utils import _pytree as pytree

from opwright.torch import npu

_KEPT_CAPTURES = 16
_log = logging.getLogger("opwright.torch")


class _Capture:
    """It reads parameters where they are, and copies of all other inputs."""

    def __init__(self, module: torch.fx.GraphModule, inputs: Sequence[Any]) -> None:
        self._inputs = [_copy_of(each) if _is_copied(each) else each for each in inputs]
        self._graph = npu.NPUGraph()
        with npu.graph(self._graph):
            self._outputs = module(*self._inputs)

    def replay(self, inputs: Sequence[Any]) -> list[Any]:
        for place, given in zip(self._inputs, inputs, strict=True):
            if _is_copied(given):
                _memory_of(place).copy_(_memory_of(given))
        self._graph.replay()
        # The next replay overwrites them.
        return list(pytree.tree_map_only(torch.Tensor, _copy_of, self._outputs))


class _Replayer:
    def __init__(self, module: torch.fx.GraphModule) -> None:
        self._module = module
        self._captures: OrderedDict[tuple[Any, ...], _Capture] = OrderedDict()

    def __call__(self, *inputs: Any) -> Any:
        if npu.is_current_stream_capturing():
            return self._module(*inputs)
        key = tuple(map(_signature, inputs))
        if capture := self._captures.get(key):
            self._captures.move_to_end(key)
            return capture.replay(inputs)
        # The first call is also the warm-up, in which operators may prepare what they keep.
        outputs = self._module(*inputs)
        self._captures[key] = _Capture(self._module, inputs)
        if len(self._captures) > _KEPT_CAPTURES:
            self._captures.popitem(last=False)
        return outputs


def _is_copied(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and not isinstance(value, torch.nn.Parameter)


def _memory_of(tensor: torch.Tensor) -> torch.Tensor:
    """From its first element to its last, as a view may overlap itself."""
    reach = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.detach().as_strided([reach + 1 if tensor.numel() else 0], [1])


# With the same strides and offset, from which PyTorch makes an output's views again.
def _copy_of(tensor: torch.Tensor) -> torch.Tensor:
    source, offset = _memory_of(tensor), int(tensor.storage_offset())
    memory = source.new_empty(offset + source.numel())
    memory[offset:] = source
    return memory.as_strided(tensor.shape, tensor.stride(), offset)


def _signature(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    place = value.storage_offset() if _is_copied(value) else value.data_ptr()
    return value.shape, value.stride(), place


def _compile(module: torch.fx.GraphModule, _: Sequence[Any]) -> Any:
    values = pytree.tree_leaves([node.meta.get("val") for node in module.graph.nodes])
    if all(each.device.type == "npu" for each in values if isinstance(each, torch.Tensor)):
        return make_boxed_func(_Replayer(module))
    _log.warning("npugraph_ex: a graph runs without capture, as it has tensors on the CPU")
    return make_boxed_func(module.forward)


def compile_graph(
    module: torch.fx.GraphModule, inputs: Sequence[Any], **_: Any
) -> Callable[..., Any]:
    return aot_autograd(fw_compiler=_compile)(module, inputs)
