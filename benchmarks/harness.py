"""Builds the benchmark's kernels, and calls them and PyTorch on the same values."""

import ctypes
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn import functional

ROOT = Path(__file__).resolve().parent.parent
SOURCES = [
    ROOT / "benchmarks/kernels/rowwise.asc",
    ROOT / "examples/add_rms_norm/add_rms_norm.asc",
]
VECTOR_CORES = 48
EPSILON = 1e-6


def build_library(folder: Path, sources: Sequence[Path] = SOURCES) -> Path:
    library = folder / "libkernels.so"
    command = ["bisheng", "-shared", *map(str, sources), "-Wl,--no-as-needed", "-lascendcl"]
    subprocess.run([*command, "-o", str(library)], check=True)
    return library


class AddRmsNormShape(ctypes.Structure):
    _fields_ = (
        ("rows", ctypes.c_uint32),
        ("columns", ctypes.c_uint32),
        ("epsilon", ctypes.c_float),
    )


@dataclass
class Case:
    """One operator at one size. `ours` fills `output`, and `eager` returns the same values."""

    ours: Callable[[], None]
    eager: Callable[[], torch.Tensor]
    output: torch.Tensor
    tolerance: float

    def verify(self) -> None:
        self.ours()
        tolerance = self.tolerance
        torch.testing.assert_close(self.output, self.eager(), rtol=tolerance, atol=tolerance / 100)


class Device:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        self._stream = ctypes.c_void_p()
        self._allocations: list[ctypes.c_void_p] = []
        self.allocated_bytes = 0
        self._call("aclrtCreateStream", ctypes.byref(self._stream))

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, name)(*arguments):
            raise RuntimeError(f"{name} failed with {status}")

    def random(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        """A tensor in device memory, which eager can read as well."""
        size = torch.Size(shape).numel() * dtype.itemsize
        address = ctypes.c_void_p()
        self._call("aclrtMalloc", ctypes.byref(address), ctypes.c_size_t(size), 0)
        self._allocations.append(address)
        self.allocated_bytes += size
        memory = (ctypes.c_byte * size).from_address(address.value or 0)
        tensor: torch.Tensor = torch.frombuffer(memory, dtype=dtype)
        return tensor.view(shape).normal_()

    def free_all(self) -> None:
        while self._allocations:
            self._call("aclrtFree", self._allocations.pop())
        self.allocated_bytes = 0

    def launcher(self, kernel: str, rows: int, *arguments: object) -> Callable[[], None]:
        """Launches on a stream and waits, as a program would."""
        function = getattr(self._library, kernel)
        synchronize = self._library.aclrtSynchronizeStream
        stream = self._stream
        raw = [
            ctypes.c_void_p(value.data_ptr()) if isinstance(value, torch.Tensor) else value
            for value in (min(rows, VECTOR_CORES), None, stream, *arguments)
        ]

        def launch() -> None:
            function(*raw)
            if synchronize(stream):
                raise RuntimeError(f"{kernel} failed")

        return launch


def add_rms_norm(device: Device, rows: int, columns: int) -> Case:
    x, residual, total, y = (device.random(torch.half, rows, columns) for _ in range(4))
    gamma = device.random(torch.half, columns)
    shape = AddRmsNormShape(rows, columns, EPSILON)
    ours = device.launcher("add_rms_norm", rows, x, residual, gamma, total, y, shape)
    return Case(ours, lambda: functional.rms_norm(x + residual, [columns], gamma, EPSILON), y, 2e-3)


def softmax(device: Device, rows: int, columns: int) -> Case:
    x, y = (device.random(torch.float, rows, columns) for _ in range(2))
    ours = device.launcher("softmax", rows, x, y, rows, columns)
    return Case(ours, lambda: torch.softmax(x, dim=1), y, 1e-5)


def swiglu(device: Device, rows: int, columns: int) -> Case:
    gate, up, y = (device.random(torch.half, rows, columns) for _ in range(3))
    ours = device.launcher("swiglu", rows, gate, up, y, rows, columns)
    return Case(ours, lambda: functional.silu(gate) * up, y, 2e-3)


def add(device: Device, rows: int, columns: int) -> Case:
    x, y, z = (device.random(torch.float, rows, columns) for _ in range(3))
    return Case(device.launcher("add", rows, x, y, z, rows, columns), lambda: x + y, z, 0)


CASES: dict[str, Callable[[Device, int, int], Case]] = {
    "add + RMSNorm, half": add_rms_norm,
    "row softmax, float": softmax,
    "SwiGLU, half": swiglu,
    "add, float": add,
}
