#pragma once

#include "graph.h"
#include "values.h"

namespace opwright::bridge {

// CPU tensors on the memory of npu tensors, for one call of an operator. What shares a storage on
// one side does so on the other.
class Aliases {
 public:
  // An alias keeps its tensor's memory, unless `graph` does that.
  explicit Aliases(Graph* graph = nullptr) : graph_(graph) {}

  // Any other tensor stays as it is.
  at::Tensor to_host(const at::Tensor& tensor);
  // The other way round.
  at::Tensor original_of(const at::Tensor& alias) const;
  // For a result. It copies only memory that is not the device's.
  at::Tensor to_device(const at::Tensor& result, c10::Device device);
  // Gives the tensor the storage, size and layout that its alias has by now.
  void write_back(const at::Tensor& tensor);

 private:
  template <typename T>
  struct Pair {
    T device;
    T host;
  };

  c10::Storage storage_on_device(const c10::Storage& host, c10::Device device);

  Graph* graph_;
  c10::SmallVector<Pair<at::Tensor>, 4> tensors_;
  c10::SmallVector<Pair<c10::Storage>, 4> storages_;
};

}  // namespace opwright::bridge
