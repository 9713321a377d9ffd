// The few ATen operators that the CPU's kernels cannot serve.
#pragma once

#include <torch/library.h>

namespace opwright::bridge {

// `autograd` gets those that are written in other operators, and so need no formula of their own.
void register_kernels(torch::Library& aten, torch::Library& autograd);

// A CPU tensor on the same memory, once the stream's work has ended. It keeps the memory.
at::Tensor on_host(const at::Tensor& tensor);

}  // namespace opwright::bridge
