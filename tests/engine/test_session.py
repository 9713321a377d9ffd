import gc
import json
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from graphs import graph_of, normal, session_of
from ml_dtypes import bfloat16

import opwright as ow
from opwright import ops

X = normal(4, 8)


class Recorder(ow.Allocator):
    def __init__(self):
        self.live, self.sizes, self.threads = {}, [], set()

    def malloc(self, size):
        memory = np.empty(size, "uint8")
        self.live[memory.ctypes.data] = memory
        self.sizes.append(size)
        self.threads.add(threading.get_ident())
        return ow.MemBlock(memory.ctypes.data, size)

    def free(self, block):
        self.threads.add(threading.get_ident())
        self.live.pop(block.addr)[:] = 0xFF


@pytest.fixture
def double():
    return session_of(graph_of(lambda x: x * 2, X, is_dynamic=True))


def test_static_graph_is_one_submission_and_is_planned_when_it_is_added():
    profile = session_of(graph_of(lambda x: ops.softmax(x) @ X.T + 1, X)).profile(0, [X])
    assert (profile.submissions, profile.round_trips, profile.new_plans) == (1, 0, 0)


def test_new_shape_plans_again_in_a_bounded_cache():
    def model(x):
        return ops.reshape(x, [ops.gather(ops.shape(x), 0), 2, -1]) + 1

    session = session_of(graph_of(model, X, is_dynamic=True))
    for rows in range(1, 100):
        x = normal(rows, 8)
        first, second = (session.profile(0, [x]) for _ in range(2))
        assert (first.new_plans, second.new_plans, first.round_trips) == (1, 0, 0)
        np.testing.assert_array_equal(session.run_graph(0, [x])[0], x.reshape(rows, 2, 4) + 1)
    assert second.cached_plans == 32


def test_shape_may_come_from_an_input():
    session = session_of(graph_of(lambda x, n: ops.reshape(x, n * 2), X, np.int32([1, 1])))
    for shape in ([1, 8], [2, 4], [1, 8]):
        (result,) = session.run_graph_with_stream_async(0, None, [X, np.int32(shape)])
        np.testing.assert_array_equal(result, X.reshape(np.multiply(shape, 2)))


def test_inputs_may_have_any_layout_and_outputs_share_by_dlpack(double):
    unaligned = np.frombuffer(b"." + X.tobytes(), "float32", offset=1).reshape(X.shape)
    for x in (X.T, X[::-1, ::2], np.broadcast_to(X[0], (3, 8)), X[:0], unaligned):
        (result,) = double.run_graph(0, [x])
        assert (result.shape, result.dtype) == (x.shape, "float32")
        np.testing.assert_array_equal(np.from_dlpack(result), x * 2)


def test_inputs_live_until_the_run_ends_and_no_longer(double):
    stream = ow.Stream()
    inputs = [np.full((500, 500), n, "float32") for n in range(20)]
    references = [weakref.ref(x) for x in inputs]
    results = [double.run_graph_with_stream_async(0, stream, [inputs.pop(0)])[0] for _ in range(20)]
    double.remove_graph(0)
    stream.synchronize()
    assert [each() for each in references] == [None] * 20
    assert [np.unique(each).tolist() for each in results] == [[2 * n] for n in range(20)]


def test_output_feeds_a_run_on_another_stream(double):
    streams, value = [ow.Stream(), ow.Stream()], np.ones((300, 300), "float32")
    for turn in range(20):
        (value,) = double.run_graph_with_stream_async(0, streams[turn % 2], [value])
    assert np.unique(value).tolist() == [2**20]


def test_variables_are_shared_by_name_and_runs_take_turns():
    def counter(step):
        b = ow.GraphBuilder()
        count = b.variable("count", [0, 100])
        b.assign(count, count + step)
        return b.build([count])

    session, streams = ow.Session(), [ow.Stream(), ow.Stream()]
    session.add_graph(1, counter(1))
    session.add_graph(2, counter(10))
    seen = [session.run_graph_with_stream_async(1 + n % 2, streams[n % 2], [])[0] for n in range(6)]
    assert [each.numpy()[0] for each in seen] == [0, 1, 11, 12, 22, 23]
    assert session.run_graph(1, [])[0].numpy().tolist() == [33, 133]
    assert session.variable("count").numpy().tolist() == [34, 134]
    b = ow.GraphBuilder()
    with pytest.raises(ow.InvalidArgumentError, match=r"count is float32\[\], but the session has"):
        session.add_graph(3, b.build([b.variable("count", 0.5)]))


