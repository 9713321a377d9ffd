"""The native side, which is built for this PyTorch when it is first needed."""

import ctypes
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import torch

import opwright
from opwright import _interrupts
from opwright.errors import Error, InvalidArgumentError, UnsupportedError

_OLDEST_TORCH = "2.7"
_LIBRARY_FOLDERS = tuple(
    f"{Path(each.__file__ or '').parent}{os.sep}" for each in (torch, opwright)
)


@cache
def library() -> ctypes.CDLL:
    """It also has the functions of the core."""
    if torch.__version__ < _OLDEST_TORCH:
        raise UnsupportedError(
            f"opwright needs PyTorch {_OLDEST_TORCH} or later, and this is {torch.__version__}"
        )
    command = [Path(opwright.__file__).parent / "bin/opwright", "tool", "torch-bridge"]
    package = [
        Path(torch.__file__).parent,
        f"{torch.__version__} ({torch.version.git_version[:7]})",
        int(torch.compiled_with_cxx11_abi()),
    ]
    built = _interrupts.run([str(word) for word in command + package], stdout=subprocess.PIPE)
    if built.returncode != 0:
        raise Error("opwright's bridge to PyTorch was not built; the reason is printed above")
    return ctypes.CDLL(os.fsdecode(built.stdout))


def call(name: str, *arguments: Any) -> None:
    """Releases the GIL."""
    function = getattr(library(), f"ow_torch_{name}")
    function.restype = ctypes.c_char_p
    if cause := function(*arguments):
        raise RuntimeError(cause.decode(errors="replace"))


def _count_devices() -> int:
    if chosen := os.environ.get("OPWRIGHT_DEVICES") or os.environ.get("LOCAL_WORLD_SIZE"):
        if not chosen.isdecimal():
            raise InvalidArgumentError(f"the number of devices cannot be {chosen!r}")
        return min(int(chosen), 2**16)
    return len(os.environ.get("ASCEND_RT_VISIBLE_DEVICES", "").split(","))


DEVICE_COUNT = _count_devices()


def _note_script_line() -> None:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_LIBRARY_FOLDERS):
        frame = frame.f_back
    if not frame.f_code.co_filename.startswith(_LIBRARY_FOLDERS):
        library().ow_note_script_line(os.fsencode(frame.f_code.co_filename), frame.f_lineno)


_LOCATOR = ctypes.CFUNCTYPE(None)(_note_script_line)


def start() -> None:
    call("start", DEVICE_COUNT, _LOCATOR)
