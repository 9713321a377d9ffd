// Streams and the arena on random tasks, against the verifier; and the verifier against bad plans.
#include "passes/planning.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/error.h"
#include "support/random.h"

namespace opwright::passes {
namespace {

struct Problem {
  std::vector<Task> tasks;
  std::vector<size_t> sizes;
};

Problem random_problem(testing::Random& random) {
  Problem problem;
  std::vector<uint32_t> writers;
  for (uint32_t index = 0, count = 1 + random.below(60); index < count; ++index) {
    Task& task = problem.tasks.emplace_back(Task{.cost = random.pick<uint64_t>({10, 1'000'000})});
    for (uint32_t reads = index == 0 ? 0 : random.below(4); reads > 0; --reads) {
      const uint32_t buffer =
          writers.size() - 1 -
          random.below(std::min<uint32_t>(writers.size(), random.pick({3, 100})));
      task.reads.push_back(buffer);
      task.after.push_back(writers[buffer]);
      if (random.one_in(2)) task.overwritable.push_back(buffer);
    }
    for (uint32_t writes = 1 + random.below(2); writes > 0; --writes) {
      task.writes.push_back(writers.size());
      writers.push_back(index);
      problem.sizes.push_back(random.pick<size_t>({0, 1, 256, 256, 1000, 4096}));
    }
  }
  return problem;
}

TEST(Planning, RandomTasksGetSoundPlansThatShareMemoryAndUseStreams) {
  testing::Random random;
  size_t planned = 0;
  size_t unshared = 0;
  uint32_t last_stream = 0;
  for (uint32_t turn = 0; turn < 600; ++turn) {
    const auto [tasks, sizes] = random_problem(random);
    const std::vector<Slot> slots = assign_streams(tasks, 1 + turn % kMaxStreams);
    const MemoryPlan memory = plan_memory(tasks, slots, sizes);
    ASSERT_NO_THROW(verify_plan(tasks, slots, sizes, memory)) << turn;
    planned += memory.bytes;
    unshared += std::accumulate(sizes.begin(), sizes.end(), size_t{0});
    for (const Slot& slot : slots) last_stream = std::max(last_stream, slot.stream);
  }
  EXPECT_LT(planned, unshared * 2 / 3);
  EXPECT_EQ(last_stream, kMaxStreams - 1);
}

TEST(Planning, TightenedPlansStayValidAndAreSmaller) {
  testing::Random random;
  size_t loose = 0;
  size_t tight = 0;
  for (int turn = 0; turn < 3; ++turn) {
    auto [tasks, sizes] = random_problem(random);
    tasks.resize(std::min<size_t>(tasks.size(), 12));
    std::vector<size_t> written(sizes.size());
    for (Task& task : tasks) {
      if (!task.reads.empty()) task.trails = {{task.reads[0], random.below(100U)}};
      for (const uint32_t buffer : task.writes) written[buffer] = sizes[buffer];
    }
    const std::vector<Slot> slots = assign_streams(tasks, 1);
    MemoryPlan memory = plan_memory(tasks, slots, written, 8);
    loose += memory.bytes;
    tighten_plan(tasks, written, memory);
    ASSERT_NO_THROW(verify_plan(tasks, slots, written, memory)) << turn;
    tight += memory.bytes;
  }
  EXPECT_LT(tight, loose);
}

TEST(Planning, AWriteTrailsItsReadByTheLead) {
  const std::vector<Task> tasks = {{{}, {0}}, {.reads = {0}, .writes = {1}, .trails = {{0, 24}}}};
  const std::vector<size_t> sizes = {800, 800};
  const std::vector<Slot> slots = assign_streams(tasks, 1);
  MemoryPlan memory = plan_memory(tasks, slots, sizes, 8);
  tighten_plan(tasks, sizes, memory);
  EXPECT_EQ(memory.offsets, (std::vector<size_t>{24, 0}));
  memory.offsets[0] = 16;
  EXPECT_THROW(verify_plan(tasks, slots, sizes, memory), Error);
}

// Two chains of two tasks, and one that joins them.
TEST(Planning, VerifierRefusesWhatHoldsOnlyOnOneStream) {
  constexpr uint64_t kCost = 1'000'000;
  const std::vector<Task> tasks = {{{}, {0}, {}, {}, kCost},
                                   {{0}, {1}, {0}, {}, kCost},
                                   {{}, {2}, {}, {}, kCost},
                                   {{2}, {3}, {2}, {}, kCost},
                                   {{1, 3}, {4}, {1, 3}, {}, kCost}};
  const std::vector<size_t> sizes(tasks.size(), 64);
  const std::vector<Slot> one = assign_streams(tasks, 1);
  std::vector<Slot> two = assign_streams(tasks, 2);
  ASSERT_NE(two[0].stream, two[2].stream);
  EXPECT_EQ(plan_memory(tasks, one, sizes).bytes, 3 * 64);
  EXPECT_THROW(verify_plan(tasks, two, sizes, plan_memory(tasks, one, sizes)), Error);

  const MemoryPlan memory = plan_memory(tasks, two, sizes);
  verify_plan(tasks, two, sizes, memory);
  two[4].awaited = {};
  EXPECT_THROW(verify_plan(tasks, two, sizes, memory), Error);
}

}  // namespace
}  // namespace opwright::passes
