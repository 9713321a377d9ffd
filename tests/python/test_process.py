"""opwright inside a Python process: Ctrl-C, fork, exit, memory and idleness."""

import signal

import pytest
from faults import MAYBE_ENDLESS, doubling_litert, doubling_onnx, isolate

pytestmark = pytest.mark.xdist_group("process")

START = """
import os, signal, sys, time
from pathlib import Path
import numpy as np
import opwright as ow
from graphs import graph_of, session_of

signal.alarm(120)
GO = Path("go")
GO.unlink(missing_ok=True)
ENDS, WORKS, SPINS = (np.int32([how]) for how in range(3))
ZERO, THREE = np.float32([0]), np.float32([3])
kernel = ow.load_ops("libops.so").MaybeEndless
launching = session_of(graph_of(lambda x: x.builder.op("MaybeEndless", x), ENDS, ops=["libops.so"]))
condition = graph_of(lambda x: ow.ops.reduce_sum(x) < 100, ZERO)
body = graph_of(lambda x: x * 2, ZERO)
loop = graph_of(lambda x: ow.ops.while_loop(condition, body, [x]), ZERO)
looping = session_of(loop)
stream = ow.Stream()

def assert_works():
    assert kernel(ENDS) == 7
    assert launching.run_graph_with_stream_async(0, stream, [ENDS])[0].numpy() == 7
    assert looping.run_graph(0, [THREE])[0].numpy() == 192
    stream.synchronize()
"""


@pytest.fixture(scope="module")
def python(module_workspace):
    workspace = isolate(module_workspace)
    workspace.write(
        MAYBE_ENDLESS | {"loop.onnx": doubling_onnx(), "loop.tflite": doubling_litert()}
    )
    workspace.build("maybe_endless")
    workspace.environment["OPWRIGHT_THREADS"] = "3"
    return lambda script, **options: workspace.python(START + script, **options)


def test_ctrl_c_stops_kernels_graphs_and_models_which_then_work_again(python):
    script = """
import pytest
from ctrl_c import assert_stops
assert_stops(kernel, WORKS)
assert_stops(kernel, SPINS)
assert_stops(looping.run_graph, 0, [ZERO])
assert_stops(loop.evaluate, [ZERO])
for model in map(ow.load, ["loop.onnx", "loop.tflite"]):
    assert_stops(model.run, {"x": ZERO})
    assert model.run({"x": THREE})["y"] == 192

# As a notebook does before each cell.
signal.signal(signal.SIGINT, signal.default_int_handler)
other = ow.Stream()
lost = [launching.run_graph_with_stream_async(0, each, [WORKS])[0] for each in (stream, other)]
assert_stops(stream.synchronize)
for call in [other.synchronize, lost[0].numpy, lost[1].numpy]:
    with pytest.raises(ow.Error, match="Ctrl-C"):
        call()
assert_works()
"""
    python(script, OPWRIGHT_WATCHDOG_SECONDS="0")


def test_a_handler_of_ones_own_lets_the_work_go_on(python):
    python("""
from ctrl_c import pressed_during
import threading
assert_works()
signal.signal(signal.SIGINT, lambda *_: None)
threading.Timer(1, GO.touch).start()
assert pressed_during(kernel, WORKS) == 7
""")


def test_an_exit_by_ctrl_c_does_not_wait_for_queued_work(python):
    script = "launching.run_graph_with_stream_async(0, stream, [WORKS])\nraise KeyboardInterrupt"
    python(script, status=-signal.SIGINT)


def test_any_other_exit_finishes_it(python):
    script = """
for target in [stream, None] * 100:
    launching.run_graph_with_stream_async(0, target, [ENDS.copy()])
    looping.run_graph_with_stream_async(0, target, [THREE.copy()])
sys.exit(5)
"""
    log = python(script, status=5, ASCEND_GLOBAL_LOG_LEVEL="1").stderr
    assert log.count("launching kernel") == 200
    assert "ERROR" not in log


def test_a_forked_child_works_and_has_a_watchdog(python):
    script = """
import multiprocessing, pytest
def child(_):
    assert_works()
    return len(os.listdir("/proc/self/task"))
def spin():
    with pytest.raises(ow.KernelFaultError, match="watchdog"):
        kernel(SPINS)
assert_works()
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert min(pool.map(child, range(8))) >= 4
    pool.apply(spin)
assert_works()
"""
    python(script, OPWRIGHT_WATCHDOG_SECONDS="1")


def test_a_child_that_was_forked_during_work_says_so(python):
    python("""
import pytest
result = launching.run_graph_with_stream_async(0, stream, [WORKS])[0]
if (child := os.fork()) == 0:
    for call in [result.numpy, stream.synchronize, assert_works]:
        with pytest.raises(ow.UnsupportedError, match="forked while opwright was at work"):
            call()
    sys.exit(6)
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 6
GO.touch()
assert result.numpy() == 7
""")


def test_a_failed_allocation_is_an_error_after_which_all_works(python):
    python("""
import pytest, resource
assert_works()
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 2**28, resource.RLIM_INFINITY))
side = np.ones([2**15, 1], np.float32)
square = lambda x: x @ ow.ops.transpose(x)
for function in [square, lambda x: ow.ops.reduce_sum(square(x))]:
    session = session_of(graph_of(function, side))
    with pytest.raises(ow.OutOfMemoryError):
        session.run_graph(0, [side])
    with pytest.raises(ow.OutOfMemoryError):
        session.run_graph_with_stream_async(0, stream, [side])
        stream.synchronize()
assert_works()
""")


def test_repeated_work_takes_no_more_memory(python):
    python("""
import ctypes
class Heap(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]
library = ctypes.CDLL(None)
library.mallinfo2.restype = Heap
models = [ow.load(name) for name in ["loop.onnx", "loop.tflite"]]
def bytes_after(rounds):
    for _ in range(rounds):
        assert_works()
        for model in models:
            model.run({"x": THREE})
    return library.mallinfo2().fields[7]  # those in use
# Caches fill now and then, but a leak would take a block of 32 bytes in every round.
assert any(-bytes_after(0) + bytes_after(1000) < 1000 * 16 for _ in range(20))
""")


def test_idle_workers_sleep_and_are_never_woken(python):
    python("""
def states():
    tasks = [each / "status" for each in Path("/proc/self/task").iterdir()]
    texts = [text for text in map(Path.read_text, tasks) if text.startswith("Name:\\topwright")]
    return [line for line in "".join(texts).splitlines() if "State" in line or "ctxt" in line]
assert_works()
for attempt in range(100):
    before = states()
    time.sleep(0.3)
    if states() == before and str(before).count("sleeping") == 3:
        break
else:
    sys.exit("they never rest")
""")


def test_the_pool_is_as_wide_as_the_affinity_allows(workspace):
    script = """
import os, opwright
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
opwright.Stream()
"""
    assert "runs on 1 threads" in workspace.python(script, ASCEND_GLOBAL_LOG_LEVEL="1").stderr
