#include "oplib/kernel_arguments.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/tensor.h"
#include "device/memory.h"
#include "device/observer.h"

namespace opwright::oplib {
namespace {

// Below this, a copy costs less than asking the system what lies around the tensor.
constexpr size_t kWorthBorrowingBytes = size_t{256} * 1024;

bool is_same_memory(const ow_tensor& a, const ow_tensor& b) {
  if (a.data != b.data || bytes_of(a) != bytes_of(b) || is_dense(a) != is_dense(b)) return false;
  return is_dense(a) || (std::ranges::equal(dims_of(a), dims_of(b)) &&
                         std::equal(a.strides, a.strides + a.rank, b.strides));
}

}  // namespace

KernelArguments::KernelArguments(const ir::OpDef& op, const ow_call& call, void* user_workspace,
                                 std::span<const unsigned char> tiling)
    : op_(op), call_(call), addresses_(op.port_count() + 2) {
  copies_.reserve(op.port_count());
  // Outputs first, so that an input in the same memory shares the output's copy.
  for (size_t port = op.port_count(); port-- > 0;) addresses_[port] = place_port(port);
  addresses_[op.port_count()] = user_workspace;
  addresses_.back() = place_bytes(tiling);
}

// A list has the layout that ListTensorDesc reads.
void* KernelArguments::place_port(size_t port) {
  const std::span<const ow_tensor> tensors = span_of(op_.tensors(call_, port));
  if (op_.port(port).arity != OW_LIST)
    return tensors.empty() ? nullptr : place_announced(tensors[0], port);
  std::vector<uint64_t> words(1);
  for (const ow_tensor& tensor : tensors) {
    const auto dims = stored_dims_of(tensor);
    words.push_back(dims.size() | uint64_t{1} << 32);
    words.insert(words.end(), dims.begin(), dims.end());
    if (dims.empty()) words.push_back(1);
  }
  words[0] = words.size() * sizeof(uint64_t);
  for (const ow_tensor& tensor : tensors)
    words.push_back(reinterpret_cast<uintptr_t>(place_announced(tensor, port)));
  return place_bytes(
      {reinterpret_cast<const unsigned char*>(words.data()), words.size() * sizeof(uint64_t)});
}

void* KernelArguments::place_announced(const ow_tensor& tensor, size_t port) {
  void* address = place(tensor, port);
  if (device::current_observer == nullptr) return address;
  const bool is_output = port >= op_.inputs.size();
  device::current_observer->on_purpose(
      address, bytes_of(tensor), device::Purpose::kOperand,
      fmt::format("the {} {} of {}", is_output ? "output" : "input", op_.port(port).name,
                  op_.name));
  if (is_output && (tensor.flags & OW_TENSOR_ON_HOST) != 0)
    host_outputs_.emplace_back(address, bytes_of(tensor));
  return address;
}

void* KernelArguments::place(const ow_tensor& tensor, size_t port) {
  const size_t bytes = bytes_of(tensor);
  if (bytes == 0) return place_bytes({});
  const bool is_output = port >= op_.inputs.size();
  const bool starts_at_zero = is_output && ((tensor.flags & OW_TENSOR_FRESH) != 0 ||
                                            op_.port(port).has(OW_PORT_STARTS_AT_ZERO));
  const bool is_on_host = (tensor.flags & OW_TENSOR_ON_HOST) != 0;
  const bool is_on_device =
      !is_on_host || (bytes >= kWorthBorrowingBytes && (tensor.flags & OW_TENSOR_COPIED) == 0 &&
                      device::find_allocation(tensor.data).has_value());
  if (is_on_device && is_dense(tensor)) {
    if (starts_at_zero) {
      std::memset(tensor.data, 0, bytes);
      device::announce_copy("the clearing of an output", tensor.data, nullptr, bytes);
    }
    return tensor.data;
  }
  if (!is_on_host && op_.port(port).has(OW_PORT_ANY_STRIDES)) return tensor.data;
  for (const Copy& copy : copies_) {
    if (is_same_memory(*copy.tensor, tensor)) return copy.buffer.data();
  }
  if (!is_output && borrow(tensor, bytes)) return tensor.data;

  copies_.push_back({&tensor, port, device::PooledBuffer(bytes), is_output});
  unsigned char* copy = copies_.back().buffer.data();
  if (starts_at_zero) {
    std::memset(copy, 0, bytes);
  } else {
    gather(tensor, copy);
  }
  return copy;
}

// An operator with no outputs surely writes its inputs, and may overrun them.
bool KernelArguments::borrow(const ow_tensor& tensor, size_t bytes) {
  if (bytes < kWorthBorrowingBytes || device::current_observer != nullptr || op_.outputs.empty() ||
      !is_dense(tensor) || !device::has_readable_slack(tensor.data, bytes)) {
    return false;
  }
  if ((tensor.flags & OW_TENSOR_READ_ONLY) == 0) loans_.emplace_back(tensor.data, bytes);
  return true;
}

void* KernelArguments::place_bytes(std::span<const unsigned char> bytes) {
  unsigned char* copy = buffers_.emplace_back(bytes.size()).data();
  std::copy(bytes.begin(), bytes.end(), copy);
  return copy;
}

// Kernels also write inputs. All are compared first, as tensors may overlap.
void KernelArguments::write_back() {
  for (const auto& [address, bytes] : host_outputs_)
    device::announce_copy("the caller", nullptr, address, bytes);
  for (Copy& copy : copies_) {
    copy.has_changed = copy.has_changed || !has_values(*copy.tensor, copy.buffer.data());
    if (copy.has_changed && (copy.tensor->flags & OW_TENSOR_READ_ONLY) != 0) {
      fail(OW_INVALID_ARGUMENT, "{}: the kernel writes the input {}, which is read-only", op_.name,
           op_.port(copy.port).name);
    }
  }
  for (const Copy& copy : copies_) {
    if (copy.has_changed) scatter(copy.buffer.data(), *copy.tensor);
  }
}

}  // namespace opwright::oplib
