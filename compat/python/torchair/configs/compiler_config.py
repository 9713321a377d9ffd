from typing import Any

_MODES = ("max-autotune", "reduce-overhead", "npugraph_ex")


class _Options:
    """Takes any option, as most concern only the chip. One that is not set is false."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, _Options())

    def __bool__(self) -> bool:
        return False


class CompilerConfig:
    """These count: mode, experimental_config.tiling_schedule_optimize and debug.graph_dump."""

    def __init__(self) -> None:
        self._mode = _MODES[0]
        self.aclgraph_config: Any = _Options()
        self.debug: Any = _Options()
        self.experimental_config: Any = _Options()
        self.fusion_config: Any = _Options()
        self.ge_config: Any = _Options()
        self.inference_config: Any = _Options()

    @property
    def mode(self) -> str:
        return self._mode

    @mode.setter
    def mode(self, mode: str) -> None:
        if mode not in _MODES:
            raise ValueError(f"the mode is one of {_MODES}, not {mode!r}")
        self._mode = mode
