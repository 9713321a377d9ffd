"""The operators of a project, as PyTorch's."""

import os
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import torch
from torch.utils import _pytree as pytree

import opwright
from opwright import fx
from opwright.errors import InvalidArgumentError
from opwright.torch import _bridge

_loaded: set[tuple[str, str]] = set()


def load_ops(
    path: str | os.PathLike[str],
    namespace: str = "opwright",
    backward: Mapping[str, str | Callable[..., Any]] | None = None,
) -> SimpleNamespace:
    """Registers each operator of a library as torch.ops.<namespace>.<name>, and returns them.

    `backward` gives an operator's backward operator, by its name. That takes, by name, any of the
    operator's inputs, attributes and outputs; its other inputs get the outputs' gradients in order.
    It gives the gradients of the first inputs, or of those that its outputs are named after, as dx,
    grad_x or x_grad. A function in its place gets the gradients and then the arguments.
    """
    if not namespace.isidentifier() or not namespace.isascii():
        raise InvalidArgumentError(f"{namespace!r} cannot be the name of a namespace")
    library, file = opwright.load_ops(path), os.path.realpath(path)
    is_new = (file, namespace) not in _loaded
    if is_new:
        _bridge.call("load_operators", os.fsencode(file), namespace.encode())
        _loaded.add((file, namespace))
    operators = {name: getattr(getattr(torch.ops, namespace), name) for name in library}
    if is_new:
        for name, operator in operators.items():
            fx.register_library_operator(operator.default, name, file)
    for name, given in (backward or {}).items():
        for each in (name, given):
            if isinstance(each, str) and each not in operators:
                raise InvalidArgumentError(
                    f"{path} has no operator {each}. It has: {', '.join(operators)}"
                )
        function = operators[given].default if isinstance(given, str) else given
        _Backward(operators[name].default, function).register()
    return SimpleNamespace(**operators)


class _Backward:
    def __init__(self, forward: Any, backward: Any) -> None:
        self._forward, self._backward = forward, backward
        self._inputs = [each.name for each in forward._schema.arguments]
        self._outputs = [each.name for each in forward._schema.returns]
        self._schema = getattr(backward, "_schema", None)
        self._kept = self._inputs
        if self._schema is None:
            return
        names = [each.name for each in self._schema.arguments]
        self._kept = [name for name in names if name in self._inputs + self._outputs]
        self._seeds = [
            each.name
            for each in self._schema.arguments
            if each.name not in self._kept and str(each.type) == "Tensor"
        ]
        self._targets = _match([each.name for each in self._schema.returns], self._inputs)
        self._sources = _match(self._seeds, self._outputs)
        if not 0 < len(self._seeds) <= len(self._outputs):
            raise InvalidArgumentError(
                f"{self._schema} cannot be the backward operator of {forward._schema}: it needs an "
                "input for the gradient of an output, and its other inputs must have the names of "
                f"that operator's inputs and outputs, but these are left: {self._seeds}"
            )

    def register(self) -> None:
        torch.library.register_autograd(self._forward, self._run, setup_context=self._save)

    def _save(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        values = [*inputs, *pytree.tree_leaves(output)]
        named = dict(zip(self._inputs + self._outputs, values, strict=True))
        leaves, ctx.layout = pytree.tree_flatten({name: named[name] for name in self._kept})
        ctx.save_for_backward(*(each if torch.is_tensor(each) else None for each in leaves))
        ctx.others = [None if torch.is_tensor(each) else each for each in leaves]

    def _run(self, ctx: Any, *gradients: torch.Tensor) -> tuple[Any, ...]:
        pairs = zip(ctx.saved_tensors, ctx.others, strict=True)
        kept = pytree.tree_unflatten([b if a is None else a for a, b in pairs], ctx.layout)
        if self._schema is None:
            results = self._backward(*gradients, *kept.values())
            targets = self._inputs
        else:
            by_output = dict(zip(self._outputs, gradients, strict=True))
            seeds = {a: by_output[b] for a, b in zip(self._seeds, self._sources, strict=True)}
            results, targets = self._backward(**kept, **seeds), self._targets
        found = dict(
            zip(targets, results if isinstance(results, tuple) else [results], strict=False)
        )
        return tuple(found.get(name) for name in self._inputs[: len(ctx.needs_input_grad)])


def _match(gradients: list[str], names: list[str]) -> list[str]:
    """What each is the gradient of: by its name if all tell, and else by position."""
    spellings = {
        form.format(name): name for name in names for form in ("d{}", "d_{}", "grad_{}", "{}_grad")
    }
    if all(each in spellings for each in gradients):
        return [spellings[each] for each in gradients]
    return names[: len(gradients)]
