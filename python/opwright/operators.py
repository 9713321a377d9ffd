"""Operator libraries as Python functions."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from opwright import _core

Operator = Callable[..., Any]


class OperatorLibrary:
    """Has each operator as an attribute, and under its name as a key. Iterates over the names.

    An operator takes its inputs and then its attributes, by position or by name. It gives a NumPy
    array for each output, or writes those that `out=` holds. Its docstring is its schema.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(path)
        self._operators: dict[str, Operator] = {}
        for name, (native, schema) in _core.load_operators(os.fsencode(path)).items():
            # Unlike a wrapper, a partial adds no Python frame to a call.
            operator = partial(native)
            vars(operator).update(__doc__=schema, __name__=name, __qualname__=name)
            self._operators[name] = operator
        vars(self).update(self._operators)

    def __getitem__(self, name: str) -> Operator:
        if name not in self._operators:
            raise KeyError(self._lacks(name))
        return self._operators[name]

    def __getattr__(self, name: str) -> Operator:
        raise AttributeError(name if name.startswith("_") else self._lacks(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._operators)

    def __len__(self) -> int:
        return len(self._operators)

    def __repr__(self) -> str:
        return f"<operators of {self._path}: {', '.join(self)}>"

    def _lacks(self, name: str) -> str:
        return f"{self._path} has no operator {name}. It has: {', '.join(self)}"


def load_ops(path: str | os.PathLike[str]) -> OperatorLibrary:
    """Loads a library that `opwright build` made. A file that was rebuilt is loaded anew."""
    return OperatorLibrary(path)
