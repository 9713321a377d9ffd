"""The devices differ only in their numbers."""

import ctypes
import os
from contextlib import ContextDecorator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TypeAlias

import torch

from opwright.torch import _bridge
from opwright.torch.npu.memory import mem_get_info

Device: TypeAlias = torch.device | str | int | None

_FIRST_PROCESS = os.getpid()

# Tensors here are always in the format ND, so this changes nothing.
config = SimpleNamespace(allow_internal_format=False)


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int


class _Soc(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint32) for name in ("cube_cores", "vector_cores", "is_modelled")]


class device(ContextDecorator):
    """Makes a device the current one, for a `with` block."""

    def __init__(self, device: Device) -> None:
        self._index = index_of(device)

    def __enter__(self) -> None:
        self._outer = current_device()
        set_device(self._index)

    def __exit__(self, *_: object) -> None:
        set_device(self._outer)


def index_of(device: Device) -> int:
    named = torch.device(device) if isinstance(device, str) else device
    if isinstance(named, torch.device) and named.type != "npu":
        raise ValueError(f"Expected an npu device, but got: {device}")
    index = named.index if isinstance(named, torch.device) else named
    return current_device() if index is None or index < 0 else index


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def init() -> None:
    """The import has done it."""


# Without it, older releases take the device to be unused, and do not synchronise it.
_lazy_init = init


def set_compile_mode(jit_compile: bool = False) -> None:
    """It chooses between two kinds of the vendor's kernels, and neither is used here."""


def device_count() -> int:
    return _bridge.DEVICE_COUNT


def current_device() -> int:
    return torch.accelerator.current_device_index()


def set_device(device: Device) -> None:
    torch.accelerator.set_device_index(index_of(device))


def synchronize(device: Device = None) -> None:
    torch.accelerator.synchronize(index_of(device))


def get_device_name(device: Device = None) -> str:
    return get_device_properties(device).name


def get_device_properties(device: Device = None) -> DeviceProperties:
    core = _bridge.library()
    core.ow_soc_name.restype = ctypes.c_char_p
    core.ow_soc_describe.restype = _Soc
    soc = core.ow_soc_describe(None)
    return DeviceProperties(
        core.ow_soc_name().decode(), mem_get_info()[1], soc.cube_cores, soc.vector_cores
    )


def _is_in_bad_fork() -> bool:
    return os.getpid() != _FIRST_PROCESS
