"""Bounds, capacity, alignment, arguments, uninitialised data and integers."""

from pairs import Pair

# Leaves a 16 by 16 product in `sums`, ready for Fixpipe.
PRODUCT = """
        auto l1 = local<half, TPosition::A1>(pipe);
        auto left = local<half, TPosition::A2>(pipe), right = local<half, TPosition::B2>(pipe);
        auto sums = local<float, TPosition::CO1>(pipe);
        DataCopy(l1, global<half>(in), 256);
        order<HardEvent::MTE2_MTE1>();
        LoadData(left, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        LoadData(right, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        order<HardEvent::MTE1_M>();
        Mmad(sums, left, right, MmadParams(16, 16, 16, 0, false, true));
        order<HardEvent::M_FIX>();"""

MEMORY_PAIRS = {
    "into_the_next_buffer": Pair(
        "out-of-bounds",
        """
        auto a = local(pipe, 64), b = local(pipe, 64);
        Duplicate(a, 1.0f, faulty ? 72 : 64);  // here
        """,
        "Duplicate writes 32 bytes past the end of its tensor of 256 bytes",
    ),
    "by_a_stride": Pair(
        "out-of-bounds",
        """
        auto a = local(pipe, 128), b = local(pipe);
        Duplicate(a, 1.0f, 128);
        Adds(b, a, 1.0f, 64, 2, {1, 1, 8, uint8_t(faulty ? 9 : 8)});  // here
        """,
        "Adds reads 32 bytes past the end",
    ),
    "scalar_past_a_tensor": Pair(
        "out-of-bounds",
        """
        auto a = local(pipe, 8), b = local(pipe);
        a.SetValue(faulty ? 8 : 7, 1.0f);  // here
        """,
    ),
    "last_core_past_the_allocation": Pair(
        "out-of-bounds",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 256);
        order<HardEvent::V_MTE3>();
        DataCopy(y[kBytes / 4 - 4 * 256 + block * 256 + 8 * faulty], a, 256);  // here
        """,
        "writes 32 bytes past the end of an allocation of 65536 bytes",
        blocks=4,
    ),
    "past_a_declared_size": Pair(
        "out-of-bounds",
        """
        x.SetGlobalBuffer((__gm__ float*)in + kBytes / 4 - (faulty ? 512 : 256), 64);
        DataCopy(local(pipe), x, 256);  // here
        if (!faulty) x.GetValue(100);
        """,
        "reads 768 bytes past the end of its tensor of 256 bytes",
    ),
    "padding_that_is_not_added_atomically": Pair(
        "out-of-bounds",
        """
        auto a = local(pipe);
        Duplicate(a, 0.0f, 8);
        order<HardEvent::V_MTE3>();
        y.SetGlobalBuffer((__gm__ float*)out, 5);
        if (!faulty) SetAtomicAdd<float>();
        DataCopy(y, a, 8);  // here
        SetAtomicNone();
        """,
    ),
    "before_the_allocation": Pair(
        "out-of-bounds",
        "DataCopy(local(pipe), global(in - 64 * faulty), 256);  // here",
        "reads 64 bytes before the start",
    ),
    "far_outside": Pair(
        "out-of-bounds", "DataCopy(local(pipe), x[faulty ? 1 << 24 : 0], 256);  // here"
    ),
    "loading_too_many_fractals": Pair(
        "out-of-bounds",
        """
        auto l1 = local<half, TPosition::A1>(pipe, 512);
        auto left = local<half, TPosition::A2>(pipe);
        DataCopy(l1, global<half>(in), 512);
        order<HardEvent::MTE2_MTE1>();
        LoadData(left, l1, LoadData2DParams(0, faulty ? 2 : 1, 1, 0, 0, false, 0));  // here
        """,
        "writes 512 bytes past the end.*L0A",
        cores="AIC_ONLY",
    ),
    "fixpipe_past_the_allocation": Pair(
        "out-of-bounds",
        PRODUCT
        + """
        const FixpipeParamsV220 shape(16, 16, 16, faulty ? 17 : 16, false);
        Fixpipe(y[kBytes / 4 - 256], sums, shape);  // here
        """,
        "writes 60 bytes past the end",
        cores="AIC_ONLY",
    ),
    "host_copy_past_the_allocation": Pair(
        "out-of-bounds",
        """
        std::vector<char> zeros(kBytes + 4);
        const size_t bytes = kBytes + 4 * faulty;
        aclrtMemcpy(out, bytes, zeros.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);  // here
        """,
        on_host=True,
    ),
    "too_much_ub": Pair(
        "capacity",
        """
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, 2, 96 * 1024 + 32 * faulty);  // here
        """,
        "UB overflows",
    ),
    "too_much_l0c": Pair(
        "capacity",
        """
        TQue<TPosition::CO1, 1> queue;
        pipe.InitBuffer(queue, 1, 128 * 1024 + 1024 * faulty);  // here
        """,
        "L0C overflows",
        cores="AIC_ONLY",
    ),
    "misaligned_operand": Pair(
        "misaligned", "Duplicate(local(pipe)[faulty ? 3 : 8], 1.0f, 8);  // here", "32"
    ),
    "misaligned_fractal": Pair(
        "misaligned",
        """
        auto l1 = local<half, TPosition::A1>(pipe);
        auto left = local<half, TPosition::A2>(pipe, 512)[faulty ? 16 : 256];
        DataCopy(l1, global<half>(in), 256);
        order<HardEvent::MTE2_MTE1>();
        LoadData(left, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));  // here
        """,
        "512",
        cores="AIC_ONLY",
    ),
    "dropped_tail": Pair(
        "misaligned",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 256);
        order<HardEvent::V_MTE3>();
        if (faulty) DataCopy(y, a, 13);  // here
        else DataCopyPad(y, a, DataCopyExtParams{1, 13 * 4, 0, 0, 0});
        """,
        "drops the last 20.*DataCopyPad",
    ),
    "mask_past_a_repeat": Pair(
        "invalid-argument",
        "Duplicate(local(pipe), 1.0f, faulty ? 128 : 64, 1, 1, 8);  // here",
        "the mask is 128",
    ),
    "too_many_repeats": Pair(
        "invalid-argument",
        """
        auto a = local(pipe, 256 * 64), b = local(pipe);
        Duplicate(a, 1.0f, 256 * 64);
        WholeReduceSum(b, a, 64, faulty ? 256 : 255, 1, 1, 8);  // here
        """,
        "255",
    ),
    "too_many_bursts": Pair(
        "invalid-argument",
        """
        const DataCopyExtParams bursts(faulty ? 4096 : 4095, 4, 0, 0, 0);
        DataCopyPad(local(pipe, 4096 * 8), x, bursts, {true, 0, 0, 0});  // here
        """,
        "4095",
    ),
    "event_id_past_seven": Pair(
        "invalid-argument",
        """
        SetFlag<HardEvent::V_MTE3>(faulty ? 8 : 7);  // here
        WaitFlag<HardEvent::V_MTE3>(faulty ? 8 : 7);
        """,
        "from 0 to 7",
    ),
    "product_too_deep": Pair(
        "invalid-argument",
        PRODUCT
        + """
        order<HardEvent::FIX_M>();
        PipeBarrier<PIPE_M>();
        Mmad(sums, left, right, MmadParams(16, 16, faulty ? 4096 : 16, 0, false, true));  // here
        """,
        "4095",
        cores="AIC_ONLY",
    ),
    "garbage_reaches_an_output": Pair(
        "uninitialized",
        """
        auto a = local(pipe), b = local(pipe);
        Duplicate(a, 1.0f, faulty ? 60 : 64);
        Exp(b, a, 128);  // also
        Muls(a, b, 2.0f, 128);
        order<HardEvent::V_MTE3>();
        DataCopy(y, a, 64);  // here
        """,
        "at byte 240",
    ),
    "padding_in_a_sum": Pair(
        "uninitialized",
        """
        auto a = local(pipe), b = local(pipe), work = local(pipe);
        DataCopyPad(a, x, DataCopyExtParams{1, 13 * 4, 0, 0, 0}, {false, 0, 0, 0});  // also
        order<HardEvent::MTE2_V>();
        Mul(a, a, a, 16);
        ReduceSum(b, a, work, faulty ? 16 : 13);
        order<HardEvent::V_MTE3>();
        DataCopyPad(y, b, DataCopyExtParams{1, 4, 0, 0, 0});  // here
        """,
    ),
    "garbage_that_is_not_selected": Pair(
        "uninitialized",
        """
        auto a = local(pipe), b = local(pipe), c = local(pipe);
        auto bits = local<uint16_t>(pipe);
        Duplicate(a, 1.0f, 64);
        Duplicate(bits, uint16_t(faulty ? 0xFFFE : 0xFFFF), 16);
        Select(c, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);  // also
        order<HardEvent::V_MTE3>();
        DataCopy(y, c, 64);  // here
        """,
    ),
    "garbage_steers_a_branch": Pair(
        "uninitialized",
        """
        auto a = local(pipe);
        Duplicate(a, 1.0f, 8);
        if (a.GetValue(faulty ? 8 : 7) > 2) return;  // here
        """,
        "branch",
    ),
    "garbage_is_counted": Pair(
        "uninitialized",
        """
        auto a = local(pipe), b = local(pipe);
        if (!faulty) Duplicate(a, 1.0f, 64);
        float count = 0;
        for (int i = 0; i < 64; ++i) count += a.GetValue(i) > 0 ? 1 : 0;  // here
        b.SetValue(0, 0.0f);
        y.SetValue(0, count);
        """,
    ),
    "unrolled_scalar_loop": Pair(
        "uninitialized",
        """
        auto a = local(pipe), b = local(pipe);
        Duplicate(a, 1.0f, 21);
        for (int i = 0; i < 21; i += 2) {
          const float first = a.GetValue(i), second = a.GetValue(i + 1);  // also
          b.SetValue(i, 2 * first);
          b.SetValue(i + 1, 2 * second);
        }
        DataCopyPad(y, b, DataCopyExtParams{1, faulty ? 88u : 84u, 0, 0, 0});  // here
        """,
        "at byte 84",
    ),
    "garbage_times_a_mask": Pair(
        "uninitialized",
        """
        auto a = local<int32_t>(pipe), mask = local<int32_t>(pipe);
        Duplicate(a, 5, 13);
        Duplicate(mask, 0, 16);
        Duplicate(mask, 1, faulty ? 14 : 13);
        Mul(a, a, mask, 16);  // also
        order<HardEvent::V_MTE3>();
        DataCopy(global<int32_t>(out), a, 16);  // here
        """,
    ),
    "garbage_as_addresses": Pair(
        "uninitialized",
        """
        auto a = local(pipe), b = local(pipe);
        auto offsets = local<uint32_t>(pipe), bytes = local<uint32_t>(pipe);
        Duplicate(a, 1.0f, 256);
        Duplicate(offsets, 0u, faulty ? 8 : 16);
        ShiftLeft(bytes, offsets, 2u, 16);  // also
        Gather(b, a, bytes, 0, 16);  // here
        """,
        "for addresses",
    ),
    "accumulating_onto_nothing": Pair(
        "uninitialized",
        PRODUCT.replace("false, true));", "false, !faulty));  // also")
        + """
        Fixpipe(y, sums, FixpipeParamsV220(16, 16, 16, 16, false));  // here
        """,
        cores="AIC_ONLY",
    ),
    "input_that_was_never_uploaded": Pair(
        "uninitialized",
        """
        uint8_t* fresh = allocate();
        if (!faulty) aclrtMemset(fresh, kBytes, 0, kBytes);
        relay<<<1, nullptr, stream>>>(fresh, out);
        """,
        on_host=True,
    ),
    "offset_that_wraps": Pair(
        "integer-overflow",
        """
        const uint32_t row = block + 65536, width = faulty ? 65536 : 0;
        const uint32_t offset = row * width;  // here
        DataCopy(local(pipe), x[offset], 256);  // also
        """,
        r"65536 \* 65536 is 4294967296, but wraps to 0",
    ),
    "base_that_wraps_long_before": Pair(
        "integer-overflow",
        """
        auto a = local(pipe);
        const uint32_t row = block + 65536;
        const uint32_t packed = row << 16, square = row * row;
        a.SetValue(0, packed + square);
        const uint32_t base = row * (faulty ? 65536 : 0);  // here
        for (int tile = 1; tile < 40; ++tile) DataCopy(a, x[tile * 64], 64);
        DataCopy(a, x[base + 64], 64);  // also
        """,
    ),
    "stride_that_is_cut_early": Pair(
        "integer-overflow",
        """
        auto a = local(pipe, 4096);
        const uint8_t stride = (block + (faulty ? 2048 : 1024)) / 8;  // here
        Duplicate(a, 1.0f, 4096);
        Adds(a, a, 1.0f, 64, 2, {1, 1, stride, stride});  // also
        """,
    ),
    "signed_offset_that_wraps": Pair(
        "integer-overflow",
        """
        const int32_t row = block + 65536, width = faulty ? 65536 : 0;
        DataCopy(local(pipe), x[row * width + 8], 256);  // here
        """,
    ),
    "repeats_cut_to_eight_bits": Pair(
        "integer-overflow",
        """
        const uint32_t repeats = block + (faulty ? 300 : 255);
        Duplicate(local(pipe, 300 * 64), 1.0f, 64, repeats, 1, 8);  // here
        """,
        "300 is cut down to 44.*repeat",
    ),
    "length_cut_to_sixteen_bits": Pair(
        "integer-overflow",
        """
        const uint32_t bytes = block + (faulty ? 65600 : 65000);
        const DataCopyParams shape(1, static_cast<uint16_t>(bytes), 0, 0);  // here
        DataCopyPad(local(pipe, 20000), x, shape, DataCopyPadParams());  // also
        """,
        "65600 is cut down to 64",
    ),
    "cube_stride_cut_to_sixteen_bits": Pair(
        "integer-overflow",
        """
        const uint32_t width = block + (faulty ? 65536 + 32 : 32);
        Nd2NzParams shape(1, 16, 16, 0, 16, 16, 1, 0);
        shape.srcDValue = width;  // here
        DataCopy(local<half, TPosition::A1>(pipe), global<half>(in), shape);  // also
        """,
        cores="AIC_ONLY",
    ),
    "hash_that_wraps_on_purpose": Pair(
        "integer-overflow",
        """
        auto a = local<uint32_t>(pipe);
        uint32_t state = block + 12345;
        for (uint32_t i = 0; i < 64; ++i) a.SetValue(i, state = state * 1664525u + 1013904223u);
        order<HardEvent::S_MTE3>();
        const uint32_t row = block + 65536;
        DataCopy(global<uint32_t>(out)[faulty ? row * row : state % 8 * 8], a, 64);  // here
        """,
    ),
}
