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

// As guarded(), and then gives back what the user has lent and nothing holds any more. Not for a
// function that gives text, which a release that calls in again could replace.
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

// Throws unless its type, its shape and its pointers are good.
const ow_tensor& checked(const ow_tensor* given);
ir::Array copy_of(const ow_tensor& tensor);
std::vector<engine::Tensor> tensors_of(const ow_array* const* arrays, size_t count);
// The same, once the runs that give them have ended.
std::vector<ir::Array> await_arrays(const ow_array* const* arrays, size_t count);

// Through keep_text().
void hand_over(const engine::Profile& profile, const char** table, const char** trace);

}  // namespace opwright::api
