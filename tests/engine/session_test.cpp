// The C++ interface, and the stress that runs under TSan.
#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "opwright/opwright.h"

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Floats = std::vector<float>;

template <typename Model>
ow::Graph graph_of(const ow::Shape& shape, Model model) {
  const ow::GraphBuilder builder("test");
  return builder.build({model(builder.input("x", OW_DTYPE_FLOAT32, shape))});
}

// It spoils a block that comes back, so that one that was still in use shows.
struct Heap : ow::Allocator {
  ow::MemBlock malloc(size_t bytes) override {
    ++live;
    return {std::malloc(bytes), bytes, nullptr};
  }
  void free(const ow::MemBlock& block) override {
    std::memset(block.address, 0xFF, block.bytes);
    std::free(block.address);
    --live;
  }

  std::atomic<int> live = 0;
};

TEST(Graphs, OverloadsTakeNumbersOnEitherSide) {
  const ow::Session session;
  session.add_graph(0, graph_of({-1}, [](const ow::Value& x) {
                      return ow::ops::where(2 < x, 12 / x, -x * 0.5 + 1);
                    }));
  EXPECT_THAT(session.run_graph(0, {ow::Tensor(Floats{1, 2, 3, 4})})[0].values<float>(),
              ElementsAre(0.5, 0, 4, 3));
}

TEST(Graphs, MistakesThrowWhereTheNodeIsBuilt) {
  const ow::Value x = ow::GraphBuilder("one").input("x", OW_DTYPE_FLOAT32, {2, 3});
  const ow::Value other = ow::GraphBuilder("other").input("x", OW_DTYPE_FLOAT32, {2, 3});
  EXPECT_THAT([&] { x + ow::ops::transpose(x); },
              ThrowsMessage<ow::Error>(HasSubstr("do not broadcast")));
  EXPECT_THAT([&] { x - other; }, ThrowsMessage<ow::Error>(HasSubstr("another builder")));
  EXPECT_THAT(ow::ops::reshape(x, {-1}).type().shape, ElementsAre(6));
}

TEST(Graphs, SmallNetworkGivesWhatIsWorkedOutByHand) {
  const ow::Graph graph = graph_of({1, 1, 3, 3}, [](const ow::Value& x) {
    const ow::Value filters =
        x.builder().constant(ow::Tensor(Floats{1, 1, 1, 1, 1, 0, 0, -1}, {2, 1, 2, 2}));
    const ow::Value pooled = ow::ops::max_pool(ow::ops::conv(x, filters), {2, 2});
    return ow::ops::concat({ow::ops::reshape(pooled, {2}), ow::ops::reduce_sum(x, {0, 1, 2})});
  });
  const ow::Session session;
  session.add_graph(0, graph);
  const ow::Tensor image(Floats{1, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 1, 3, 3});
  EXPECT_THAT(session.run_graph(0, {image})[0].values<float>(), ElementsAre(28, -4, 12, 15, 18));
  EXPECT_THAT(graph.evaluate({image})[0].values<float>(), ElementsAre(28, -4, 12, 15, 18));
}

TEST(Graphs, PatternPassRewrites) {
  const ow::Session session;
  session.add_pass("twice", graph_of({}, [](const ow::Value& x) { return x + x; }),
                   [](const std::vector<ow::Value>& inputs) { return inputs[0] * 2; });
  session.add_graph(0, graph_of({2}, [](const ow::Value& x) { return x + x; }));
  EXPECT_THAT(session.compiled_graph(0).text(), HasSubstr("Mul(%x, 2)"));
  EXPECT_THAT(session.run_graph(0, {ow::Tensor(Floats{1, 2})})[0].values<float>(),
              ElementsAre(2, 4));
}

TEST(Graphs, BorrowedInputIsKeptUntilTheRunEnds) {
  const ow::Stream stream;
  const ow::Session session;
  session.add_graph(0, graph_of({}, [](const ow::Value& x) { return x + 1; }));
  auto owner = std::make_shared<float>(2);
  const std::weak_ptr<float> watcher = owner;
  const ow_tensor view = {.data = owner.get(), .dtype = OW_DTYPE_FLOAT32};
  const auto outputs =
      session.run_graph_with_stream_async(0, stream, {ow::Tensor(view, std::move(owner))});
  stream.synchronize();
  EXPECT_TRUE(watcher.expired());
  EXPECT_THAT(outputs[0].values<float>(), ElementsAre(3));
}

// For a square of ones it gives 4 times its size, by three branches that are each worth a stream.
ow::Value branches(const ow::Value& x) {
  const auto product = [&](double factor) {
    return ow::ops::matmul(x * factor, ow::ops::relu(x + factor - factor));
  };
  return product(1) + ow::ops::softmax(product(5)) * 0 + product(3);
}

TEST(Graphs, StreamsSessionsAndAllocatorsUnderStress) {
  constexpr int kThreads = 4;
  constexpr int kTurns = 25;
  const ow::Graph graph = graph_of({-1, -1}, branches);
  const auto heap = std::make_shared<Heap>();
  const ow::Stream shared_stream;
  const ow::Session shared;
  shared.add_graph(0, graph);
  shared.register_external_allocator(shared_stream, heap);
  const ow::GraphBuilder builder("counter");
  const ow::Value count = builder.variable("count", ow::Tensor(std::vector<int32_t>{0}));
  builder.assign(count, count + 1);
  shared.add_graph(1, builder.build({}));

  const auto work = [&](int thread) {
    for (int turn = 0; turn < kTurns; ++turn) {
      const int64_t size = 110 + (7 * turn + thread) % 40;
      const ow::Tensor ones(Floats(size * size, 1), {size, size});
      const ow::Stream stream;
      std::vector<ow::Tensor> results =
          shared.run_graph_with_stream_async(0, shared_stream, {ones});
      {
        const ow::Session own({.threads = 1 + turn % 4});
        own.add_graph(0, graph_of({size, size}, [](const ow::Value& x) { return x * 1; }));
        own.register_external_allocator(stream, heap);
        results = own.run_graph_with_stream_async(0, stream, results);
      }
      shared.add_graph(2 + thread, graph);
      shared.run_graph_with_stream_async(2 + thread, stream, {ones});
      shared.remove_graph(2 + thread);
      shared.run_graph_with_stream_async(1, stream, {});
      results.push_back(shared.run_graph(0, {ones})[0]);
      for (const ow::Tensor& result : results) EXPECT_THAT(result.values<float>(), Each(4 * size));
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
  for (std::thread& thread : threads) thread.join();
  shared_stream.synchronize();
  EXPECT_EQ(heap->live, 0);
  EXPECT_THAT(shared.variable("count").values<int32_t>(), ElementsAre(kThreads * kTurns));
}

}  // namespace
