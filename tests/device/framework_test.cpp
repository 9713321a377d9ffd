#include <gmock/gmock.h>

#include <future>
#include <random>
#include <set>

#include "device/block_cache.h"
#include "device/regions.h"
#include "device/task_queue.h"

namespace opwright::device {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::shared_ptr<Stream> make_stream() { return std::make_shared<Stream>(ThreadPool::shared()); }

void push(std::function<const char*()> function) {
  using Function = decltype(function);
  TaskQueue::instance().push({"Entry", new Function(std::move(function)),
                              [](void* context) { return (*static_cast<Function*>(context))(); },
                              [](void* context) { delete static_cast<Function*>(context); }});
}

TEST(TaskQueue, AFailureDiscardsTheEntriesBehindItAndAllAreReleased) {
  const auto ran = std::make_shared<std::vector<int>>();
  std::promise<void> gate;
  for (int i = 0; i < 4; ++i) {
    push([ran, i, opened = i == 0 ? gate.get_future().share() : std::shared_future<void>()] {
      if (opened.valid()) opened.wait();
      ran->push_back(i);
      return i == 1 ? "it is wrong" : nullptr;
    });
  }
  gate.set_value();
  EXPECT_THAT([] { TaskQueue::instance().drain(); },
              ThrowsMessage<Error>("Entry has failed: it is wrong"));
  EXPECT_THAT(*ran, ElementsAre(0, 1));
  EXPECT_EQ(ran.use_count(), 1);
  EXPECT_NO_THROW(TaskQueue::instance().drain());
}

TEST(BlockCache, ABlockWaitsForTheOtherStreamsThatUseIt) {
  constexpr size_t kBytes = 100000;
  BlockCache& cache = BlockCache::instance();
  const auto owner = make_stream();
  const auto user = make_stream();
  std::promise<void> gate;
  user->enqueue([opened = gate.get_future().share()] { opened.wait(); });
  void* first = cache.allocate(kBytes, owner, false);
  cache.use_on(first, user);
  cache.free(first);
  void* second = cache.allocate(kBytes, owner, false);
  EXPECT_NE(second, first);
  gate.set_value();
  user->synchronize();
  EXPECT_EQ(cache.allocate(kBytes, owner, false), first);
  EXPECT_TRUE(cache.free(first) && cache.free(second));
  EXPECT_FALSE(cache.free(first));
  cache.empty();
  EXPECT_EQ(cache.figures().reserved_bytes, 0);
}

TEST(Capture, TakesTheWorkOfTheStreamsThatJoinIt) {
  const auto origin = make_stream();
  const auto joined = make_stream();
  const auto capture = std::make_shared<Capture>(OW_CAPTURE_GLOBAL, 1);
  std::vector<int> ran;
  origin->begin_capture(capture);
  origin->enqueue([&] { ran.push_back(1); });
  joined->wait_for(origin->record());
  joined->enqueue([&] { ran.push_back(2); });
  EXPECT_THROW(joined->synchronize(), Error);
  EXPECT_THAT(capture->close().value().what(), HasSubstr("synchronising"));

  joined->enqueue([&] { ran.push_back(0); });
  joined->synchronize();
  for (const auto& work : capture->take()) work();
  EXPECT_THAT(ran, ElementsAre(0, 1, 2));
}

TEST(Regions, RunsCoverExactlyTheElements) {
  std::mt19937 random(1);
  const std::vector<unsigned char> memory(1024);
  for (int round = 0; round < 500; ++round) {
    int64_t dims[3];
    int64_t strides[3];
    for (int axis = 0; axis < 3; ++axis) {
      dims[axis] = random() % 5;
      strides[axis] = random() % 20;
    }
    std::set<ptrdiff_t> expected;
    for (int64_t i = 0; i < dims[0] * dims[1] * dims[2]; ++i) {
      const int64_t element = i % dims[0] * strides[0] + i / dims[0] % dims[1] * strides[1] +
                              i / dims[0] / dims[1] * strides[2];
      expected.insert({2 * element, 2 * element + 1});
    }
    std::set<ptrdiff_t> covered;
    for (const device::Run& run : runs_of({memory.data(), 2, 3, dims, strides, 0})) {
      for (const unsigned char& byte : run) covered.insert(&byte - memory.data());
    }
    EXPECT_EQ(covered, expected);
  }
}

}  // namespace
}  // namespace opwright::device
