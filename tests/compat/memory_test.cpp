// Copies, queues and buffers.
#include "support/kernel.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

TEST(DataCopy, ACountRoundsDownToBlocks) {
  const DeviceArray<float> source(sequence(32, 1));
  const DeviceArray<float> target(Numbers(16, -1));
  run([&] {
    const auto local = tile<float>({}, -2);
    DataCopy(local, source.tensor()[3], 15);
    EXPECT_THAT(read(local, 2, 7), ElementsAre(11, -2));
    DataCopy(target.tensor(), local, 7);
    DataCopy(target.tensor()[1], local, 9);
  });
  EXPECT_THAT(target.values(),
              ElementsAre(-1, 4, 5, 6, 7, 8, 9, 10, 11, -1, -1, -1, -1, -1, -1, -1));
}

TEST(DataCopy, StridesAreGapsInBlocks) {
  const DeviceArray<int64_t> source(sequence(64));
  run([&] {
    const auto local = tile<int64_t>({}, -1);
    DataCopy(local, source.tensor(), {2, 1, 2, 1});
    EXPECT_THAT(read(local, 13), ElementsAre(0, 1, 2, 3, -1, -1, -1, -1, 12, 13, 14, 15, -1));
    DataCopy(local[16], local, {2, 1, 1, 0});
    EXPECT_THAT(read(local, 8, 16), ElementsAre(0, 1, 2, 3, 12, 13, 14, 15));
  });
}

TEST(DataCopyPad, PadsEachBurstUpToBlocks) {
  const DeviceArray<float> source(sequence(32, 1));
  run([&] {
    const auto local = tile<float>({}, -1);
    DataCopyPad(local, source.tensor(), {2, 12, 8, 1, 0}, {true, 1, 2, 9});
    EXPECT_THAT(read(local, 9), ElementsAre(9, 1, 2, 3, 9, 9, 9, 9, -1));
    EXPECT_THAT(read(local, 9, 16), ElementsAre(9, 6, 7, 8, 9, 9, 9, 9, -1));
    DataCopyPad(local, source.tensor(), DataCopyParams{2, 36, 0, 0},
                DataCopyPadParams{true, 0, 1, 0x3F800000});
    EXPECT_THAT(read(local, 2, 8), ElementsAre(9, 1));
    EXPECT_EQ(local.GetValue(16), 10);
  });
}

TEST(DataCopyPad, WritesExactlyItsLengthToGlobalMemory) {
  const DeviceArray<int16_t> target(Numbers(10, -1));
  run([&] { DataCopyPad(target.tensor()[1], tile<int16_t>(sequence(64)), {2, 6, 1, 2, 0}); });
  EXPECT_THAT(target.values(), ElementsAre(-1, 0, 1, 2, -1, 32, 33, 34, -1, -1));
}

TEST(DataCopy, ATileKeepsItsValuesWhenItsSourceChanges) {
  const DeviceArray<float> data(sequence(1024));
  run([&] {
    const auto before = tile<float>({}, 0, 1024);
    DataCopy(before, data.tensor(), 1024);
    DataCopy(data.tensor(), tile<float>({}, 5, 1024), 1024);
    EXPECT_EQ(read(before, 1024), sequence(1024));

    DataCopy(before, data.tensor(), 1024);
    data.tensor().GetPhyAddr()[7] = 0;
    EXPECT_EQ(before.GetPhyAddr()[7], 5);
  });
}

TEST(DataCopy, ATileKeepsItsValuesAgainstARawStoreAndAnotherCore) {
  const DeviceArray<float> data(Numbers(256, 1));
  const DeviceArray<float> signals(Numbers(512));
  run(
      [&] {
        const auto local = tile<float>();
        if (GetBlockIdx() == 1) {
          while (signals.tensor().GetValue(0) == 0) {
          }
          Fill(data.tensor(), 256, 7);
          return signals.tensor().SetValue(256, 1);
        }
        DataCopy(local, data.tensor(), 256);
        SetFlag<HardEvent::V_S>(0);
        WaitFlag<HardEvent::V_S>(0);
        data.data()[0] = 2;
        EXPECT_EQ(local.GetValue(0), 1);

        DataCopy(local, data.tensor(), 256);
        DataCopy(signals.tensor(), tile<float>({}, 1), 256);
        while (signals.tensor().GetValue(256) == 0) {
        }
        EXPECT_EQ(local.GetValue(0), 2);
      },
      2);
}

template <typename T>
void expect_atomic_sums() {
  const DeviceArray<T> total(Numbers(4096, 1));
  run(
      [&] {
        const auto ones = tile<T>({}, 1, 4096);
        SetAtomicAdd<T>();
        for (int i = 0; i < 2; ++i) DataCopy(total.tensor(), ones, 4096);
        SetAtomicNone();
      },
      48);
  EXPECT_THAT(total.values(), Each(97));
}

TEST(Atomics, AddFromEveryCore) {
  expect_atomic_sums<float>();
  expect_atomic_sums<half>();
  expect_atomic_sums<bfloat16_t>();
  expect_atomic_sums<int8_t>();
  expect_atomic_sums<int32_t>();
}

