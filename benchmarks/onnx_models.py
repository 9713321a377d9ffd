"""Times real ONNX models against ONNX Runtime and OpenVINO. Run `./dev bench onnx_models`."""

import argparse
import ctypes
import itertools
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import zoo
from figures import record_cost, record_speed, threads_named
from onnx import TensorProto, helper, numpy_helper
from timing import MEGABYTE, medians, resident_bytes, seconds_per_call

import opwright as ow

Run = Callable[[zoo.Inputs], list[Any]]
TOLERANCE = 1e-4
PEER = "ONNX Runtime"


def ours(path: Path, threads: int, precision: Any = "float32") -> Run:
    model = ow.load(path, threads, precision=precision)
    return lambda inputs: list(model.run(inputs).values())


def onnx_runtime(path: Path, threads: int) -> Run:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    return partial(onnxruntime.InferenceSession(path, options).run, None)


def openvino(path: Path, threads: int) -> Run:
    # Its converter, which is not needed, would report its use to its makers.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    options = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(path, "CPU", options).create_infer_request()
    return lambda inputs: list(
        request.infer(inputs, share_inputs=True, share_outputs=True).values()
    )


@dataclass
class Case:
    title: str
    model: str
    samples: Callable[[], list[zoo.Inputs]]
    floor: float = 1.0
    goal: float = 1.25


def decoding_steps() -> list[zoo.Inputs]:
    """Greedy decoding from a prompt of 32 tokens, with the peer's cache. Each has a new length."""
    run = onnx_runtime(zoo.path_of("distilgpt2"), 1)
    steps = [zoo.decoding(list(range(1000, 1032)))]
    while len(steps) <= 40:
        logits, *cache = run(steps[-1])
        steps.append(zoo.decoding([int(logits[0, -1].argmax())], cache))
    return steps[1:]


CASES = [
    Case("ResNet-50", "resnet50", lambda: [zoo.image()], 1.15, 1.35),
    Case("MiniLM, 128 tokens", "minilm", lambda: [zoo.sentences(1, 128)], 1.15, 1.35),
    Case("ViT-base", "vit", lambda: [zoo.image()]),
    Case("MobileNetV2", "mobilenetv2", lambda: [zoo.image()]),
    Case("DistilGPT-2, a token", "distilgpt2", decoding_steps),
    Case("MiniLM, batch 8", "minilm", lambda: [zoo.sentences(8, 128)]),
    # More lengths than plans are kept, so that every call plans.
    Case("MiniLM, a new length", "minilm", lambda: [zoo.sentences(1, n) for n in range(8, 129, 3)]),
]


def distance(found: list[Any], wanted: list[Any]) -> float:
    pairs = zip(found, wanted, strict=True)
    return max(float(np.abs(a - b).max() / np.abs(b).max()) for a, b in pairs)


def race(samples: list[zoo.Inputs], rounds: int, *sides: Run) -> list[float]:
    """Milliseconds for a call. A turn takes all samples, or else about a tenth of a second."""
    once = seconds_per_call(partial(sides[0], samples[0]), 1)
    calls = len(samples) if len(samples) > 1 else max(round(0.1 / once), 1)

    def turns_of(side: Run) -> Callable[[], float]:
        inputs = itertools.cycle(samples)
        return partial(seconds_per_call, lambda: side(next(inputs)), calls)

    return [1e3 * seconds for seconds in medians(rounds, *map(turns_of, sides))]


def speed(rounds: int) -> None:
    print("| Model | Threads | opwright, ms | ONNX Runtime | Speed | OpenVINO | Speed | Error |")
    print("|---" * 8 + "|")
    for case in CASES:
        samples = case.samples()
        for threads in (1, 2):
            sides = [
                load(zoo.path_of(case.model), threads) for load in (ours, onnx_runtime, openvino)
            ]
            error = max(distance(sides[0](each), sides[1](each)) for each in samples)
            if error > TOLERANCE:
                raise SystemExit(f"{case.title} differs from ONNX Runtime by {error:.1e}")
            mine, peer, other = race(samples, rounds, *sides)
            print(
                f"| {case.title} | {threads} | {mine:.1f} | {peer:.1f} | **{peer / mine:.2f}x** |",
                f"{other:.1f} | {other / mine:.2f}x | {error:.0e} |",
                flush=True,
            )
            title = f"{case.title}, {threads_named(threads)}"
            record_speed(title, PEER, peer / mine, case.floor, case.goal)


