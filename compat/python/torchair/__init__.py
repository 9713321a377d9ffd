"""The backends of torch.compile, under the vendor's names."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch_npu  # noqa: F401  It makes opwright importable.
from opwright import fx
from opwright.torch import replay_backend
from torchair import ge
from torchair.configs.compiler_config import CompilerConfig
from torchair.converters import register_fx_node_ge_converter
from torchair.core.utils import logger

__all__ = ["CompilerConfig", "ge", "get_npu_backend", "logger", "register_fx_node_ge_converter"]


def get_npu_backend(
    *,
    compiler_config: CompilerConfig | None = None,
    custom_decompositions: Mapping[Any, Any] | None = None,
) -> Callable[..., Any]:
    return partial(_compile, compiler_config or CompilerConfig(), custom_decompositions)


def _compile(config: CompilerConfig, decompositions: Any, module: Any, inputs: Any) -> Any:
    if config.mode != "max-autotune":
        return replay_backend.compile_graph(module, inputs)
    dump = config.debug.graph_dump
    options = {
        "tiling_offload": bool(config.experimental_config.tiling_schedule_optimize),
        "dump_folder": (dump.path or ".") if dump.type else None,
    }
    return fx.compile_graph(module, inputs, options, decompositions)