TEST(Atomics, MaxAndMinLastUntilNone) {
  const DeviceArray<int32_t> values({5, 5, 5, 5, 5, 5});
  run([&] {
    const auto local = tile<int32_t>({3, 8});
    SetAtomicMax<int32_t>();
    DataCopyPad(values.tensor(), local, {1, 8, 0, 0});
    SetAtomicMin<int32_t>();
    DataCopyPad(values.tensor()[2], local, {1, 8, 0, 0});
    SetAtomicNone();
    DataCopyPad(values.tensor()[4], local, {1, 8, 0, 0});
  });
  EXPECT_THAT(values.values(), ElementsAre(5, 8, 3, 5, 3, 8));
}

TEST(GlobalTensor, FillsAndTakesScalars) {
  const DeviceArray<half> values(Numbers(8, 1));
  run([&] {
    InitOutput(values.tensor()[1], 5, 2.5);
    values.tensor().SetValue(7, values.tensor().GetValue(1) + half(1));
    values.tensor()(0) += 3;
  });
  EXPECT_THAT(values.values(), ElementsAre(4, 2.5, 2.5, 2.5, 2.5, 2.5, 1, 3.5));
}

TEST(Queue, IsFirstInFirstOutOverItsOwnBuffers) {
  run([] {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> queue;
    pipe.InitBuffer(queue, 2, 40);
    for (int round = 0; round < 3; ++round) {
      for (int value : {1, 2}) {
        const auto tensor = queue.AllocTensor<int32_t>();
        EXPECT_EQ(tensor.GetSize(), 16);
        Duplicate(tensor, value, 16);
        queue.EnQue(tensor);
      }
      EXPECT_FALSE(queue.HasIdleBuffer() || queue.VacantInQue());
      for (int value : {1, 2}) {
        const auto tensor = queue.DeQue<int32_t>();
        EXPECT_THAT(read(tensor, 16), Each(value));
        queue.FreeTensor(tensor);
      }
      EXPECT_FALSE(queue.HasTensorInQue());
    }
  });
}

TEST(Queue, ToleratesWhatTheChipTolerates) {
  run([] {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> owner;
    TQue<TPosition::VECOUT, 1> other;
    pipe.InitBuffer(owner, 1, 32);
    for (int round = 0; round < 100; ++round) {
      other.EnQue(owner.AllocTensor<float>());
      other.FreeTensor(other.DeQue<float>());
      const auto never_taken_out = owner.AllocTensor<float>();
      owner.EnQue(never_taken_out);
      owner.FreeTensor(never_taken_out);
    }
    EXPECT_TRUE(owner.HasIdleBuffer());
  });
}

TEST(Buffers, AllOfUbCanBeUsedAndReset) {
  run([] {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 192 * 1024);
    buffer.GetWithOffset<float>(8, 192 * 1024 - 32).SetValue(7, 3);
    pipe.Reset();
    pipe.InitBuffer(buffer, 192 * 1024);
    EXPECT_EQ(buffer.Get<float>().GetValue(48 * 1024 - 1), 3);
    EXPECT_EQ(GetTPipePtr(), &pipe);
  });
}

TEST(Buffers, PoolsShareMemory) {
  run([] {
    TPipe pipe;
    TBufPool<TPosition::VECCALC> first;
    TBufPool<TPosition::VECCALC> second;
    pipe.InitBufPool(first, 64);
    pipe.InitBufPool(second, 64, first);
    TBuf<> a;
    TBuf<> b;
    first.InitBuffer(a, 64);
    second.InitBuffer(b, 64);
    a.Get<int32_t>().SetValue(15, 4);
    EXPECT_EQ(b.Get<int32_t>().GetValue(15), 4);
  });
}

TEST(Buffers, TensorsByAddressAndRawPointersMeet) {
  const DeviceArray<int32_t> source(sequence(16));
  run([&] {
    auto* raw = reinterpret_cast<int32_t*>(get_imm(64));
    copy_gm_to_ubuf(raw, source.data(), 0, 1, 2, 0, 0);
    LocalMemAllocator<> allocator;
    allocator.Alloc<uint8_t, 33>();
    EXPECT_EQ(read(allocator.Alloc<int32_t>(16), 16), sequence(16));
  });
}

TEST(ListTensorDesc, ReadsShapesAndPointers) {
  const DeviceArray<float> second({7});
  const DeviceArray<uint64_t> list({48, 1, 5, 2, 3, 4, 0, 0});
  list.data()[7] = reinterpret_cast<uintptr_t>(second.data());
  run([&] {
    const ListTensorDesc tensors(list.data());
    uint64_t shape[2];
    TensorDesc<float> tensor;
    tensor.SetShapeAddr(shape);
    tensors.GetDesc(tensor, 1);
    EXPECT_EQ(tensors.GetSize(), 2);
    EXPECT_THAT(shape, ElementsAre(3, 4));
    EXPECT_EQ(tensor.GetDataObj().GetValue(0), 7);
  });
}

}  // namespace
}  // namespace opwright::testing
