#include "device/stream.h"

#include <gtest/gtest.h>

#include <future>
#include <numeric>

#include "support/random.h"

namespace opwright::device {
namespace {

class Streams : public ::testing::Test {
 protected:
  std::shared_ptr<Stream> make() { return std::make_shared<Stream>(pool_); }

  // Holds the stream until open_gate().
  void close_gate(Stream& stream) {
    stream.enqueue([opened = gate_.get_future().share()] { opened.wait(); });
  }
  void open_gate() { gate_.set_value(); }

 private:
  ThreadPool pool_{2};
  std::promise<void> gate_;
};

TEST_F(Streams, WorkRunsLaterAndInOrder) {
  const auto stream = make();
  std::vector<int> order;
  close_gate(*stream);
  for (int i = 0; i < 100; ++i) stream->enqueue([&order, i] { order.push_back(i); });
  EXPECT_FALSE(stream->is_idle());
  EXPECT_THROW(stream->synchronize(Clock::now()), Error);
  open_gate();
  stream->synchronize();

  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
}

TEST_F(Streams, WaitingStreamsHoldNoWorker) {
  const auto producer = make();
  close_gate(*producer);
  const auto marker = producer->record();
  std::atomic<int> released = 0;
  const std::vector waiting = {make(), make(), make()};
  for (const auto& stream : waiting) {
    stream->wait_for(marker);
    stream->enqueue([&] { ++released; });
  }

  // Nobody helps with this one, so only a free worker can run it.
  std::promise<void> ran;
  const auto independent = make();
  independent->enqueue([&] { ran.set_value(); });
  ran.get_future().wait();
  independent->drain();
  EXPECT_EQ(released, 0);

  open_gate();
  for (const auto& stream : waiting) stream->synchronize();
  EXPECT_EQ(released, 3);
}

TEST_F(Streams, AFailureSkipsLaterWorkAndTravelsThroughMarkers) {
  const auto failing = make();
  const auto dependent = make();
  int runs = 0;
  failing->enqueue([] { fail(OW_KERNEL_FAULT, "the first"); });
  failing->enqueue([] { fail(OW_TIMEOUT, "the second"); });
  const auto marker = failing->record();
  dependent->wait_for(marker);
  dependent->enqueue([&] { ++runs; });

  EXPECT_THROW(marker->synchronize({}), Error);
  for (const auto& stream : {dependent, failing}) {
    try {
      stream->synchronize();
      ADD_FAILURE() << "no failure surfaced";
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "the first");
    }
  }
  EXPECT_EQ(runs, 0);
  dependent->enqueue([&] { ++runs; });
  dependent->synchronize();
  EXPECT_EQ(runs, 1);
}

TEST_F(Streams, AResourceLivesUntilQueuedWorkHasRun) {
  const auto stream = make();
  auto resource = std::make_shared<int>();
  const std::weak_ptr<int> watch = resource;
  close_gate(*stream);
  stream->retain(std::move(resource));
  EXPECT_FALSE(watch.expired());
  open_gate();
  stream->synchronize();
  EXPECT_TRUE(watch.expired());
}

TEST_F(Streams, MarkersOrderAChainOverManyStreams) {
  testing::Random random;
  const std::vector streams = {make(), make(), make(), make()};
  int counter = 0;
  auto last = streams[0]->record();
  for (int step = 0; step < 5000; ++step) {
    Stream& stream = *streams[random.below(4)];
    stream.wait_for(last);
    stream.enqueue([&counter, step] { counter = counter == step ? step + 1 : -1; });
    last = stream.record();
  }
  last->synchronize({});
  EXPECT_EQ(counter, 5000);
  for (const auto& stream : streams) stream->drain();
}

}  // namespace
}  // namespace opwright::device