def test_threads_share_a_session_and_a_stream(double):
    shared = ow.Stream()

    def work(seed):
        own = ow.Stream()
        for rows in range(1, 60):
            x = normal(rows, 8, seed=seed)
            results = [double.run_graph_with_stream_async(0, each, [x]) for each in (own, shared)]
            np.testing.assert_array_equal([*results, double.run_graph(0, [x])], [[x * 2]] * 3)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_allocator_gets_every_block_back_on_the_callers_thread(double):
    stream, allocator = ow.Stream(), Recorder()
    double.register_external_allocator(stream, allocator)
    value = np.ones((300, 300), "float32")
    for _ in range(10):
        (value,) = double.run_graph_with_stream_async(0, stream, [value])
    double.run_graph_with_stream_async(0, ow.Stream(), [X])
    double.unregister_external_allocator(stream)
    array = value.numpy()
    del value
    stream.synchronize()
    assert np.unique(array).tolist() == [1024]
    assert list(allocator.live) == [array.ctypes.data]
    del array
    assert (allocator.live, allocator.sizes) == ({}, [360000] * 10)
    assert allocator.threads == {threading.get_ident()}
    reference = weakref.ref(allocator)
    del allocator
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (lambda block: 1 / 0, "ZeroDivisionError"),
        (lambda block: None, "must return a MemBlock"),
        (lambda block: ow.MemBlock(block().addr, 3), "gave 3 bytes"),
    ],
)
def test_allocator_that_fails_loses_nothing(second, cause):
    class Failing(Recorder):
        def malloc(self, size):
            plain = super().malloc
            return second(lambda: plain(size)) if self.live else plain(size)

    session, stream, allocator = (
        session_of(graph_of(lambda x: [-x, x + 1], X)),
        ow.Stream(),
        Failing(),
    )
    session.register_external_allocator(stream, allocator)
    with pytest.raises(ow.Error, match=f"node Add_1.*{cause}") as failure:
        session.run_graph_with_stream_async(0, stream, [X])
    assert isinstance(failure.value.__cause__, ZeroDivisionError) == (cause == "ZeroDivisionError")
    assert allocator.live == {}
    session.unregister_external_allocator(stream)
    np.testing.assert_array_equal(session.run_graph_with_stream_async(0, stream, [X])[0], -X)


def destroyed():
    stream = ow.Stream()
    stream.destroy()
    return stream


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda s: s.run_graph(7, [X]), "no graph with the id 7. It has: 0"),
        (lambda s: s.run_graph(-1, [X]), "id is an integer"),
        (lambda s: s.remove_graph(7), "no graph with the id 7"),
        (lambda s: s.add_graph(0, graph_of(ops.exp, X)), "already"),
        (lambda s: s.add_graph(1, ow.GraphBuilder()), r"what build\(\) gives"),
        (lambda s: s.run_graph(0, []), r"takes 1 input \(x0\), not 0"),
        (lambda s: s.run_graph(0, X), "a list of arrays"),
        (lambda s: s.run_graph(0, ["text"]), "the input 0 takes a NumPy"),
        (lambda s: s.run_graph(0, [X[0]]), r"x0 takes float32\[-1, -1\], not float32\[8\]"),
        (lambda s: s.run_graph(0, [X.astype("d")]), "not float64"),
        (lambda s: s.run_graph_with_stream_async(0, destroyed(), [X]), "is destroyed"),
        (lambda s: s.register_external_allocator(destroyed(), Recorder()), "is destroyed"),
        (lambda s: s.register_external_allocator(None, Recorder), "no instance"),
        (lambda s: s.unregister_external_allocator(None), "no external allocator"),
        (lambda s: s.variable("v"), "no graph of the session has a variable v"),
    ],
)
def test_mistakes_are_named_and_the_session_goes_on(double, mistake, cause):
    with pytest.raises(ow.InvalidArgumentError, match=cause):
        mistake(double)
    np.testing.assert_array_equal(double.run_graph(0, [X])[0], X * 2)


def test_failure_reaches_the_stream_and_the_outputs_and_changes_no_variable():
    b = ow.GraphBuilder()
    total = b.variable("total", X[0])
    row = ops.gather(X, b.input("index", "int64", []))
    b.assign(total, total + row)
    session, stream = session_of(b.build([row])), ow.Stream()
    (result,) = session.run_graph_with_stream_async(0, stream, [np.int64(9)])
    for wait in (result.numpy, stream.synchronize, result.numpy):
        with pytest.raises(ow.InvalidArgumentError, match=r"Gather_0.*the index 9"):
            wait()
    session.run_graph_with_stream_async(0, stream, [np.int64(1)])
    np.testing.assert_array_equal(session.variable("total"), X[0] + X[1])


def test_failure_stays_on_its_stream_although_a_variable_is_shared():
    b = ow.GraphBuilder()
    count, x = b.variable("count", 0), b.input("x", "float32", [500, 500])
    session = session_of(b.build([ops.gather(x @ x @ x, count + 999)]))
    b.assign(count, count + 1)
    session.add_graph(1, b.build([]))
    failing, other, ones = ow.Stream(), ow.Stream(), np.ones((500, 500), "float32")
    session.run_graph_with_stream_async(0, failing, [ones])
    session.run_graph_with_stream_async(1, other, [ones])
    other.synchronize()
    assert session.variable("count").numpy() == 1
    with pytest.raises(ow.InvalidArgumentError, match="the index 999"):
        failing.synchronize()


def test_bfloat16_leaves_by_dlpack():
    x = X.astype(bfloat16)
    session = session_of(graph_of(ops.neg, x))
    (negated,) = session.run_graph(0, [x])
    assert session.run_graph(0, [negated.__dlpack__()])[0].numpy().tobytes() == x.tobytes()


def test_profile_is_a_table_and_a_trace(double, tmp_path):
    profile = double.profile(0, [X])
    assert str(profile).splitlines()[1].split()[:3] == ["Mul_0", "Mul", "0"]
    profile.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] == ["Mul_0"]


def test_exit_with_work_queued_is_clean(workspace):
    script = """import numpy as np, opwright as ow
class Own(ow.Allocator):
    def malloc(self, size):
        block = ow.MemBlock(0, size); block.memory = np.empty(size, "B")
        block.addr = block.memory.ctypes.data
        return block
    def free(self, block): pass
b = ow.GraphBuilder(); x = b.input("x", "float32", [500, 500])
session, stream = ow.Session(), ow.Stream(); session.add_graph(0, b.build([x @ x]))
session.register_external_allocator(stream, Own())
for each in [stream, None] * 10:
    kept = session.run_graph_with_stream_async(0, each, [np.ones((500, 500), "f")])"""
    assert workspace.python(script).stderr == ""
