"""What a plug-in writes: a parser's result, and a class that emits C."""

import operator
import sys
from dataclasses import dataclass
from typing import Any

from opwright import _core
from opwright.aot._node import Node
from opwright.errors import InvalidArgumentError


@dataclass(frozen=True)
class AirOperator:
    """What a parser makes of a node: the key of its class, and any object for that class."""

    op_type: str
    options: Any = None


class AotOperator:
    """There is one for each node. It refuses by raising InvalidArgumentError or UnsupportedError.

    `has_init` says whether the module calls `<symbol>_init`.
    """

    has_init = True

    def __init__(self, node: Node, options: Any) -> None:
        self.node = node
        self.options = options
        self.__scratch: list[int] = []
        self.__state: list[int] = []
        self.__overwritable: list[int] = []
        self.__files: list[tuple[str, str]] = []

    def resolve(self) -> None:
        """Checks the node, and asks for memory."""

    def emit(self) -> None:
        """Writes `<symbol>_run`. A header that declares the functions is added if this has none."""
        raise InvalidArgumentError(f"the class {type(self).__name__} lacks the method emit")

    def add_scratch(self, nbytes: int) -> None:
        """For `resolve`. It becomes the next of `node.scratch`, and lasts for one call."""
        self.__request(self.__scratch, nbytes)

    def add_state(self, nbytes: int) -> None:
        """For `resolve`. It becomes the next of `node.state`, starts as zeros, and lasts."""
        self.__request(self.__state, nbytes)

    def may_overwrite(self, input_index: int) -> None:
        """For `resolve`. The first output may then have the address of that input."""
        self.__request(self.__overwritable, input_index)

    @property
    def symbol(self) -> str:
        """For `emit`. Such as aot_custom_noop_0."""
        return f"{self.node.prefix}_{self.node.name}"

    def write_source(self, text: str) -> None:
        """For `emit`. Writes src/<symbol>.c."""
        self.write_file(f"src/{self.symbol}.c", text)

    def write_file(self, path: str, text: str) -> None:
        """For `emit`. Writes src/NAME.c, or a header. Nodes may share one with the same text."""
        if not self.node.name:
            raise InvalidArgumentError("files are written in emit")
        if not isinstance(path, str) or not isinstance(text, str):
            raise InvalidArgumentError("a file's path and its text are strings")
        self.__files.append((path, text))

    def __request(self, requests: list[int], number: int) -> None:
        if self.node.name:
            raise InvalidArgumentError("memory is asked for in resolve")
        if not 0 <= operator.index(number) <= sys.maxsize:
            raise InvalidArgumentError(f"its class asks for {number}, which is out of range")
        requests.append(operator.index(number))

    def _run_resolve(self) -> tuple[Any, ...]:
        self.resolve()
        has_init = bool(self.has_init)
        return self.__run_emit, has_init, self.__scratch, self.__state, self.__overwritable

    def __run_emit(self, native: _core.AotNode) -> list[tuple[str, str]]:
        self.node = Node(native)
        if self.emit() is not None:  # type: ignore[func-returns-value]
            raise InvalidArgumentError("emit returns nothing; pass the text to write_source")
        return self.__files
