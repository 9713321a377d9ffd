// What the C boundary's handles hold, where more than one file needs to know.
#pragma once

#include "api/boundary.h"
#include "engine/session.h"
#include "oplib/library.h"
#include "opwright/graph.h"

struct ow_operator {
  const opwright::oplib::Operator* op;
  std::string description;
};

struct ow_library {
  opwright::oplib::Library library;
  std::vector<ow_operator> operators;
};

struct ow_array {
  opwright::engine::Tensor tensor;
};

struct ow_graph {
  std::shared_ptr<const opwright::ir::Graph> graph;
};

namespace opwright::api {

// As guarded(), and then gives back what the user has lent and nothing holds any more.
template <typename Function>
ow_status releasing(Function function) {
  std::exception_ptr failure;
  try {
    const ForkGuard guard;
    function();
  } catch (...) {
    failure = std::current_exception();
  }
  // First, as a release may call in again, and would replace the reason.
  if (!was_forked_at_work()) engine::run_releases();
  return failure ? guarded([&] { std::rethrow_exception(failure); }) : OW_OK;
}

std::vector<engine::Tensor> tensors_of(const ow_array* const* arrays, size_t count);
// Until the thread's next call of this.
const char* keep_text(std::string text);
// Through that.
void hand_over(const engine::Profile& profile, const char** table, const char** trace);

}  // namespace opwright::api
