"""Times the npu device against the CPU, replays against calls, and torch.compile's backends.

The sides take turns after their values are compared, and figures are medians.
"""

import argparse
import copy
import ctypes
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from figures import record_cost, record_speed
from timing import medians, seconds_per_call
from torch import nn
from torch.nn import functional

from opwright.torch import npu

Side = Callable[[], torch.Tensor]
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def race(sides: list[Side], rounds: int, repeats: int = 1) -> list[float]:
    """Milliseconds for a call of each."""
    expected = sides[0]().cpu()
    times: list[list[float]] = [[] for _ in sides]
    for side in sides:
        torch.testing.assert_close(side().cpu(), expected, rtol=1e-3, atol=1e-3)
    for _ in range(rounds):
        for side, column in zip(sides, times, strict=True):
            start = time.perf_counter()
            for _ in range(repeats):
                side()
                npu.synchronize()
            column.append((time.perf_counter() - start) * 1e3 / repeats)
    return [statistics.median(column) for column in times]


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.main = nn.Sequential(
            normalised(inputs, outputs, 3, stride),
            nn.ReLU(True),
            normalised(outputs, outputs, 3, 1),
        )
        self.shortcut = nn.Identity() if stride == 1 else normalised(inputs, outputs, 1, stride)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu_(self.main(x) + self.shortcut(x))


def normalised(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def resnet18() -> nn.Module:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = [normalised(3, 64, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)]
    return nn.Sequential(*stem, *map(Residual, widths, widths[1:]), *head)


def training_step(model: nn.Module, images: torch.Tensor) -> torch.Tensor:
    model.zero_grad()
    loss: torch.Tensor = model(images).square().mean()
    torch.autograd.backward(loss)
    return loss.detach()


def device(rounds: int) -> None:
    square, images = torch.randn(2048, 2048), torch.randn(8, 64, 56, 56)
    cases: dict[str, tuple[Callable[..., torch.Tensor], list[torch.Tensor | nn.Module]]] = {
        "add, 2048x2048": (torch.add, [square, square.clone()]),
        "softmax, 2048x2048": (partial(torch.softmax, dim=1), [square]),
        "matmul, 1024x1024x1024": (torch.matmul, list(torch.randn(2, 1024, 1024))),
        "3x3 convolution, 8x64x56x56": (functional.conv2d, [images, torch.randn(64, 64, 3, 3)]),
        "ResNet-18 forward and backward, 4x3x224x224": (
            training_step,
            [resnet18(), torch.randn(4, 3, 224, 224)],
        ),
    }
    print("| Work | CPU, ms | npu, ms | Cost |\n|---|---|---|---|")
    for name, (function, operands) in cases.items():
        moved = [copy.deepcopy(each).to("npu") for each in operands]
        cpu, ours = race([partial(function, *operands), partial(function, *moved)], rounds)
        print(f"| {name} | {cpu:.2f} | {ours:.2f} | {ours / cpu:.2f}x |")
        record_cost(
            f"`npu`: {name}", "the CPU", ours / cpu, 1.2 if function is training_step else 1.1
        )


def replay(rounds: int) -> None:
    package = Path(torch.__file__).parent
    source = Path(__file__).parent / "kernels/torch_extension.asc"
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"-I{package}/include", f"-L{package}/lib", "-ltorch_cpu", "-lc10"]
        subprocess.run(["bisheng", "-shared", source, *flags, "-o", f"{folder}/k.so"], check=True)
        torch.ops.load_library(f"{folder}/k.so")
    increment, x = torch.ops.benchmark.increment.default, torch.zeros(256, device="npu")

    def calls() -> torch.Tensor:
        y = x
        for _ in range(100):
            y = increment(y)
        return y

    graph = npu.NPUGraph()
    with npu.graph(graph):
        result = calls()

    def replayed() -> torch.Tensor:
        graph.replay()
        return result

    called, ours = race([calls, replayed], rounds, 50)
    print(
        f"\n100 small kernels: {called:.3f} ms called, {ours:.3f} ms replayed, {called / ours:.1f}x"
    )
    record_speed("100 small kernels, replayed", "called", called / ours, 3)


def backends(rounds: int) -> None:
    block = nn.TransformerEncoderLayer(512, 8, 2048, 0.0, "gelu", batch_first=True)
    x = torch.randn(4, 128, 512)
    compiled = [partial(torch.compile(block, backend=name), x) for name in ("inductor", "opwright")]
    sides = [partial(block, x), *compiled]
    with torch.no_grad():
        for side in compiled:
            torch.testing.assert_close(side(), block(x), rtol=1e-3, atol=1e-3)
        # With pauses, since these sides have threads of their own, which go on spinning.
        turns = (partial(seconds_per_call, side, 2) for side in sides)
        eager, inductor, ours = (1e3 * seconds for seconds in medians(rounds, *turns))
    print(f"\nA transformer block: eager {eager:.1f} ms, Inductor {inductor:.1f}, ours {ours:.1f}")
    record_speed("a compiled transformer block", "Inductor", inductor / ours, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    # Or else page faults on its results would make the CPU look several times slower.
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 1 << 30)
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 32 << 20)
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads\n")
    for part in (device, replay, backends):
        part(options.rounds)


if __name__ == "__main__":
    main()
