#include "oplib/execute.h"

#include <cstring>

#include "aicore/launch.h"
#include "base/error.h"
#include "base/tensor.h"
#include "device/observer.h"
#include "oplib/kernel_arguments.h"

namespace opwright::oplib {
namespace {

// No exception may pass through the library's frames.
struct Request : ow_kernel_request {
  std::optional<Error> failure;

  static void run_now(ow_kernel_request* request, const ow_kernel_call* call) {
    try {
      aicore::prepare_launch(*call, ThreadPool::shared())();
    } catch (...) {
      static_cast<Request*>(request)->failure = current_error();
    }
  }
};

}  // namespace

void clear_workspace(const Tiling& tiling, void* workspace) {
  if (tiling.workspace_bytes == 0) return;
  std::memset(static_cast<char*>(workspace) + OW_SYSTEM_WORKSPACE_BYTES, 0,
              tiling.workspace_bytes - OW_SYSTEM_WORKSPACE_BYTES);
}

void execute(const ir::OpDef& op, const ow_call& call, const Tiling& tiling, void* workspace) {
  if (tiling.kernel == nullptr) return;
  auto* system = tiling.workspace_bytes > 0 ? static_cast<unsigned char*>(workspace) : nullptr;
  KernelArguments arguments(
      op, call, system != nullptr ? system + OW_SYSTEM_WORKSPACE_BYTES : nullptr, tiling.data);
  if (device::current_observer != nullptr && system != nullptr) {
    device::current_observer->on_purpose(
        system, tiling.workspace_bytes, device::Purpose::kWorkspace, "the workspace of " + op.name);
  }
  Request request{{arguments.addresses(), system, tiling.key, tiling.blocks, &Request::run_now}};
  tiling.kernel->launch(&request);
  if (request.failure) fail(request.failure->status(), "{}: {}", op.name, request.failure->what());
  arguments.write_back();
}

void run(const Operator& op, const ow_call& call) {
  const Tiling tiling = tile(op, call, MissingAxes::kRefusedIfUsed);
  const device::WorkScope scope;
  if (tiling.workspace_bytes == 0) return execute(*op.definition, call, tiling, nullptr);
  const device::PooledBuffer workspace(tiling.workspace_bytes);
  clear_workspace(tiling, workspace.data());
  execute(*op.definition, call, tiling, workspace.data());
}

Plan::Plan(const Operator& op, const ow_call& call)
    : op_(op.definition), tiling_(tile(op, call, MissingAxes::kReadAsZero)) {
  for (size_t port = 0; port < op_->port_count(); ++port) {
    std::vector<ow_tensor>& kept = tensors_.emplace_back();
    for (const ow_tensor& tensor : span_of(op_->tensors(call, port))) kept.push_back(keep(tensor));
    ports_.push_back({kept.data(), kept.size()});
  }
}

ow_tensor Plan::keep(ow_tensor tensor) {
  constexpr uint32_t kConstant = OW_TENSOR_ON_HOST | OW_TENSOR_READ_ONLY;
  if ((tensor.flags & kConstant) == kConstant) {
    void* values = words_.emplace_back(bytes_of(tensor) / sizeof(int64_t) + 1).data();
    gather(tensor, values);
    tensor.data = values;
    tensor.strides = nullptr;
  }
  tensor.dims = keep(tensor.dims, tensor.rank);
  tensor.strides = keep(tensor.strides, tensor.rank);
  tensor.storage_dims = keep(tensor.storage_dims, tensor.storage_rank);
  return tensor;
}

const int64_t* Plan::keep(const int64_t* values, size_t count) {
  return values != nullptr ? words_.emplace_back(values, values + count).data() : nullptr;
}

void Plan::execute(void* workspace) const {
  const ow_call call{.inputs = ports_.data(), .outputs = ports_.data() + op_->inputs.size()};
  oplib::execute(*op_, call, tiling_, workspace);
}

}  // namespace opwright::oplib
