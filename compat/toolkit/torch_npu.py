"""torch_npu: opwright's device for PyTorch, under the vendor's name."""

import ctypes
import importlib.util
import sys
from pathlib import Path
from typing import Any

import torch


def _load_opwright() -> None:
    """The Python that a command starts need not be the one that opwright is installed in."""
    prefix = (Path(__file__).parents[3] / "opwright").resolve()
    # In a wheel the installation is the package, and a build tree has one beside it.
    for start in (prefix / "__init__.py", prefix / "python/opwright/__init__.py"):
        spec = importlib.util.spec_from_file_location("opwright", start)
        if start.is_file() and spec and spec.loader:
            sys.modules["opwright"] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules["opwright"])
            return
    raise ImportError(
        "torch_npu needs opwright's Python package, which this build lacks; install it with pip"
    )


if "opwright" not in sys.modules and importlib.util.find_spec("opwright") is None:
    _load_opwright()

from opwright.torch import npu  # noqa: E402

# Extensions link only libtorch_npu.so, and count on the real one to bring in PyTorch's libraries.
ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libtorch_python.so"), ctypes.RTLD_GLOBAL)

__version__ = torch.__version__.partition("+")[0]
sys.modules["torch_npu.npu"] = npu
sys.modules["torch_npu.npu.amp"] = npu.amp

_PLAIN_FORMATS = (0, 2)  # NCHW and ND


def get_npu_format(tensor: torch.Tensor) -> int:
    return _PLAIN_FORMATS[0 if tensor.dim() == 4 else 1]


def npu_format_cast(tensor: torch.Tensor, acl_format: int) -> torch.Tensor:
    if acl_format not in _PLAIN_FORMATS:
        raise NotImplementedError(f"opwright's tensors cannot have the format {acl_format}")
    return tensor


def __getattr__(name: str) -> Any:
    if not name.startswith("_") and hasattr(torch.ops.npu, name):
        return getattr(torch.ops.npu, name)
    raise AttributeError(f"opwright does not support torch_npu.{name}")
