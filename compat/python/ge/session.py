from collections.abc import Mapping

import acl
import opwright

_TILING_OFFLOAD = "ge.tiling_schedule_optimize"
_global_options: dict[str, str] = {}


def initialize(options: Mapping[str, str] | None = None) -> int:
    """The options hold for all sessions. Those that only the chip needs have no effect."""
    _global_options.update(options or {})
    return 0


def finalize() -> int:
    """Waits for all streams, so that every block that is no longer held goes back."""
    _global_options.clear()
    return acl.rt.synchronize_device()


class Session(opwright.Session):
    def __init__(self, options: Mapping[str, str] | None = None) -> None:
        offload = {**_global_options, **(options or {})}.get(_TILING_OFFLOAD, "0")
        super().__init__(tiling_offload=str(offload).lower() in ("1", "true"))
