"""Times the graph engine against its peers, which take turns with it. Run `./dev bench graphs`."""

import argparse
import ctypes
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import onnxruntime
import torch
from figures import record_cost, record_speed, threads_named
from onnx import TensorProto, helper
from timing import MEGABYTE, medians, resident_bytes, seconds_per_call

import opwright as ow

Run = Callable[[], object]


def compiled(graph: ow.Graph, **options: Any) -> ow.Session:
    session = ow.Session(**options)
    session.add_graph(0, graph)
    return session


def take_turns(rounds: int, calls: int, *sides: Run) -> list[float]:
    return medians(rounds, *(partial(seconds_per_call, side, calls) for side in sides))


def tiny_chain(nodes: int) -> ow.Graph:
    """No two neighbours are elementwise."""
    builder = ow.GraphBuilder("chain")
    x = builder.input("x", "float32", [1, 8])
    for _ in range(nodes // 2):
        x = ow.ops.softmax(-x)
    return builder.build([x])


def tiny_chain_in_onnx(nodes: int) -> Any:
    steps = [
        helper.make_node(("Neg", "Softmax")[i % 2], [f"v{i}"], [f"v{i + 1}"]) for i in range(nodes)
    ]
    first, last = (
        helper.make_tensor_value_info(f"v{i}", TensorProto.FLOAT, [1, 8]) for i in (0, nodes)
    )
    graph = helper.make_graph(steps, "chain", [first], [last])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def report_overhead(rounds: int, nodes: int = 1000) -> None:
    x = np.arange(8, dtype="float32")[None]
    session = compiled(tiny_chain(nodes), threads=1)
    assert len(session.profile(0, [x]).nodes) == nodes
    ours = partial(session.run_graph, 0, [x])
    theirs = partial(tiny_chain_in_onnx(nodes).run, None, {"v0": x})
    np.testing.assert_allclose(ours()[0], theirs()[0], 1e-5)
    us, them = (each / nodes * 1e9 for each in take_turns(rounds, 50, ours, theirs))
    print(f"a tiny node: {us:.0f} ns, against {them:.0f} ns in ONNX Runtime: {us / them:.2f}x")
    record_cost("a tiny node of a graph", "ONNX Runtime", us / them, 0.5)


def eight_operators(library: Any, x: Any, y: Any) -> Any:
    return library.sigmoid(library.relu(x * 2 + y) * x - 1) / 3 + y


def report_fusion(rounds: int) -> None:
    tensors = [torch.randn(4 << 20) for _ in range(2)]
    builder = ow.GraphBuilder("fused")
    graph = builder.build(
        [eight_operators(ow.ops, *(builder.input(name, "float32", [4 << 20]) for name in "xy"))]
    )
    for threads in (1, 2):
        torch.set_num_threads(threads)
        ours = partial(compiled(graph, threads=threads).run_graph, 0, tensors)
        eager = partial(eight_operators, torch, *tensors)
        np.testing.assert_allclose(ours()[0].numpy(), eager().numpy(), atol=1e-5)
        us, them = (each * 1e3 for each in take_turns(rounds, 5, ours, eager))
        times = f"{us:.2f} ms, against {them:.2f} ms in eager: {them / us:.2f}x"
        print(f"8 operators on 4M floats, threads={threads}: {times}")
        title = f"8 elementwise operators, {threads_named(threads)}"
        record_speed(title, "PyTorch eager", them / us, 3)


def decoder(library: Path, layers: int = 32) -> ow.Graph:
    draw = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    builder = ow.GraphBuilder("decoder", [library])
    x = builder.input("x", "float32", [2, 128])
    lengths = builder.input("seen", "int32", [2]) + 1
    cache = (2, 4, 256, 32)
    for _ in range(layers):
        q = ow.ops.reshape(ow.ops.rms_norm(x) @ (draw((128, 128)) / 12), [2, 4, 32])
        heard = builder.op("DecodeAttention", q, draw(cache), draw(cache), lengths)
        x = x + ow.ops.reshape(heard, [2, 128]) @ (draw((128, 128)) / 12)
    return builder.build([x])


def report_offload(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "libattention.so"
        subprocess.run(
            ["opwright", "build", harness.ROOT / "examples/decode_attention", "-o", library],
            check=True,
        )
        graph = decoder(library)
    stream, x = ow.Stream(), np.ones((2, 128), "float32")

    def decode(session: ow.Session) -> Any:
        for seen in range(20, 70):
            (y,) = session.run_graph_with_stream_async(
                0, stream, [x, np.array([seen, 2 * seen], "int32")]
            )
            stream.synchronize()
        return y.numpy()

    sessions = [compiled(graph, tiling_offload=offloads) for offloads in (True, False)]
    np.testing.assert_array_equal(*map(decode, sessions))
    times = take_turns(rounds, 1, *(partial(decode, session) for session in sessions))
    for name, session, seconds in zip(("with", "without"), sessions, times, strict=True):
        trips = session.profile(0, [x, np.array([5, 9], "int32")]).round_trips
        print(f"decoding {name} offload: {seconds / 50 * 1e3:.2f} ms a token, {trips} round trips")


def cost_of_compiling(nodes: int) -> tuple[float, float]:
    # The imports' peak, and the heap that they have freed, would hide a part.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = resident_bytes("VmRSS"), time.perf_counter()
    compiled(tiny_chain(nodes))
    return time.perf_counter() - start, (resident_bytes("VmHWM") - before) / MEGABYTE


def report_growth() -> None:
    for nodes in (10_000, 100_000):
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds, megabytes = fresh.apply(cost_of_compiling, [nodes])
        print(f"building and compiling {nodes} nodes: {seconds:.2f} s, {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    # Or else eager gets fresh pages for each result. The C library reads these as it starts.
    if "MALLOC_MMAP_THRESHOLD_" not in os.environ:
        limits = dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**32))
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | limits)
    print(f"ONNX Runtime {onnxruntime.__version__}, PyTorch {torch.__version__}\n")
    report_overhead(rounds)
    report_fusion(rounds)
    report_offload(rounds)
    report_growth()


if __name__ == "__main__":
    main()
