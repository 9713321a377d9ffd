"""Races, cache lines, deadlocks, queues and streams."""

from memory_pairs import PRODUCT
from pairs import Pair


def product_without(event, earlier, later):
    """The product, with one of its flags left out and the two lines beside it marked."""
    lines = (
        PRODUCT + "\n        Fixpipe(y, sums, FixpipeParamsV220(16, 16, 16, 16, false));"
    ).split("\n")
    marks = {earlier: "  // also", later: "  // here"}
    text = "\n".join(
        line + next((m for start, m in marks.items() if start in line), "") for line in lines
    )
    body = text.replace(f"order<HardEvent::{event}>", f"if (!faulty) order<HardEvent::{event}>")
    return Pair("pipe-race", body, f"SetFlag<HardEvent::{event}>", cores="AIC_ONLY")


ORDER_PAIRS = {
    "compute_before_copy_in": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        for (int tile = 0; tile < 100; ++tile) {
          DataCopy(a, x, 256);  // also
          if (!faulty) order<HardEvent::MTE2_V>();
          Abs(a, a, 256);  // here
          order<HardEvent::V_MTE2>();
        }
        """,
        r"SetFlag<HardEvent::MTE2_V>.* after line \d+ and before line \d+",
        blocks=48,
    ),
    "next_tile_before_copy_out": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        for (int tile = 0; tile < 2; ++tile) {
          Duplicate(a, 1.0f, 256);  // here
          order<HardEvent::V_MTE3>();
          DataCopy(y[tile * 256], a, 256);  // also
          if (!faulty) order<HardEvent::MTE3_V>();
        }
        """,
        "MTE3_V",
    ),
    "flag_of_the_wrong_direction": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 256);  // also
        if (faulty) order<HardEvent::MTE3_V>(); else order<HardEvent::V_MTE3>();
        DataCopy(y, a, 256);  // here
        """,
    ),
    "flag_set_too_early": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        if (faulty) SetFlag<HardEvent::V_MTE3>(0);
        Duplicate(a, 1.0f, 256);  // also
        if (!faulty) SetFlag<HardEvent::V_MTE3>(0);
        WaitFlag<HardEvent::V_MTE3>(0);
        DataCopy(y, a, 256);  // here
        """,
    ),
    "order_through_a_third_pipe": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        DataCopy(a, x, 256);  // also
        if (!faulty) order<HardEvent::MTE2_V>();
        order<HardEvent::V_MTE3>();
        DataCopy(y, a, 256);  // here
        """,
    ),
    "barrier_of_one_pipe": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        DataCopy(a, x, 256);  // also
        if (faulty) PipeBarrier<PIPE_V>(); else PipeBarrier<PIPE_ALL>();
        Abs(a, a, 256);  // here
        """,
    ),
    "queue_between_other_pipes": Pair(
        "pipe-race",
        """
        TQue<TPosition::VECIN, 1> to_vector;
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> through;
        pipe.InitBuffer(to_vector, 1, 1024);
        pipe.InitBuffer(through, 1, 1024);
        auto a = faulty ? to_vector.AllocTensor<float>() : through.AllocTensor<float>();
        DataCopy(a, x, 256);  // also
        if (faulty) to_vector.EnQue(a); else through.EnQue(a);
        a = faulty ? to_vector.DeQue<float>() : through.DeQue<float>();
        DataCopy(y, a, 256);  // here
        """,
    ),
    "reading_back_from_global_memory": Pair(
        "pipe-race",
        """
        auto a = local(pipe), b = local(pipe);
        Duplicate(a, 1.0f, 256);
        order<HardEvent::V_MTE3>();
        DataCopy(y, a, 256);  // also
        if (!faulty) order<HardEvent::MTE3_MTE2>();
        DataCopy(b, y, 256);  // here
        """,
        "MTE3_MTE2",
    ),
    "scalar_store_that_brings_a_flag": Pair(
        "pipe-race",
        """
        auto a = local(pipe), b = local(pipe);
        Duplicate(a, 1.0f, 7);  // also
        (faulty ? b : a).SetValue(7, 1.0f);
        DataCopyPad(y, a, DataCopyExtParams{1, 28, 0, 0, 0});  // here
        """,
    ),
    "load_before_copy_in": product_without("MTE2_MTE1", "DataCopy(l1", "LoadData(left"),
    "product_before_load": product_without("MTE1_M", "LoadData(left", "Mmad("),
    "fixpipe_before_product": product_without("M_FIX", "Mmad(", "Fixpipe("),
    "small_products_in_a_row": Pair(
        "pipe-race",
        PRODUCT.replace("false, true));", "false, true));  // also")
        + """
        if (!faulty) PipeBarrier<PIPE_M>();
        Mmad(sums, left, right, MmadParams(16, 16, 16, 0, false, false));  // here
        """,
        "PipeBarrier<PIPE_M>",
        cores="AIC_ONLY",
    ),
    "overlapping_tiles": Pair(
        "core-race",
        """
        auto a = local(pipe);
        Duplicate(a, float(block), 256);
        order<HardEvent::V_MTE3>();
        DataCopy(y[block * (faulty ? 250 : 256)], a, 256);  // here
        """,
        "on vector core 1.*on vector core 0",
        blocks=48,
    ),
    "sum_that_is_not_atomic": Pair(
        "core-race",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 256);
        order<HardEvent::V_MTE3>();
        if (!faulty) SetAtomicAdd<float>();
        DataCopy(y, a, 256);  // here
        SetAtomicNone();
        """,
        blocks=8,
    ),
    "sum_before_its_zeros": Pair(
        "core-race",
        """
        auto a = local(pipe);
        if (block == 0) Fill(y, 256, 0.0f);  // also
        if (!faulty) SyncAll();
        Duplicate(a, 1.0f, 256);
        order<HardEvent::V_MTE3>();
        SetAtomicAdd<float>();
        DataCopy(y, a, 256);  // here
        SetAtomicNone();
        """,
        blocks=8,
    ),
    "every_core_clears_the_output": Pair(
        "core-race",
        """
        Fill(y, 256, 0.0f);  // here
        if (!faulty) SyncAll();
        if (block == 0) DataCopy(local(pipe), y, 256);  // also
        """,
        blocks=2,
    ),
    "reading_a_neighbour": Pair(
        "core-race",
        """
        auto a = local(pipe), b = local(pipe);
        Duplicate(a, 1.0f, 256);
        order<HardEvent::V_MTE3>();
        DataCopy(y[block * 256], a, 256);  // also
        if (!faulty) SyncAll();
        if (block == 1) DataCopy(b, y, 256);  // here
        """,
        "SyncAll",
        blocks=2,
    ),
    "signal_from_the_wrong_pipe": Pair(
        "core-race",
        "\n        if ASCEND_IS_AIC {"
        + PRODUCT
        + """
        Fixpipe(y, sums, FixpipeParamsV220(16, 16, 16, 16, false));  // also
        if (faulty) CrossCoreSetFlag<2, PIPE_M>(3); else CrossCoreSetFlag<2, PIPE_FIX>(3);
        } else {
        CrossCoreWaitFlag(3);
        DataCopy(local(pipe), y, 256);  // here
        }
        """,
        "PIPE_FIX",
        cores="MIX_AIC_1_2",
    ),
    "flag_made_by_hand": Pair(
        "core-race",
        """
        auto a = local(pipe), flag = local(pipe);
        if (block == 1) {
          Duplicate(a, 1.0f, 256);
          order<HardEvent::V_MTE3>();
          if (!faulty) DataCopy(y[256], a, 256);
          DataCopy(y, a, 8);
          if (faulty) DataCopy(y[256], a, 256);  // also
          return;
        }
        do {
          DataCopy(flag, y, 8);
          order<HardEvent::MTE2_S>();
        } while (flag.GetValue(0) == 0);
        DataCopy(a, y[256], 256);  // here
        """,
        blocks=2,
    ),
    "scalars_in_one_line": Pair(
        "cache-line",
        "y.SetValue(block * (faulty ? 8 : 16), 1.0f);  // here",
        "one cache line",
        blocks=8,
    ),
    "scalars_of_cube_cores_in_one_line": Pair(
        "cache-line", "y(block * (faulty ? 1 : 16)) = 1.0f;  // here", blocks=4, cores="AIC_ONLY"
    ),
    "scalar_left_in_the_cache": Pair(
        "cache-line",
        """
        if (block == 0) y.SetValue(0, 1.0f);  // here
        if (!faulty) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y);
        SyncAll();
        if (block == 1) DataCopy(local(pipe), y, 256);  // also
        """,
        "DataCacheCleanAndInvalid",
        blocks=2,
    ),
    "wait_without_a_set": Pair(
        "deadlock",
        """
        SetFlag<HardEvent::MTE3_V>(1);
        WaitFlag<HardEvent::MTE3_V>(faulty ? 2 : 1);  // here
        """,
        "MTE3",
    ),
    "flag_left_set": Pair(
        "deadlock",
        """
        SetFlag<HardEvent::M_MTE1>(1);  // here
        if (!faulty) WaitFlag<HardEvent::M_MTE1>(1);
        """,
        "M_MTE1 with id 1 is left set",
        cores="AIC_ONLY",
    ),
    "core_that_leaves_early": Pair(
        "deadlock",
        """
        if (faulty && block == 3) return;
        SyncAll();  // here
        """,
        "vector cores 0-2.*SyncAll",
        blocks=4,
    ),
    "cores_that_wait_for_each_other": Pair(
        "deadlock",
        """
        if ASCEND_IS_AIC {
          CrossCoreWaitFlag(1);  // here
          CrossCoreSetFlag<2, PIPE_FIX>(2);
        } else {
          if (!faulty) CrossCoreSetFlag<2, PIPE_MTE3>(1);
          CrossCoreWaitFlag(2);  // also
        }
        """,
        r"vector cores 0-1 waiting in \w+\(2\).*cube core 0 waiting in CrossCoreWaitFlag\(1\)",
        cores="MIX_AIC_1_2",
    ),
    "cross_core_flag_left_set": Pair(
        "deadlock",
        """
        if ASCEND_IS_AIC CrossCoreSetFlag<2, PIPE_FIX>(2);  // here
        else if (!faulty) CrossCoreWaitFlag(2);
        """,
        "left set",
        cores="MIX_AIC_1_2",
    ),
    "tensor_that_is_never_freed": Pair(
        "queue-misuse",
        """
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, 2, 1024);
        for (int tile = 0; tile < 3; ++tile) {
          auto a = queue.AllocTensor<float>();  // here
          if (!faulty) queue.FreeTensor(a);
        }
        """,
    ),
    "empty_queue": Pair(
        "queue-misuse",
        """
        TQue<TPosition::A1, 1> queue;
        pipe.InitBuffer(queue, 1, 1024);
        auto a = queue.AllocTensor<half>();
        if (!faulty) queue.EnQue(a);
        a = queue.DeQue<half>();  // here
        """,
        cores="AIC_ONLY",
    ),
    "use_after_free_tensor": Pair(
        "queue-misuse",
        """
        TQue<TPosition::VECOUT, 1> queue;
        pipe.InitBuffer(queue, 1, 1024);
        auto a = queue.AllocTensor<float>();
        Duplicate(a, 1.0f, 256);
        queue.EnQue(a);
        a = queue.DeQue<float>();
        auto same = a;
        if (faulty) queue.FreeTensor(same);  // also
        DataCopy(y, a, 256);  // here
        """,
        "FreeTensor has given back",
    ),
    "queue_past_its_depth": Pair(
        "queue-misuse",
        """
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 2, 1024);
        queue.EnQue(queue.AllocTensor<float>());
        if (!faulty) queue.DeQue<float>();
        queue.EnQue(queue.AllocTensor<float>());  // here
        queue.DeQue<float>();
        if (faulty) queue.DeQue<float>();
        """,
        "depth is 1",
    ),
    "freed_while_queued": Pair(
        "use-after-free",
        """
        relay<<<1, nullptr, stream>>>(in, out);  // also
        if (!faulty) aclrtSynchronizeStream(stream);
        aclrtFree(in);  // here
        """,
        "while kernel relay on stream 1 may still use it",
        on_host=True,
    ),
    "launched_after_free": Pair(
        "use-after-free",
        """
        if (faulty) aclrtFree(in);  // here
        relay<<<1, nullptr, stream>>>(in, out);  // also
        """,
        "and then used",
        on_host=True,
    ),
    "freed_twice": Pair(
        "use-after-free",
        """
        aclrtFree(in);
        if (faulty) aclrtFree(in);  // here
        """,
        on_host=True,
    ),
    "two_streams": Pair(
        "stream-race",
        """
        aclrtStream other;
        aclrtEvent event;
        aclrtCreateStream(&other);
        aclrtCreateEvent(&event);
        relay<<<1, nullptr, stream>>>(in, out);  // also
        aclrtRecordEvent(event, stream);
        if (!faulty) aclrtStreamWaitEvent(other, event);
        relay<<<1, nullptr, other>>>(out, allocate());  // also
        """,
        "^kernel relay on stream 2 reads.*aclrtStreamWaitEvent",
        on_host=True,
    ),
    "download_before_the_end": Pair(
        "stream-race",
        """
        float result[64];
        relay<<<1, nullptr, stream>>>(in, out);  // also
        if (!faulty) aclrtSynchronizeStream(stream);
        aclrtMemcpy(result, 256, out, 256, ACL_MEMCPY_DEVICE_TO_HOST);  // also
        """,
        "aclrtSynchronizeStream",
        on_host=True,
    ),
}

# The compiler's automatic synchronisation would order these.
MANUAL_PAIRS = {
    "within_the_vector_pipe": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 256);  // also
        if (!faulty) PipeBarrier<PIPE_V>();
        Exp(a, a, 256);  // here
        """,
        "PipeBarrier<PIPE_V>",
    ),
    "scalar_before_the_vector_pipe": Pair(
        "pipe-race",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 256);  // also
        if (!faulty) order<HardEvent::V_S>();
        y.SetValue(0, a.GetValue(0));  // here
        """,
        "V_S",
    ),
}
