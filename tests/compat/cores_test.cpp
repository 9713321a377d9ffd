// What cores know of each other, and how they wait.
#include "support/kernel.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

TEST(Cores, EveryBlockRunsOnceEvenPastTheChipsCount) {
  const DeviceArray<int32_t> runs(Numbers(1000));
  run([&] { runs.tensor()(GetBlockIdx()) += static_cast<int32_t>(block_num); }, 1000);
  EXPECT_THAT(runs.values(), Each(1000));
}

TEST(Cores, StartWithFreshRegisters) {
  const DeviceArray<float> out(Numbers(64, 1));
  run(
      [&] {
        const auto x = tile<float>();
        Duplicate<float, false>(x, 2, MASK_PLACEHOLDER, 1, 1, 8);
        DataCopy(out.tensor()[8 * GetBlockIdx()], x, 8);
        SetAtomicAdd<float>();
        SetVectorMask<float>(1);
      },
      8);
  EXPECT_THAT(out.values(), Each(2));
}

// In each round every core passes its tile to its neighbour, overwriting the one that it has read.
void expect_rotation(const std::function<void()>& barrier) {
  constexpr int64_t kCores = 48;
  constexpr int64_t kRounds = 20;
  constexpr uint32_t kTile = 256;
  const DeviceArray<int32_t> data(sequence(kCores * kTile));
  run(
      [&] {
        const auto local = tile<int32_t>();
        for (int round = 0; round < kRounds; ++round) {
          DataCopy(local, data.tensor()[(GetBlockIdx() + 1) % kCores * kTile], kTile);
          barrier();
          DataCopy(data.tensor()[GetBlockIdx() * kTile], local, kTile);
          barrier();
        }
      },
      kCores);
  for (int64_t i = 0; i < kCores * kTile; ++i)
    ASSERT_EQ(data.data()[i], (i + kRounds * kTile) % (kCores * kTile));
}

TEST(Cores, SyncAllIsABarrier) {
  expect_rotation([] { SyncAll(); });
  const DeviceArray<int32_t> workspace(Numbers(size_t{48} * 8));
  expect_rotation([&] { SyncAll(workspace.tensor(), raw_tile<int32_t>(4096)); });
}

TEST(Cores, CrossCoreFlagsOfModeZeroAreABarrier) {
  expect_rotation([] {
    CrossCoreSetFlag<0, PIPE_MTE3>(3);
    CrossCoreWaitFlag(3);
  });
}

TEST(Cores, AMixedBlockHasACubeAndTwoVectors) {
  const DeviceArray<int32_t> values(Numbers(9));
  run(
      [&] {
        const int64_t block = GetBlockIdx() / GetTaskRation();
        if ASCEND_IS_AIV {
          values.tensor().SetValue(3 * block + GetSubBlockIdx(), GetBlockIdx());
          CrossCoreSetFlag<2, PIPE_MTE3>(1);
          return;
        }
        CrossCoreWaitFlag(1);
        values.tensor().SetValue(3 * block + 2,
                                 10 * (values.data()[3 * block] + values.data()[3 * block + 1]));
      },
      3, OW_BLOCK_CUBE_AND_TWO_VECTORS);
  EXPECT_THAT(values.values(), ElementsAre(0, 1, 10, 2, 3, 50, 4, 5, 90));
}

// Each core waits for the one behind it, which starts later.
void expect_countdown(const std::function<void(const GlobalTensor<int32_t>&)>& await_next) {
  const DeviceArray<int32_t> slots(Numbers(size_t{8} * 16));
  run(
      [&] {
        const auto own = slots.tensor()[16 * GetBlockIdx()];
        if (GetBlockIdx() < 7) await_next(own[16]);
        own.SetValue(0, GetBlockIdx() < 7 ? own.GetValue(16) + 1 : 1);
        IBSet(own, {}, static_cast<int32_t>(GetBlockIdx()), 0);
      },
      8);
  EXPECT_EQ(slots.data()[0], 8);
}

TEST(Cores, WaitForEachOtherThroughMailboxes) {
  expect_countdown(
      [](const auto& slot) { IBWait(slot, {}, static_cast<int32_t>(GetBlockIdx() + 1), 0); });
}

