"""The runtime under the vendor's names. A call gives its status last, and zero is success."""

from acl import rt
from acl.rt import library

__all__ = ["finalize", "init", "rt"]


def init(config_path: str = "") -> int:
    return int(library.aclInit(config_path.encode() or None))


def finalize() -> int:
    return int(library.aclFinalize())
