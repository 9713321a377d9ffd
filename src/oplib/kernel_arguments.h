#pragma once

#include <list>
#include <vector>

#include "device/buffer_pool.h"
#include "device/loan.h"
#include "ir/op_def.h"

namespace opwright::oplib {

// Gives a kernel a dense piece of device memory for each tensor: the tensor's own where that is
// safe, else a copy. Real kernels run a tile past the end, which must not reach a host's heap.
class KernelArguments {
 public:
  // `op` and `call` must outlive it.
  KernelArguments(const ir::OpDef& op, const ow_call& call, void* user_workspace,
                  std::span<const unsigned char> tiling);

  void* const* addresses() const { return addresses_.data(); }

  // After the kernel: brings what it wrote into copies back to the tensors.
  void write_back();

 private:
  struct Copy {
    const ow_tensor* tensor;
    size_t port;
    device::PooledBuffer buffer;
    bool has_changed;
  };

  void* place_port(size_t port);
  void* place_announced(const ow_tensor& tensor, size_t port);
  void* place(const ow_tensor& tensor, size_t port);
  void* place_bytes(std::span<const unsigned char> bytes);
  bool borrow(const ow_tensor& tensor, size_t bytes);

  const ir::OpDef& op_;
  const ow_call& call_;
  std::vector<void*> addresses_;
  std::vector<Copy> copies_;
  std::vector<std::pair<void*, size_t>> host_outputs_;  // only under an observer
  std::vector<device::PooledBuffer> buffers_;
  std::list<device::Loan> loans_;
};

}  // namespace opwright::oplib
