// A segment for given shapes: its kernels, their streams, and a place for every tensor.
#pragma once

#include <deque>

#include "engine/segments.h"
#include "passes/planning.h"

namespace opwright::engine {

// An offset from one of a run's addresses: null, the arena, the imports, and then the exports.
struct Place {
  enum : uint32_t { kAbsolute, kArena, kFirstImport };

  uint32_t base;
  uintptr_t offset;
};

struct Step {
  const ir::Node* node;
  std::function<void(void* const*)> run;
  uint32_t first_place;
  uint32_t place_count;
  passes::Slot slot;
  bool is_awaited = false;  // by another stream
};

// It points into the graph. Immutable, so that any number of runs may share it.
struct Plan {
  std::vector<Step> steps;
  std::vector<std::vector<uint32_t>> streams;  // the steps of each
  std::vector<Place> places;
  std::vector<ir::Type> export_types;
  size_t arena_bytes = 0;
  std::deque<ir::Type> types;                   // that the kernels point into
  std::vector<std::shared_ptr<void>> foreseen;  // values that follow from the shapes
};

using PrepareKernel = std::function<Kernel(const KernelRequest&)>;

// Of the imports it reads the data only where the segment says so.
Plan make_plan(const ir::Graph& graph, const Segment& segment, std::span<const ir::Array> imports,
               const Options& options, const PrepareKernel& prepare);

}  // namespace opwright::engine
