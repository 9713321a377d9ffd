"""Decides which nodes the engine runs, and groups them."""

import operator
from collections.abc import Iterable

import torch
from torch.fx import Graph, Node
from torch.utils import _pytree as pytree

from opwright.errors import Error, UnsupportedError
from opwright.fx.lowering import Lowering, has_converter, hint_of, is_required


def find_obstacle(node: Node) -> str | None:
    """Why the engine cannot run a call. It tries the converter on the sizes of the trace."""
    if not has_converter(node):
        return "it has no converter"
    try:
        Lowering.attempt(lambda lowering: _try_alone(lowering, node))
    except (Error, ArithmeticError, LookupError, TypeError, ValueError) as error:
        if is_required(node):
            raise
        return (
            "it has arguments that its converter lacks" if type(error) is TypeError else str(error)
        )
    return None


def _try_alone(lowering: Lowering, node: Node) -> None:
    for tensor in tensors_of([*node.all_input_nodes, node]):
        if tensor.device.type not in ("cpu", "npu") or tensor.layout != torch.strided:
            raise UnsupportedError("a tensor is sparse, or on another device")
    for source in node.all_input_nodes:
        lowering.add_input(source, source.meta["val"])
    shapes = [each.shape for each in pytree.tree_leaves(lowering.convert(node))]
    expected = [tuple(map(hint_of, each.shape)) for each in tensors_of([node])]
    is_known = not any(-1 in shape for shape in shapes)
    if len(shapes) != len(expected) or (is_known and shapes != expected):
        raise UnsupportedError(f"its converter gives {shapes}, but PyTorch expects {expected}")


def tensors_of(nodes: Iterable[Node]) -> list[torch.Tensor]:
    values = pytree.tree_leaves([node.meta.get("val") for node in nodes])
    return [each for each in values if isinstance(each, torch.Tensor)]


def is_view(node: Node) -> bool:
    if node.target is operator.getitem:
        return is_view(node.all_input_nodes[0])
    return bool(getattr(node.target, "is_view", False))


def keep_views_outside(graph: Graph, inside: set[Node]) -> None:
    """A view that PyTorch gets is made by PyTorch, so that it shares its base's memory."""
    for node in reversed(list(graph.nodes)):
        outer_users = [user for user in node.users if user not in inside]
        if node not in inside or not is_view(node) or not outer_users:
            continue
        with graph.inserting_before(min(outer_users)):
            copy = graph.node_copy(node)
        for user in outer_users:
            user.replace_input_with(node, copy)
        if not node.users:
            inside.remove(node)
            graph.erase_node(node)


def group(graph: Graph, inside: set[Node]) -> list[list[Node]]:
    """Stages to run in turn: PyTorch's at even places, which keep their order, and the engine's."""
    stages: list[list[Node]] = [[], []]
    open_stage: set[Node] = set()
    for node in graph.nodes:
        if node in inside:
            stages[-1].append(node)
            open_stage.add(node)
            continue
        if node.op == "output" or not open_stage.isdisjoint(node.all_input_nodes):
            stages += [[], []]
            open_stage.clear()
        stages[-2].append(node)
    return stages
