// Runs operators of users' libraries.
#pragma once

#include <list>
#include <vector>

#include "oplib/tiling.h"

namespace opwright::oplib {

// Checks, tiles and runs a call, on the calling thread and the pool. Blocks. Thread-safe.
void run(const Operator& op, const ow_call& call);

// As a new allocation would be, so that a result never depends on an earlier call.
void clear_workspace(const Tiling& tiling, void* workspace);
// The last step of run().
void execute(const ir::OpDef& op, const ow_call& call, const Tiling& tiling, void* workspace);

// A call that is checked and tiled, to be run later and any number of times. It keeps the tensors'
// descriptions, and the values of the read-only ones on the host.
class Plan {
 public:
  Plan(const Operator& op, const ow_call& call);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const std::string& name() const { return op_->name; }
  size_t workspace_bytes() const { return tiling_.workspace_bytes; }

  // Blocks. Thread-safe.
  void execute(void* workspace) const;

 private:
  ow_tensor keep(ow_tensor tensor);
  const int64_t* keep(const int64_t* values, size_t count);

  std::shared_ptr<const ir::OpDef> op_;
  Tiling tiling_;
  std::list<std::vector<int64_t>> words_;
  std::list<std::vector<ow_tensor>> tensors_;
  std::vector<ow_tensors> ports_;
};

}  // namespace opwright::oplib
