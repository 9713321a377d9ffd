"""Compiles what the engine can run, and says what is left to PyTorch."""

import dataclasses
import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from torch._decomp import get_decompositions
from torch._dynamo.backends.common import aot_autograd
from torch._functorch._aot_autograd.utils import make_boxed_func
from torch.fx import Graph, GraphModule, Node

from opwright.errors import InvalidArgumentError
from opwright.fx import partition
from opwright.fx.aten import DECOMPOSED
from opwright.fx.segment import Options, Segment, log


def compile_graph(
    module: GraphModule,
    inputs: Sequence[Any],
    options: Mapping[str, Any] | None = None,
    decompositions: Mapping[Any, Any] | None = None,
) -> Callable[..., Any]:
    """`options` are torch.compile's: threads, tiling_offload and dump_folder."""
    known = [field.name for field in dataclasses.fields(Options)]
    if unknown := sorted(set(options or {}) - set(known)):
        raise InvalidArgumentError(f"the backend opwright has the options {known}, not {unknown}")
    usual: dict[Any, Any] = get_decompositions(DECOMPOSED)
    return aot_autograd(
        fw_compiler=partial(_compile, Options(**options or {})),
        decompositions={**usual, **(decompositions or {})},
    )(module, inputs)


def _compile(options: Options, module: GraphModule, _: Sequence[Any]) -> Any:
    graph = Graph()
    graph.output(graph.graph_copy(module.graph, {}))
    inside, obstacles = _choose(graph)
    _report(len(inside), obstacles)
    partition.keep_views_outside(graph, inside)

    compiled = Graph()
    parts: dict[str, Any] = {
        node.target: operator.attrgetter(node.target)(module)
        for node in graph.find_nodes(op="get_attr")
    }
    copies: dict[Node, Node] = {}
    for index, stage in enumerate(partition.group(graph, inside)):
        if index % 2 == 0:
            for node in stage:
                copies[node] = compiled.node_copy(node, copies.__getitem__)
        elif stage:
            name = f"opwright_segment_{index // 2}"
            segment = parts[name] = Segment(stage, options)
            call = compiled.call_module(name, tuple(copies[node] for node in segment.inputs))
            for place, node in enumerate(segment.outputs):
                copies[node] = compiled.call_function(operator.getitem, (call, place))
    return make_boxed_func(GraphModule(parts, compiled).forward)


def _choose(graph: Graph) -> tuple[set[Node], Counter[str]]:
    inside: set[Node] = set()
    obstacles: Counter[str] = Counter()
    for node in graph.nodes:
        # Arithmetic on sizes stays in Python, and is no loss.
        if node.op != "call_function" or not partition.tensors_of([node]):
            continue
        if node.target is operator.getitem:
            inside.update([node] if node.args[0] in inside else [])
        elif obstacle := partition.find_obstacle(node):
            obstacles[f"{node.target}, as {obstacle}"] += 1
        else:
            inside.add(node)
    return inside, obstacles


def _report(lowered: int, obstacles: Counter[str]) -> None:
    if not obstacles:
        log.info("opwright: all %d nodes are lowered", lowered)
        return
    lines = "".join(f"\n  {count} x {text}" for text, count in obstacles.most_common())
    log.warning("opwright: %d nodes are lowered, and these are left to PyTorch:%s", lowered, lines)
