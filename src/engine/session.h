#pragma once

#include "engine/program.h"

namespace opwright::engine {

struct Tensor : ir::Array {
  std::shared_ptr<device::Marker> ready;  // null if its values are there

  // Throws the failure of the run that gives it.
  void wait() const {
    if (ready) ready->synchronize({});
  }
};

// Zero asks for all of the pool's.
int usable_threads(int asked);

// Compiled graphs, the variables that they share by name, and the streams' allocators. It may end
// while runs are queued. Thread-safe.
class Session {
 public:
  explicit Session(Options options);

  // For the graphs that are added from now on.
  void add_pass(passes::PatternPass pass);
  void add_graph(uint64_t id, const ir::Graph& graph);
  void remove_graph(uint64_t id);
  std::shared_ptr<const Program> program(uint64_t id) const;

  // Blocks, and runs on this thread.
  std::vector<Tensor> run(uint64_t id, std::span<const Tensor> inputs);
  // `stream` is a handle. The inputs are kept until the run ends.
  std::vector<Tensor> run_async(uint64_t id, const void* stream, std::span<const Tensor> inputs);
  // Blocks.
  void profile(uint64_t id, std::span<const Tensor> inputs, Profile& profile);

  void register_allocator(const void* stream, Allocate allocate);
  void unregister_allocator(const void* stream);

  // A copy, after the runs that are queued. Blocks.
  ir::Array variable(const std::string& name);

 private:
  std::vector<Tensor> run(const Program& program, std::span<const Tensor> inputs,
                          const RunRequest& request);
  void assign_variables(const ir::Graph& graph, std::span<const ir::Array> values,
                        device::Stream* stream) const;

  Options options_;
  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<const Program>> programs_;
  std::map<const void*, Allocate> allocators_;
  std::vector<passes::PatternPass> patterns_;

  // Runs that share a variable take turns, in the order of their submission.
  std::recursive_mutex variables_mutex_;
  std::map<std::string, Tensor> variables_;  // each is ready when its latest run has ended
};

}  // namespace opwright::engine
