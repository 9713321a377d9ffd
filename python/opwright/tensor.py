"""The outputs of a run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from opwright import _core
from opwright.errors import InvalidArgumentError


class Tensor:
    """An array that a queued run may still be filling. It can be the input of another run."""

    __slots__ = ("_native",)

    def __init__(self, native: _core.Tensor) -> None:
        self._native = native

    @property
    def dtype(self) -> str:
        return self._native.type()[0]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._native.type()[1]

    @property
    def addr(self) -> int:
        return self._native.address()

    def numpy(self) -> NDArray[Any]:
        """Waits for its run, and raises that run's failure. The array shares the memory."""
        return self._native.numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        if self.dtype == "bfloat16":
            return self._native.bfloat16_dlpack()
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)

    def __repr__(self) -> str:
        return f"<Tensor {self.dtype}{list(self.shape)}>"


def native_array(array: Any) -> Any:
    if isinstance(array, Tensor):
        return array._native
    return np.asarray(array) if isinstance(array, np.generic) else array


def native_inputs(inputs: Sequence[Any]) -> list[Any]:
    if not isinstance(inputs, list | tuple):
        raise InvalidArgumentError(f"the inputs are a list of arrays, not {type(inputs).__name__}")
    return [native_array(each) for each in inputs]
