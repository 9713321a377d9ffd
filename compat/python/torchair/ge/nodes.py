import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from torch.utils import _pytree as pytree

from opwright import Error, Value, _core, ops
from opwright.fx.lowering import Lowering, known_libraries
from torchair.ge.tensors import Tensor, name_of, unwrapped


def Const(v: Any, dtype: int | None = None, node_name: str | None = None) -> Tensor:
    return Tensor(Lowering.current().builder.constant(v, None if dtype is None else name_of(dtype)))


def Cast(x: Tensor, *, dst_type: int, node_name: str | None = None) -> Tensor:
    return Tensor(ops.cast(x.value, name_of(dst_type)))


def custom_op(
    op_type: str,
    *args: Any,
    inputs: Mapping[str, Any] | None = None,
    outputs: Sequence[Any] | None = None,
    attrs: Mapping[str, Any] | None = None,
    node_name: str | None = None,
) -> Any:
    """`args` are the inputs and then the attributes. The definition says what the outputs are."""
    lowering = Lowering.current()
    input_names, attribute_names = _find(lowering, op_type)
    names = input_names + attribute_names
    if len(args) > len(names):
        raise RuntimeError(f"{op_type} takes {names}, but was given {len(args)} arguments")
    given = unwrapped({**(inputs or {}), **(attrs or {}), **dict(zip(names, args, strict=False))})
    if unknown := [name for name in given if name not in names]:
        raise RuntimeError(f"{op_type} takes {names}, and not {unknown}")
    ports = [given.pop(name, None) for name in input_names]
    results = lowering.builder.op(op_type, *ports, node_name=node_name or "", **given)
    return pytree.tree_map_only(Value, Tensor, results)


def _find(lowering: Lowering, op_type: str) -> tuple[list[str], list[str]]:
    failures = []
    for library in _libraries(op_type):
        try:
            parameters = _core.operator_parameters(os.fsencode(library))
        except Error as error:
            failures.append(f" {error}.")
            continue
        if op_type in parameters:
            lowering.require(library)
            return parameters[op_type]
    raise RuntimeError(
        f"no operator {op_type} is registered. Install its package, or load its library with "
        f"opwright.torch.load_ops.{''.join(failures)}"
    )


def _libraries(op_type: str) -> Iterator[str]:
    if op_type in known_libraries:
        yield known_libraries[op_type]
    yield from filter(None, os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":"))
    if opp := os.environ.get("ASCEND_OPP_PATH"):
        yield from (str(each) for each in sorted(Path(opp).glob("vendors/[!.]*")) if each.is_dir())
