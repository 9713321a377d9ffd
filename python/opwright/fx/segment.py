"""A part of an FX graph that the engine runs."""

import itertools
import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.fx import Node
from torch.utils.dlpack import from_dlpack

from opwright.errors import Error
from opwright.fx.lowering import Lowering, hint_of, is_required
from opwright.graph import Graph
from opwright.session import Session
from opwright.tensor import Tensor

_KEPT_GRAPHS = 32
log = logging.getLogger("opwright.torch")


@dataclass(frozen=True)
class Options:
    threads: int | None = None
    tiling_offload: bool = True
    dump_folder: str | None = None


class Segment(torch.nn.Module):
    """It is lowered and compiled anew for each set of sizes."""

    def __init__(self, nodes: Sequence[Node], options: Options) -> None:
        super().__init__()
        own = set(nodes)
        sources = (source for node in nodes for source in node.all_input_nodes)
        self.inputs = list(dict.fromkeys(source for source in sources if source not in own))
        self.outputs = [node for node in nodes if not own.issuperset(node.users)]
        self._nodes, self._options = nodes, options
        self._layouts = [_layout_of(node.meta["val"]) for node in self.outputs]
        self._session = Session(options.threads or torch.get_num_threads(), options.tiling_offload)
        self._graph_ids: OrderedDict[tuple[Any, ...], int | None] = OrderedDict()
        self._numbers = itertools.count()
        self._lock = threading.Lock()

    def forward(self, *inputs: Any) -> list[torch.Tensor]:
        arrays = [_on_host(each) for each in inputs if isinstance(each, torch.Tensor)]
        with self._lock:
            graph_id = self._graph_for(inputs)
            if graph_id is None:
                return self._run_in_torch(inputs)
            if log.isEnabledFor(logging.DEBUG):
                log.debug("%s", self._session.profile(graph_id, arrays))
            results = self._session.run_graph(graph_id, arrays)
        return [
            _place(result, *layout) for result, layout in zip(results, self._layouts, strict=True)
        ]

    def _graph_for(self, inputs: Sequence[Any]) -> int | None:
        key = tuple(each.shape if isinstance(each, torch.Tensor) else each for each in inputs)
        if key not in self._graph_ids:
            self._graph_ids[key] = self._compile(inputs)
            if len(self._graph_ids) > _KEPT_GRAPHS:
                _, oldest = self._graph_ids.popitem(last=False)
                if oldest is not None:
                    self._session.remove_graph(oldest)
        self._graph_ids.move_to_end(key)
        return self._graph_ids[key]

    def _compile(self, inputs: Sequence[Any]) -> int | None:
        graph_id = next(self._numbers)
        try:
            graph = Lowering.attempt(lambda lowering: self._lower(lowering, inputs))
            self._session.add_graph(graph_id, graph)
        except Error as error:
            if any(map(is_required, self._nodes)):
                raise
            log.warning("opwright: for these sizes a part is left to PyTorch: %s", error)
            return None
        if self._options.dump_folder is not None:
            graph.dump(self._options.dump_folder)
        return graph_id

    def _lower(self, lowering: Lowering, inputs: Sequence[Any]) -> Graph:
        for node, example in zip(self.inputs, inputs, strict=True):
            lowering.add_input(node, example)
        for node in self._nodes:
            lowering.convert(node)
        return lowering.builder.build([lowering.values[node] for node in self.outputs])

    def _run_in_torch(self, inputs: Sequence[Any]) -> list[torch.Tensor]:
        values = dict(zip(self.inputs, inputs, strict=True))
        for node in self._nodes:
            arguments, options = torch.fx.map_arg((node.args, node.kwargs), values.__getitem__)
            values[node] = node.target(*arguments, **options)  # type: ignore[operator]
        return [values[node] for node in self.outputs]


def _on_host(tensor: torch.Tensor) -> Any:
    plain = tensor.detach().resolve_neg()
    return torch.ops._opwright.on_host(plain) if plain.device.type == "npu" else plain


def _layout_of(example: torch.Tensor) -> tuple[torch.device, list[int]]:
    """Later views rely on the order of the axes in memory."""
    strides = [hint_of(stride) for stride in example.stride()]
    return example.device, sorted(range(len(strides)), key=lambda axis: -strides[axis])


def _place(result: Tensor, device: torch.device, order: list[int]) -> torch.Tensor:
    tensor = from_dlpack(result)
    if device.type == "cpu" and tensor.permute(order).is_contiguous():
        return tensor
    return torch.empty_permuted(tensor.shape, order, dtype=tensor.dtype, device=device).copy_(
        tensor
    )
