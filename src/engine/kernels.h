// What runs a node once its shapes are known.
#pragma once

#include "ir/node_call.h"
#include "ops/arguments.h"

namespace opwright::engine {

struct Options {
  int threads = 1;
  bool offloads_tiling = false;
  // Else every node runs in turn, which suits networks, whose kernels use all threads themselves.
  bool has_streams = true;
};

inline constexpr uint64_t kProductsForACost = 12;

struct Kernel {
  // Is given the inputs, the outputs, and the workspace if it has one. Thread-safe.
  std::function<void(void* const* data)> run;
  uint64_t cost = 0;  // as in passes::Task
  size_t workspace_bytes = 0;
  size_t output_slack = 0;                   // bytes behind each output that it may spoil
  std::optional<size_t> overwritable_input;  // it may be the output too, if nothing else is
};

// The node, and the dims of the tensors, outlive the kernel. Only values that are known by now have
// their data.
struct KernelRequest {
  const ir::Node& node;
  const std::vector<ow_tensor>& tensors;
  ops::Arguments given;
  Options options;

  // One, for work that is over before a second thread would have started.
  int threads_for(uint64_t cost) const {
    constexpr uint64_t kWorthThreads = 150'000;
    return cost < kWorthThreads ? 1 : options.threads;
  }
};

// The fast kernel if there is one, and else the reference. Not for an operator that runs graphs.
Kernel prepare_kernel(const KernelRequest& request);

// As ir::evaluate, but large tensors go to the fast kernels.
std::vector<ir::Array> evaluate_quickly(const ir::Node& node, std::span<const ir::Array> inputs,
                                        const Options& options);

// At least so many floats, aligned to 64 bytes. They are this thread's until it calls this again.
float* scratch_floats(size_t count);

inline size_t parts_of(size_t size, size_t part) { return (size + part - 1) / part; }

// The request's tensors, with a run's data.
std::vector<ow_tensor> with_data(std::vector<ow_tensor> tensors, void* const* data);

// Each gives an empty kernel for a case that it does not cover. Outputs are not empty.
Kernel prepare_elementwise(const KernelRequest& request);
Kernel prepare_product(const KernelRequest& request);
Kernel prepare_linear(const KernelRequest& request);
Kernel prepare_convolution(const KernelRequest& request);
Kernel prepare_pool(const KernelRequest& request);
Kernel prepare_attention(const KernelRequest& request);
Kernel prepare_packing(const KernelRequest& request);
Kernel prepare_transpose(const KernelRequest& request);
Kernel prepare_resize(const KernelRequest& request);
Kernel prepare_softmax(const KernelRequest& request);
Kernel prepare_log_softmax(const KernelRequest& request);
Kernel prepare_layer_norm(const KernelRequest& request);
Kernel prepare_rms_norm(const KernelRequest& request);
Kernel prepare_sum(const KernelRequest& request);
Kernel prepare_largest(const KernelRequest& request);
Kernel prepare_smallest(const KernelRequest& request);
Kernel prepare_mean(const KernelRequest& request);
Kernel prepare_users_operator(const KernelRequest& request);

// Why a user's operator cannot be tiled in stream order, or null.
const char* obstacle_to_offload(const ir::Node& node, const Options& options);

}  // namespace opwright::engine
