// A faulty kernel stops with its name, its core and the cause, and the next one runs as usual.
#undef NDEBUG
#include "support/kernel.h"
// After the kernel's header, whose assert must survive it.
#include <cassert>
#include <cfenv>

namespace opwright::testing {
namespace {

using namespace AscendC;

constexpr uint32_t kUbBytes = 192 * 1024;

class Faults : public ::testing::Test {
 protected:
  void TearDown() override {
    const DeviceArray<int32_t> ran(Numbers(48));
    run(
        [&] {
          SyncAll();
          ran.tensor().SetValue(GetBlockIdx(), 1);
        },
        48);
    EXPECT_THAT(ran.values(), Each(1));
  }
};

TEST_F(Faults, KernelAndHostKeepTheirFloatingPointStatesApart) {
  const DeviceArray<float> values(Numbers{1, 0x1p-30, 0});
  std::feclearexcept(FE_DIVBYZERO);
  std::fesetround(FE_UPWARD);
  run([&] {
    auto tensor = values.tensor();
    tensor.SetValue(0, tensor.GetValue(0) + tensor.GetValue(1));
    tensor.SetValue(2, tensor.GetValue(1) / tensor.GetValue(2));
  });
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounding, FE_UPWARD);
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO), 0);
  EXPECT_THAT(values.values(), ::testing::ElementsAre(1, 0x1p-30, INFINITY));
}

TEST_F(Faults, BuffersOverflowUb) {
  const std::string failure = failure_of(
      [] {
        TPipe pipe;
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, 2, GetBlockIdx() == 5 ? kUbBytes / 2 + 1 : 32);
      },
      8);
  EXPECT_THAT(failure, AllOf(HasSubstr("kernel probe, vector core 5"),
                             HasSubstr("InitBuffer: UB overflows")));
}

TEST_F(Faults, ScratchBehindAFullUbFailsOnlyWhenItIsUsed) {
  const auto kernel = [](uint32_t queue_bytes, bool uses_scratch) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    TBuf<> scratch;
    pipe.InitBuffer(queue, 1, queue_bytes);
    pipe.InitBuffer(scratch, 8192);
    if (uses_scratch) Duplicate(scratch.Get<float>(), 0, 8);
  };
  run([&] { kernel(kUbBytes - 64, false); });
  EXPECT_THAT(failure_of([&] { kernel(kUbBytes - 64, true); }), HasSubstr("overflows UB"));
  EXPECT_THAT(failure_of([&] { kernel(kUbBytes - 4096, false); }),
              HasSubstr("InitBuffer: UB overflows"));
}

TEST_F(Faults, EveryKindOfAccessStaysInsideUb) {
  const DeviceArray<float> global(Numbers(64));
  const auto last = [] { return raw_tile<float>(kUbBytes - 32); };
  const auto zeros = [] {
    Duplicate(raw_tile<uint32_t>(1024), 0, 64);
    return raw_tile<uint32_t>(1024);
  };
  const uint16_t lengths[4] = {8, 8};
  uint64_t kept = 0;
  const std::function<void()> kernels[] = {
      [&] { Adds(last(), raw_tile<float>(), 1, 9); },
      [&] { Adds(raw_tile<float>(), raw_tile<float>(), 1, -1); },
      [&] {
        Add(raw_tile<float>(), raw_tile<float>(), raw_tile<float>(), 64, 255, {1, 1, 1, 8, 8, 255});
      },
      [&] { Cast(last(), raw_tile<half>(), RoundMode::CAST_NONE, 16); },
      [&] { CompareScalar(last(), raw_tile<float>(), 0, CMPMODE::EQ, 320); },
      [&] {
        Select(raw_tile<float>(), last(), raw_tile<float>(), 0, SELMODE::VSEL_TENSOR_SCALAR_MODE,
               320);
      },
      [&] { ReduceSum(raw_tile<float>(), last(), last(), 9); },
      [&] { WholeReduceSum(last(), raw_tile<float>(), 64, 9, 1, 1, 8); },
      [&] { Gather(raw_tile<float>(), last(), zeros(), 32, 1); },
      [&] {
        GatherMask(last(), raw_tile<float>(), 7, false, 0, {1, 1, 8, 0}, kept);
      },
      [&] { Brcb(last(), raw_tile<float>(), 1, {}); },
      [&] { Sort32(last(), raw_tile<float>(), zeros(), 1); },
      [&] {
        MrgSort<float>(last(), {raw_tile<float>(), raw_tile<float>(), {}, {}},
                       {lengths, false, 3, 1});
      },
      [&] { DataCopy(last(), global.tensor(), 16); },
      [&] {
        DataCopyPad(last(), global.tensor(), {1, 32, 0, 0, 0}, {true, 0, 1, 0});
      },
      [&] { DumpTensor(last(), 0, 9); },
      [&] { last().SetValue(8, 0); },
      [&] { raw_tile<float>()[-8].GetValue(0); },
      [&] { last().GetPhyAddr()[8] = 0; }};
  for (const auto& kernel : kernels)
    EXPECT_THAT(failure_of(kernel), HasSubstr("overflows UB")) << &kernel - kernels;
}