def bf16(rounds: int) -> None:
    has_products = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    print(f"This CPU has {'the' if has_products else 'no'} dot products of bf16.\n")
    print("| Model in bf16, one thread | opwright, ms | ONNX Runtime, float32 | Speed | Error |")
    print("|---" * 5 + "|")
    for case in (CASES[0], CASES[1], CASES[4]):
        samples, path = case.samples(), zoo.path_of(case.model)
        sides = ours(path, 1, "bf16"), onnx_runtime(path, 1)
        error = distance(sides[0](samples[0]), sides[1](samples[0]))
        mine, peer = race(samples, rounds, *sides)
        print(f"| {case.title} | {mine:.1f} | {peer:.1f} | {peer / mine:.2f}x | {error:.0e} |")
        if has_products and case in CASES[:2]:
            record_speed(f"{case.title}, bf16, 1 thread", f"{PEER} float32", peer / mine, 1.7, 2.2)


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def cost_of(load: Callable[[Path, int], Run], path: Path, inputs: zoo.Inputs) -> tuple[float, int]:
    """The time to load, and the peak of memory once it has run too."""
    before, start = resident_bytes("VmRSS"), time.perf_counter()
    run = load(path, 1)
    seconds = time.perf_counter() - start
    for _ in range(2):
        run(inputs)
    return seconds, resident_bytes("VmHWM") - before


def loading(rounds: int) -> None:
    print("| Model | ONNX Runtime, ms | From .onnx | From .owm | Its peak, MB | Ours | From .owm |")
    print("|---" * 7 + "|")
    shares = []
    for case in CASES[:5]:
        path, inputs = zoo.path_of(case.model), case.samples()[0]
        with tempfile.NamedTemporaryFile(suffix=".owm") as saved:
            ow.load(path).save(saved.name)
            sides = [(onnx_runtime, path), (ours, path), (ours, Path(saved.name))]
            turns = [
                [in_new_process(cost_of, *side, inputs) for side in sides]
                for _ in range(max(rounds // 4, 1))
            ]
        times, peaks = np.median(turns, axis=0).T
        print(
            f"| {case.title} | {1e3 * times[0]:.0f} |",
            *(f"{times[0] / each:.1f}x |" for each in times[1:]),
            f"{peaks[0] / MEGABYTE:.0f} |",
            *(f"{each / peaks[0]:.2f}x |" for each in peaks[1:]),
            flush=True,
        )
        shares.append([times[1] / times[0], times[2] / times[0], max(peaks[1:]) / peaks[0]])
    from_onnx, from_owm, peak = np.max(shares, axis=0)
    record_speed("loading .onnx, at worst", PEER, 1 / from_onnx, 1, 2)
    record_speed("loading .owm, at worst", PEER, 1 / from_owm, 1.5, 3)
    record_cost("a model's peak memory, at worst", PEER, peak, 1, 0.7)


def share_of_avx2_peak(library: str, rounds: int) -> tuple[float, float]:
    """In the median turn, and between the best turns of each."""
    size, loop_operations = 1024, 192
    os.environ["OPWRIGHT_SIMD"] = "avx2"
    matrix = np.random.default_rng(0).standard_normal((size, size), np.float32)
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, matrix.shape) for name in "xy")
    product = helper.make_node("MatMul", ["x", "w"], ["y"])
    graph = helper.make_graph([product], "gemm", [x], [y], [numpy_helper.from_array(matrix, "w")])
    model = ow.load(helper.make_model(graph).SerializeToString(), 1)
    loops = ctypes.c_int64(2 * size**3 // loop_operations)
    peak = partial(ctypes.CDLL(library).multiply_add, loops, ctypes.c_float(0.5))
    sides = peak, partial(model.run, [matrix])
    times = np.array([[seconds_per_call(side, 1) for side in sides] for _ in range(8 * rounds)])
    return float(np.median(times[:, 0] / times[:, 1])), times[:, 0].min() / times[:, 1].min()


def gemm(rounds: int) -> None:
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        return print("This CPU has no AVX2.")
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).parent / "kernels/fma_peak.cpp", f"{folder}/peak.so"
        subprocess.run(["c++", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        usual, best = in_new_process(share_of_avx2_peak, library, rounds)
    print(
        f"A product of 1024x1024 matrices reaches {usual:.0%} of AVX2's peak, {best:.0%} at best."
    )
    record_speed("GEMM with AVX2 forced", "bare multiply-adds", usual, 0.85)


def main() -> None:
    parts = {part.__name__: part for part in (speed, bf16, loading, gemm)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=13)
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    print(f"ONNX Runtime {onnxruntime.__version__}")
    for name in options.only or parts:
        print()
        parts[name](options.rounds)


if __name__ == "__main__":
    main()
