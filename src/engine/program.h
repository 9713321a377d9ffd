// A compiled graph.
#pragma once

#include <map>
#include <unordered_map>

#include "device/stream.h"
#include "engine/memory.h"
#include "engine/plan_cache.h"
#include "engine/profile.h"
#include "passes/passes.h"

namespace opwright::engine {

struct RunRequest {
  device::Stream* stream = nullptr;  // null runs it at once, on this thread
  Allocate allocate_output = allocate_pooled;
  Profile* profile = nullptr;
  // If it is set, it is asked first, by the output's number. It gives no data where it has none.
  std::function<ir::Array(size_t, const ir::Type&)> owned_output;
};

// It gives the pipeline its way to evaluate.
ir::Graph optimised(ir::Graph graph, const Options& options, passes::Pipeline pipeline);

// Queued work keeps it alive. Thread-safe.
class Program : public std::enable_shared_from_this<Program> {
 public:
  // Of an optimised graph. Plans it if its shapes are known.
  Program(ir::Graph graph, const Options& options);

  const ir::Graph& graph() const { return graph_; }

  // From the graph's sources to its results. With a stream they are filled in its order, and this
  // waits only where a segment needs values.
  std::vector<ir::Array> run(std::vector<ir::Array> sources, const RunRequest& request) const;

  // For sources of these types. Null unless the graph is one segment that follows from them.
  std::shared_ptr<const Plan> plan_of_all(std::span<const ir::Type> sources) const;

 private:
  using Arrays = std::vector<ir::Array>;
  using Values = std::unordered_map<ir::ValueId, ir::Array>;

  std::shared_ptr<const Plan> plan_for(size_t index, const Arrays& imports, Profile* profile) const;
  void plan_ahead() const;
  Kernel prepare(const KernelRequest& request) const;
  Arrays run_graphs_of(const ir::Node& node, const Arrays& inputs) const;
  void run_at_once(const Segment& segment, Values& values, const RunRequest& request) const;
  void submit(size_t index, Values& values, const RunRequest& request) const;
  ir::Array allocate(ir::ValueId id, const ir::Type& type, const RunRequest& request) const;

  ir::Graph graph_;
  Options options_;
  std::vector<Segment> segments_;
  std::vector<ir::ValueId> sources_;
  std::vector<ir::ValueId> results_;
  std::vector<bool> are_outputs_;
  std::vector<std::vector<ir::ValueId>>
      ending_;  // for each segment, the imports that it is last to use
  std::map<std::pair<const ir::Node*, size_t>, std::shared_ptr<const Program>>
      bodies_;  // by attribute
  mutable std::deque<PlanCache> caches_;
  mutable Arenas arenas_;
};

}  // namespace opwright::engine
