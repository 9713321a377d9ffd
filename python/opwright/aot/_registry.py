"""The parsers and the operator classes, by key."""

import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from opwright import _core
from opwright.aot._node import Node
from opwright.aot._operator import AirOperator, AotOperator
from opwright.errors import InvalidArgumentError


class RegistryContext:
    """It starts with the built-in operators, which only `allow_override` lets others replace."""

    def __init__(self, allow_override: bool = False) -> None:
        self._native = _core.AotRegistry(bool(allow_override))

    def register_parser(
        self, key: str, parser: Callable[[Node], AirOperator], overwrite: bool = False
    ) -> None:
        if not isinstance(key, str) or not callable(parser):
            raise InvalidArgumentError("register_parser takes a key and a function")

        def parse(native: _core.AotNode) -> tuple[str, Any]:
            parsed = parser(Node(native))
            if not isinstance(parsed, AirOperator) or not isinstance(parsed.op_type, str):
                raise InvalidArgumentError(f"its parser gave {parsed!r}, not an AirOperator")
            return parsed.op_type, parsed.options

        self._native.register_parser(key, parse, bool(overwrite))

    def register_operator(
        self, key: str, operator_class: type[AotOperator], overwrite: bool = False
    ) -> None:
        is_class = isinstance(operator_class, type) and issubclass(operator_class, AotOperator)
        if not isinstance(key, str) or not is_class:
            raise InvalidArgumentError("register_operator takes a key and an AotOperator class")

        def resolve(native: _core.AotNode, options: Any) -> tuple[Any, ...]:
            return operator_class(Node(native), options)._run_resolve()

        self._native.register_operator(key, resolve, bool(overwrite))

    def load_plugin(self, path: str | os.PathLike[str]) -> None:
        """Takes a .py file with `customize_registry(context)`, or a shared library."""
        if Path(path).suffix == ".py":
            _customizer_in(Path(path))(self)
        else:
            self._native.load_plugin(os.fsencode(path))

    def freeze(self) -> None:
        self._native.freeze()

    @property
    def is_frozen(self) -> bool:
        return self._native.is_frozen()

    @property
    def parser_keys(self) -> list[str]:
        return self._native.parser_keys()

    @property
    def operator_keys(self) -> list[str]:
        return self._native.operator_keys()


def build_default_registry_context(
    customizers: Iterable[Callable[[RegistryContext], object]] = (), allow_override: bool = False
) -> RegistryContext:
    """The built-in operators and those of the customizers, frozen."""
    context = RegistryContext(allow_override)
    for customize in customizers:
        customize(context)
    context.freeze()
    return context


def _customizer_in(path: Path) -> Any:
    # A name of its own, since the file may be called as a module that is already loaded.
    name = f"opwright_plugin_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InvalidArgumentError(f"cannot load {path}: there is no such file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    spec.loader.exec_module(module)
    if not hasattr(module, "customize_registry"):
        raise InvalidArgumentError(f"{path} is no plug-in: it lacks customize_registry(context)")
    return module.customize_registry
