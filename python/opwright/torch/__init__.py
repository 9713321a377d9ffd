"""Gives PyTorch the device `npu`, `torch.npu`, the backend `hccl` and two for torch.compile."""

from opwright.torch import _install, npu
from opwright.torch.operators import load_ops

__all__ = ["load_ops", "npu"]

_install.install()
