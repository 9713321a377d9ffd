import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _pytree as pytree

from opwright import Value, fx
from torchair.ge.tensors import Tensor, TensorSpec, unwrapped


def register_fx_node_ge_converter(aten_op: Any) -> Callable[[Any], Any]:
    """The converter gets the operator's arguments, and `meta_outputs` if it has that parameter."""

    def register(converter: Callable[..., Any]) -> Callable[..., Any]:
        wants_outputs = "meta_outputs" in inspect.signature(converter).parameters

        @fx.register_converter(aten_op, is_required=True)
        def convert(lowering: fx.Lowering, *arguments: Any, **options: Any) -> Any:
            arguments, options = pytree.tree_map_only(Value, Tensor, (arguments, options))
            if wants_outputs:
                results = lowering.node.meta["val"]
                options["meta_outputs"] = pytree.tree_map_only(torch.Tensor, TensorSpec, results)
            return unwrapped(converter(*arguments, **options))

        return converter

    return register
