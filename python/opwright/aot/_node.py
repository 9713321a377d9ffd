"""A model's node, as a plug-in sees it."""

import dataclasses
import typing
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from opwright import _core
from opwright.errors import InvalidArgumentError

Options = TypeVar("Options")

# In the order of ow::aot::Option.
_KINDS = (bool, int, float, str, list[int], list[float])


@dataclasses.dataclass(frozen=True)
class Operand:
    """A tensor of a node. Its `name` is any text, so it must not become code."""

    name: str
    enumerator: str
    c_type: str
    dtype: str
    shape: tuple[int, ...]
    nbytes: int
    data: bytes | None = dataclasses.field(repr=False)
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    quantised_axis: int

    @property
    def is_present(self) -> bool:
        """False for an optional input that is left out."""
        return self.dtype != "undefined"

    @property
    def pointer(self) -> str:
        """As C, for `emit`."""
        if not self.is_present:
            return "NULL"
        if not self.enumerator:
            raise InvalidArgumentError("a tensor has no pointer before emit")
        return f"ctx->tensor_ptrs[{self.enumerator}]"

    def numpy(self) -> NDArray[Any]:
        """A constant's values."""
        if self.data is None:
            raise InvalidArgumentError(f"the tensor {self.name} must be a constant")
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


class Node:
    """`name`, `scratch`, `state` and the tensors' enumerators are empty until it is emitted."""

    def __init__(self, native: _core.AotNode) -> None:
        self._native = native
        self.key, self.custom_code, self.target, self.prefix, self.name = native.texts()
        self.custom_options = native.custom_options()
        self.inputs, self.outputs, self.scratch, self.state = (
            [Operand(*fields) for fields in operands] for operands in native.operands()
        )

    @property
    def options(self) -> dict[str, Any]:
        """The FlexBuffers map of a custom operator, or a built-in one's options."""
        return self._native.options()

    def read_options(self, schema: type[Options]) -> Options:
        """Fills a dataclass. Its fields are bool, int, float, str, list[int] or list[float]."""
        if not dataclasses.is_dataclass(schema):
            raise InvalidArgumentError(f"read_options takes a dataclass, not {schema!r}")
        given = self.options
        kinds = typing.get_type_hints(schema)
        values = {}
        for field in dataclasses.fields(schema):
            if kinds[field.name] not in _KINDS:
                raise InvalidArgumentError(
                    f"the field {field.name} of {schema.__name__} must be a bool, int, float, str, "
                    "list[int] or list[float]"
                )
            is_required = field.default is field.default_factory is dataclasses.MISSING
            if is_required or field.name in given:
                kind = _KINDS.index(kinds[field.name])
                values[field.name] = self._native.option(field.name, kind)
        return schema(**values)
