// Kernels for users' operators: tiled when the plan is made, or else in stream order.
#include <utility>

#include "base/thread_pool.h"
#include "engine/kernels.h"
#include "oplib/graph_operator.h"

namespace opwright::engine {
namespace {

// Real kernels run a tile past the end of an output.
constexpr size_t kOutputSlack = size_t{64} * 1024;
constexpr uint64_t kCostOfLaunch = 50'000;
constexpr auto kAxes = oplib::MissingAxes::kRefusedIfUsed;

class LaunchWidth {
 public:
  explicit LaunchWidth(int threads) : outer_(std::exchange(ThreadPool::launch_width, threads)) {}
  LaunchWidth(const LaunchWidth&) = delete;
  LaunchWidth& operator=(const LaunchWidth&) = delete;
  ~LaunchWidth() { ThreadPool::launch_width = outer_; }

 private:
  int outer_;
};

bool lacks_tiling_values(const KernelRequest& request) {
  const ir::OpDef& op = *request.node.op;
  for (size_t port = 0; port < op.inputs.size(); ++port) {
    for (const ow_tensor& tensor : request.given.list(port)) {
      if (op.inputs[port].has(OW_PORT_TILING_READS) && tensor.data == nullptr) return true;
    }
  }
  return false;
}

}  // namespace

const char* obstacle_to_offload(const ir::Node& node, const Options& options) {
  bool is_registered = false;
  node.for_each_input(OW_PORT_DEVICE_TILING, [&](ir::ValueId /*input*/) { is_registered = true; });
  if (!options.offloads_tiling) return "the session's option tiling_offload is off";
  return is_registered ? nullptr
                       : "its tiling function is not registered with DEVICE_IMPL_OP_OPTILING";
}

Kernel prepare_users_operator(const KernelRequest& request) {
  const oplib::Operator& op = *oplib::operator_behind(*request.node.op);
  std::optional<oplib::Tiling> fixed;
  if (!lacks_tiling_values(request)) fixed = tile(op, request.given.call, kAxes);
  const size_t reserved =
      fixed ? fixed->workspace_bytes : largest_workspace(op, request.given.call);

  const auto run = [&op, &node = request.node, tensors = request.tensors,
                    threads = request.options.threads, fixed, reserved](void* const* data) {
    const ir::NodeCall call(node, with_data(tensors, data));
    void* workspace = reserved > 0 ? data[tensors.size()] : nullptr;
    const LaunchWidth width(threads);
    if (fixed) return launch_node(op, call.call(), *fixed, workspace);
    const oplib::Tiling tiling = tile(op, call.call(), kAxes);
    if (tiling.workspace_bytes > reserved) {
      fail(OW_INVALID_ARGUMENT,
           "the offloaded tiling asks for a workspace of {} bytes, but asked for only {} at "
           "compile time. It must ask for the largest while its input's data pointer is null",
           tiling.workspace_bytes, reserved);
    }
    launch_node(op, call.call(), tiling, workspace);
  };
  uint64_t cost = kCostOfLaunch;
  for (const ow_tensor& tensor : request.tensors) cost += ops::size_of(tensor);
  return {run, cost, reserved, kOutputSlack};
}

}  // namespace opwright::engine