TEST(Cores, OneGroupWaitsForAnother) {
  const DeviceArray<int32_t> values(Numbers(5));
  const DeviceArray<uint8_t> workspace(Numbers(1536, 255));
  run(
      [&] {
        GroupBarrier<PipeMode::MTE3_MODE> barrier(workspace.data(), 2, 3);
        const auto index = static_cast<uint32_t>(GetBlockIdx());
        if (index < 3) barrier.Wait(index);
        values.tensor().SetValue(index, index < 3 ? values.data()[3] + values.data()[4] : index);
        if (index >= 3) barrier.Arrive(index - 3);
      },
      5);
  EXPECT_THAT(values.values(), ElementsAre(7, 7, 7, 3, 4));
}

TEST(Cores, MayPollInEachWay) {
  expect_countdown([](const auto& slot) {
    while (slot.GetValue(0) == 0) {
    }
  });
  expect_countdown([](const auto& slot) {
    const auto local = raw_tile<int32_t>();
    do {
      DataCopy(local, slot, 8);
    } while (local.GetValue(0) == 0);
  });
  expect_countdown([](const auto& slot) {
    const volatile int32_t* flag = slot.GetPhyAddr();
    while (*flag == 0) DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(slot);
  });
}

TEST(Cores, EventIdsAreHandedOutAndAliasAtEight) {
  run([] {
    TPipe pipe;
    EXPECT_EQ(pipe.AllocEventID<HardEvent::V_S>(), 0);
    EXPECT_EQ(pipe.FetchEventID(HardEvent::V_S), 1);
    EXPECT_EQ(pipe.FetchEventID(HardEvent::S_V), 0);
    pipe.ReleaseEventID<HardEvent::V_S>(0);
    EXPECT_EQ(pipe.FetchEventID<HardEvent::V_S>(), 0);
    SetFlag<HardEvent::MTE2_V>(8);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  });
}

TEST(Cores, TheUsersWorkspaceFollowsTheSystems) {
  const DeviceArray<uint8_t> workspace({0});
  run([&] {
    SetSysWorkspace(workspace.data());
    EXPECT_EQ(GetUserWorkspace(workspace.data()) - GetSysWorkSpacePtr(), 16 << 20);
  });
}

std::string output_of(const std::function<void()>& body, uint32_t blocks = 1) {
  ::testing::internal::CaptureStdout();
  run(body, blocks);
  return ::testing::internal::GetCapturedStdout();
}

TEST(Printing, ComesCoreByCore) {
  EXPECT_EQ(output_of(
                [] {
                  AscendC::printf("%d<", GetBlockIdx());
                  SyncAll();
                  PRINTF("%d> ", block_idx);
                },
                3),
            "0<0> 1<1> 2<2> ");
}

TEST(Printing, KnowsItsArgumentsTypes) {
  EXPECT_EQ(output_of([] {
              AscendC::printf("%.2f %5.1f|%-3d|%lu %x %s %c %d%% %*d", half(1.5), bfloat16_t(2),
                              int8_t{-4}, UINT64_MAX, -1, "text", 'c', true, 3, 7);
              AscendC::printf(" %s %f %d %d", 5, 2, int64_t{1} << 40);
            }),
            "1.50   2.0|-4 |18446744073709551615 ffffffff text c 1%   7 (not a string) 2.000000 "
            "1099511627776 (missing)");
}

TEST(Printing, NarrowsIntegersAsCDoes) {
  EXPECT_EQ(output_of([] { AscendC::printf("%d %hhx %hd", UINT32_MAX, -1, 65535); }), "-1 ff -1");
}

TEST(Printing, DumpsTensors) {
  EXPECT_EQ(
      output_of([] {
        const auto x = tile<int32_t>(sequence(16));
        const uint32_t shape[] = {2, 2};
        DumpTensor(x, 5, 4, ShapeInfo(2, shape));
        DumpAccChkPoint(tile<half>({0, 0.5, -1}), 6, 1, 2);
      }),
      "DumpTensor: desc=5, core=0, addr=0, data_type=int32, position=UB\n[[0, 1],\n [2, 3]]\n"
      "DumpTensor: desc=6, core=0, addr=802, data_type=half, position=UB\n[0.500000, -1.000000]\n");
}

}  // namespace
}  // namespace opwright::testing