TEST_F(Faults, WhatTheChipRefuses) {
  const DeviceArray<float> global(Numbers(64));
  EXPECT_THAT(failure_of([] { Abs(raw_tile<float>()[1], raw_tile<float>(), 1); }),
              HasSubstr("not aligned to 32 bytes"));
  EXPECT_THAT(failure_of([&] {
                DataCopy(raw_tile<float>(), global.tensor(), {4096, 1, 0, 0});
              }),
              HasSubstr("at most 4095"));
  EXPECT_THAT(
      failure_of([] { WholeReduceSum(raw_tile<float>(), raw_tile<float>(), 8, 256, 1, 1, 1); }),
      HasSubstr("at most 255"));
  EXPECT_THAT(
      failure_of([] { Cast(raw_tile<int32_t>(), raw_tile<float>(), RoundMode::CAST_ODD, 8); }),
      HasSubstr("CAST_ODD"));
  EXPECT_THAT(failure_of([] {
                CompareScalar(raw_tile<uint8_t>(), raw_tile<int32_t>(), 0, CMPMODE::LT, 64);
              }),
              HasSubstr("only with CMPMODE::EQ"));
}

TEST_F(Faults, TensorsWithoutMemory) {
  EXPECT_THAT(failure_of([] { Abs(LocalTensor<float>(), raw_tile<float>(), 8); }),
              HasSubstr("has no buffer"));
  EXPECT_THAT(
      failure_of([] { Add(raw_tile<float>(), raw_tile<float>(), LocalTensor<float>(), 8); }),
      HasSubstr("has no buffer"));
  EXPECT_THAT(failure_of([] { DataCopy(raw_tile<float>(), GlobalTensor<float>(), 8); }),
              HasSubstr("SetGlobalBuffer"));
  EXPECT_THAT(failure_of([] { TQue<TPosition::VECIN, 1>().AllocTensor<float>(); }),
              HasSubstr("InitBuffer was not called"));
}

TEST_F(Faults, GlobalMemoryForgivesATileButNoMore) {
  const DeviceArray<float> global(Numbers(8));
  run([&] { DataCopy(global.tensor(), raw_tile<float>(), kUbBytes / 4); });
  EXPECT_THAT(failure_of([&] { DataCopy(global.tensor()[1 << 20], raw_tile<float>(), 8); }),
              HasSubstr("32 bytes at offset 4194304 of a device allocation of 32"));
}

TEST_F(Faults, AWriteToHostMemory) {
  float host[8] = {};
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer(host, 8);
  EXPECT_THAT(failure_of([&] { DataCopy(tensor, raw_tile<float>(), 256); }),
              HasSubstr("in no device allocation"));
}

TEST_F(Faults, QueuesThatWouldHang) {
  const auto with_queue = [](void (*use)(TQue<TPosition::VECIN, 1>&)) {
    return failure_of([use] {
      TPipe pipe;
      TQue<TPosition::VECIN, 1> queue;
      pipe.InitBuffer(queue, 1, 32);
      queue.AllocTensor<float>();
      use(queue);
    });
  };
  EXPECT_THAT(with_queue([](auto& queue) { queue.template AllocTensor<float>(); }),
              HasSubstr("FreeTensor is missing"));
  EXPECT_THAT(with_queue([](auto& queue) { queue.template DeQue<float>(); }),
              HasSubstr("EnQue is missing"));
}

TEST_F(Faults, AWaitWithoutASet) {
  EXPECT_THAT(failure_of([] {
                SetFlag<HardEvent::V_MTE3>(0);
                WaitFlag<HardEvent::V_MTE3>(1);
              }),
              HasSubstr("deadlock: it waits for flag V_MTE3 with id 1"));
}

