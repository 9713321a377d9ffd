"""Loads and runs ONNX and LiteRT models, and compiled ones."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

from opwright import _core
from opwright.errors import InvalidArgumentError
from opwright.graph import Graph, Libraries, library_paths
from opwright.session import Profile
from opwright.tensor import native_array


@dataclass(frozen=True)
class ModelPort:
    """An input or an output. An open size is -1, and `shape` is None if the file gives no rank."""

    name: str
    dtype: str
    shape: tuple[int, ...] | None
    size_names: tuple[str, ...]


class Model:
    """What `load` gives. Several threads may run it at once, and its calls release the GIL."""

    def __init__(self, native: _core.Model) -> None:
        self._native = native
        self.inputs = [_port(*each) for each in native.inputs()]
        self.outputs = [_port(*each) for each in native.outputs()]

    def run(
        self, inputs: Mapping[str, Any] | Sequence[Any], out: Mapping[str, Any] | None = None
    ) -> dict[str, NDArray[Any]]:
        """Takes arrays by name, or in order. The outputs that `out` names are written there."""
        owned = dict(out or {})
        tensors = self._native.run(self._by_name(inputs), owned)
        return {
            port.name: owned[port.name] if port.name in owned else tensor.numpy()
            for port, tensor in zip(self.outputs, tensors, strict=True)
        }

    def reset(self) -> None:
        """Sets back the state that a LiteRT model carries from run to run."""
        self._native.reset()

    def profile(self, inputs: Mapping[str, Any] | Sequence[Any]) -> Profile:
        """Runs it once."""
        return Profile(*self._native.profile(self._by_name(inputs)))

    def compiled_graph(self) -> Graph:
        return Graph(self._native.compiled_graph())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .owm file."""
        self._native.save(_encoded(path))

    def _by_name(self, inputs: Mapping[str, Any] | Sequence[Any]) -> dict[str, Any]:
        if isinstance(inputs, list | tuple) and len(inputs) == len(self.inputs):
            inputs = {port.name: each for port, each in zip(self.inputs, inputs, strict=True)}
        if not isinstance(inputs, Mapping):
            names = [port.name for port in self.inputs]
            raise InvalidArgumentError(f"the model takes a dict or a list of the arrays {names}")
        return {name: native_array(each) for name, each in inputs.items()}


def load(
    path: str | os.PathLike[str] | bytes,
    threads: int | None = None,
    ops: Libraries = (),
    precision: Literal["float32", "bf16"] = "float32",
    shapes: Mapping[str, Sequence[int]] | None = None,
) -> Model:
    """Compiles a .onnx or .tflite file, or opens a .owm file. Bytes are such a file's contents.

    `ops` has the libraries of custom operators, and `shapes` fixes those of inputs.
    """
    if precision not in ("float32", "bf16"):
        raise InvalidArgumentError(f"the precision is 'float32' or 'bf16', not {precision!r}")
    if not isinstance(path, str | os.PathLike | bytes):
        raise InvalidArgumentError(f"load takes a path or bytes, not {type(path).__name__}")
    return Model(
        _core.load_model(
            path if isinstance(path, bytes) else _encoded(path),
            not isinstance(path, bytes),
            threads or 0,
            precision == "bf16",
            library_paths(ops),
            {name: list(shape) for name, shape in (shapes or {}).items()},
        )
    )


def _encoded(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"the path {path!r} has a null character")
    return encoded


def _port(name: str, dtype: str, axes: list[tuple[int, str]] | None) -> ModelPort:
    shape = None if axes is None else tuple(size for size, _ in axes)
    return ModelPort(name, dtype, shape, tuple(label for _, label in axes or []))
