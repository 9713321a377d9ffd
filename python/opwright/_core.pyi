from collections.abc import Callable
from typing import Any

__version__: str

def load_operators(path: bytes, /) -> dict[str, tuple[Callable[..., Any], str]]: ...
def describe_operators(
    path: bytes,
) -> dict[str, tuple[dict[str, bool], dict[str, bool], list[list[str]]]]: ...
