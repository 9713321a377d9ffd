#include "aliases.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/DeviceGuard.h>

#include <cstring>

#include "memory.h"

namespace opwright::bridge {
namespace {

c10::DataPtr share(c10::Storage owner, c10::Device device) {
  void* data = const_cast<void*>(owner.data());
  const auto let_go = [](void* kept) {
    c10::intrusive_ptr<c10::StorageImpl>::reclaim(static_cast<c10::StorageImpl*>(kept));
  };
  return {data, owner.unsafeReleaseStorageImpl(), let_go, device};
}

c10::Storage resizable(size_t bytes, c10::DataPtr data, c10::Allocator* allocator) {
  return {c10::Storage::use_byte_size_t(), bytes, std::move(data), allocator, true};
}

// A block of the device changes hands. Other memory is copied.
c10::DataPtr adopt(const c10::Storage& host, c10::Device device) {
  void* data = const_cast<void*>(host.data());
  if (host.data_ptr().get_deleter() == device_allocator()->raw_deleter() &&
      ow_cache_claim(data) != 0) {
    c10::DataPtr block = host.set_data_ptr({data, c10::kCPU});
    block.unsafe_set_device(device);
    return block;
  }
  const c10::DeviceGuard guard(device);
  c10::DataPtr copy = device_allocator()->allocate(host.nbytes());
  if (host.nbytes() > 0) std::memcpy(copy.get(), data, host.nbytes());
  return copy;
}

template <typename Pairs, typename Matches>
auto* find_pair(Pairs& pairs, Matches matches) {
  const auto found = std::find_if(pairs.begin(), pairs.end(), matches);
  return found != pairs.end() ? &*found : nullptr;
}

}  // namespace

at::Tensor Aliases::to_host(const at::Tensor& tensor) {
  if (!tensor.is_privateuseone()) return tensor;
  if (auto* known = find_pair(tensors_, [&](auto& pair) { return pair.device.is_same(tensor); }))
    return known->host;
  const c10::Storage& storage = tensor.storage();
  auto* shared = find_pair(storages_, [&](auto& pair) { return pair.device.is_alias_of(storage); });
  if (shared == nullptr) {
    c10::DataPtr data = graph_ != nullptr && graph_->has_block(storage.data())
                            ? c10::DataPtr(storage.mutable_data(), c10::kCPU)
                            : share(storage, c10::kCPU);
    storages_.push_back(
        {storage, resizable(storage.nbytes(), std::move(data), c10::GetCPUAllocator())});
    shared = &storages_.back();
  }
  tensors_.push_back({tensor, view_on(shared->host, tensor)});
  return tensors_.back().host;
}

c10::Storage Aliases::storage_on_device(const c10::Storage& host, c10::Device device) {
  if (auto* known = find_pair(storages_, [&](auto& pair) { return pair.host.is_alias_of(host); }))
    return known->device;
  storages_.push_back({resizable(host.nbytes(), adopt(host, device), device_allocator()), host});
  return storages_.back().device;
}

at::Tensor Aliases::original_of(const at::Tensor& alias) const {
  auto* known = find_pair(tensors_, [&](auto& pair) { return pair.host.is_same(alias); });
  return known != nullptr ? known->device : alias;
}

at::Tensor Aliases::to_device(const at::Tensor& result, c10::Device device) {
  if (at::Tensor original = original_of(result); original.is_privateuseone()) return original;
  TORCH_CHECK_NOT_IMPLEMENTED(
      result.layout() == c10::kStrided && !result.is_quantized() && !result.is_nested(),
      "opwright's npu has only dense tensors, and no sparse, quantised or nested ones");
  if (result._is_zerotensor()) return to_device(result.clone(), device);
  return view_on(storage_on_device(result.storage(), device), result);
}

void Aliases::write_back(const at::Tensor& tensor) {
  if (!tensor.is_privateuseone()) return;
  const at::Tensor alias = to_host(tensor);
  c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  c10::Storage storage = storage_on_device(alias.storage(), tensor.device());
  if (storage.nbytes() < alias.storage().nbytes()) {
    storage.set_data_ptr_noswap(adopt(alias.storage(), tensor.device()));
    storage.set_nbytes(alias.storage().nbytes());
  }
  if (!storage.is_alias_of(tensor.storage())) impl.set_storage_keep_dtype(std::move(storage));
  if (alias.sizes() != tensor.sizes() || alias.strides() != tensor.strides() ||
      alias.storage_offset() != tensor.storage_offset()) {
    impl.set_sizes_and_strides(alias.sizes(), alias.strides(), alias.storage_offset());
  }
  if (alias.is_conj() != tensor.is_conj()) impl._set_conj(alias.is_conj());
}

}  // namespace opwright::bridge