TEST_F(Faults, ADeadlockSaysWhoWaits) {
  const std::string failure = failure_of(
      [] {
        if (GetBlockIdx() == 0) CrossCoreWaitFlag(2);
        if (GetBlockIdx() != 3) SyncAll();
      },
      8);
  EXPECT_THAT(
      failure,
      AllOf(HasSubstr("kernel probe: deadlock"), HasSubstr("cores 1-2, 4-7 waiting in SyncAll"),
            HasSubstr("core 0 waiting in CrossCoreWaitFlag"), HasSubstr("core 3 finished")));
}

TEST_F(Faults, SyncAllOverMoreBlocksThanCores) {
  EXPECT_THAT(failure_of([] { SyncAll(); }, 50), HasSubstr("cores 48-49 not started"));
}

TEST_F(Faults, PollingThatNobodyEnds) {
  const DeviceArray<int32_t> flag({0});
  EXPECT_THAT(failure_of(
                  [&] {
                    while (flag.tensor().GetValue(0) == 0) {
                    }
                  },
                  4),
              HasSubstr("cores 0-3 waiting in a loop that polls"));
}

TEST_F(Faults, PollingThatPostsTheSameFlagAgain) {
  const DeviceArray<int32_t> flags(Numbers(32));
  const auto barrier_of_three = [&] {
    do {
      raw_tile<int32_t>().SetValue(0, 1);
      DataCopy(flags.tensor()[8 * GetBlockIdx()], raw_tile<int32_t>(), 8);
      flags.tensor().SetValue(24 + GetBlockIdx(), 1);
    } while (flags.tensor().GetValue(16) == 0);
  };
  EXPECT_THAT(failure_of(barrier_of_three, 2), HasSubstr("deadlock"));
}

TEST_F(Faults, LongScalarLoopsAreNeitherPollsNorStalls) {
  constexpr int64_t kPastTheWatchdog = 65'000'000;  // cycles
  const DeviceArray<int32_t> table(Numbers(16, 1));
  run(
      [&] {
        const auto local = raw_tile<int32_t>();
        const int64_t end = GetSystemCycle() + kPastTheWatchdog;
        for (int32_t i = 0; GetSystemCycle() < end; ++i) {
          if (GetBlockIdx() == 0) local.SetValue(0, i * table.tensor().GetValue(i % 16));
          local.GetValue(i % 8);
        }
      },
      2);
}

TEST_F(Faults, ASpinOnARawPointerMeetsTheWatchdog) {
  const DeviceArray<int32_t> flag({0});
  EXPECT_THAT(failure_of(
                  [&] {
                    while (*static_cast<volatile int32_t*>(flag.data()) == 0) {
                    }
                  },
                  4),
              HasSubstr("watchdog"));
}

TEST_F(Faults, OneCoresFaultStopsTheOthers) {
  EXPECT_THAT(failure_of(
                  [] {
                    assert(GetBlockIdx() != 6, "block %d of %s", GetBlockIdx(), "eight");
                    SyncAll();
                  },
                  8),
              AllOf(HasSubstr("vector core 6"), HasSubstr("GetBlockIdx() != 6"),
                    HasSubstr("block 6 of eight")));
}

TEST_F(Faults, UppercaseAssertVanishesOutsideTheCpuMode) {
  EXPECT_EQ(failure_of([] { ASSERT(no_such_name); }), "");
}

int recurse(const volatile char* caller) {
  const volatile char frame[512] = {};
  return *caller != 0 ? 0 : recurse(frame) + frame[1];
}

TEST_F(Faults, ACrashEndsOnlyTheKernel) {
  static const char kConstant = 0;
  EXPECT_THAT(failure_of([] { *const_cast<volatile char*>(&kConstant) = 1; }),
              HasSubstr("invalid access"));
  EXPECT_THAT(failure_of([] { recurse(&kConstant); }), HasSubstr("the stack overflows"));
  EXPECT_THAT(failure_of([] { throw 1; }), HasSubstr("exception"));
}

TEST_F(Faults, ALaunchOfNoBlocks) {
  EXPECT_THAT(failure_of([] {}, 0), HasSubstr("blockDim is 0"));
}

}  // namespace
}  // namespace opwright::testing
