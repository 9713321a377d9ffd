// Streams and memory for the steps of a graph, once its shapes are known.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace opwright::passes {

inline constexpr uint32_t kMaxStreams = 4;
inline constexpr size_t kArenaAlignment = 64;

// A task's first write may overlap this read, if it starts at least `lead` bytes before it.
struct Trail {
  uint32_t read;
  size_t lead;
};

// Tasks come in an order in which they could run. One task writes each buffer.
struct Task {
  std::vector<uint32_t> reads;
  std::vector<uint32_t> writes;
  std::vector<uint32_t> after;         // the tasks that it depends on
  std::vector<uint32_t> overwritable;  // the reads that may be its first write too
  uint64_t cost = 0;                   // in about the time for one element in the cache
  std::vector<Trail> trails;
};

// For each stream, how many of its tasks are over.
using Progress = std::array<uint32_t, kMaxStreams>;

struct Slot {
  uint32_t stream;
  Progress awaited;   // the events that it waits for; zero for none
  Progress finished;  // all that is known to be over once it is, itself included
};

// Independent branches get streams of their own, if they are worth a hand-off between threads.
std::vector<Slot> assign_streams(const std::vector<Task>& tasks, uint32_t streams);

struct MemoryPlan {
  std::vector<size_t> offsets;  // for each buffer
  size_t bytes = 0;
  size_t alignment = kArenaAlignment;
};

// A buffer takes the place of others only when all their tasks are known to be over. One of no
// bytes lies outside the arena.
MemoryPlan plan_memory(const std::vector<Task>& tasks, const std::vector<Slot>& slots,
                       const std::vector<size_t>& sizes, size_t alignment = kArenaAlignment);

// Searches for a smaller plan for one stream, which also uses the trails. It takes up to a second,
// and always ends alike.
void tighten_plan(const std::vector<Task>& tasks, const std::vector<size_t>& sizes,
                  MemoryPlan& memory);

// Throws if a dependency is not kept, or if two buffers that may live at once overlap. It goes by
// the streams' order and the awaited events alone, and takes quadratic time.
void verify_plan(const std::vector<Task>& tasks, const std::vector<Slot>& slots,
                 const std::vector<size_t>& sizes, const MemoryPlan& memory);

}  // namespace opwright::passes
