#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "ir/op_def.h"

namespace opwright::oplib {

// A call as an operator's host functions see it.
class HostCall {
 public:
  // Marks an output's shape that no function has set.
  static constexpr uint32_t kUnset = UINT32_MAX;

  enum class Outputs { kAsGiven, kOneForEachMissing };

  // `op` and `call` must outlive it. An axis that an input lacks reads as `missing_size`.
  HostCall(const ir::OpDef& op, const ow_call& call, const ir::Signature& signature,
           Outputs outputs, int64_t missing_size = 0);
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;

  ow_host_call& context() { return context_; }
  const ow_host_call& context() const { return context_; }
  // The first of the port's tensors.
  ow_host_tensor& output(size_t port) {
    return context_.outputs.tensors[output_ports()[port].first];
  }

  // Throws, with `role` as the function's name, if it fails, throws or crashes.
  void invoke(ow_host_function function, const void* state, const char* role);

  bool has_read_missing_axis() const {
    return context_.missing_axis_input != 0 && context_.missing_axis_input != kUnset;
  }
  [[noreturn]] void fail_on_rank(const char* role) const;

 private:
  const ow_host_port* output_ports() const { return context_.outputs.ports; }
  void add_tensor(const ow_tensor& tensor, size_t port, const ir::ElementType& type,
                  int64_t missing_size);
  const void* keep(const ow_value& value);
  template <typename Element>
  Element* make(size_t count);

  const ir::OpDef& op_;
  const ow_call& call_;
  ow_host_call context_{};
  std::vector<ow_host_tensor> tensors_;
  std::vector<ow_host_port> ports_;
  std::vector<const void*> attributes_;
  std::list<std::vector<uint64_t>> storage_;
};

}  // namespace opwright::oplib
