#include "backend.h"

#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/Resize.h>
#include <c10/core/DeviceGuard.h>

#include "autocast.h"
#include "fallback.h"
#include "generator.h"
#include "kernels.h"
#include "memory.h"

namespace opwright::bridge {
namespace {

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
  c10::DeviceIndex deviceCount() const override { return device_count(); }
  c10::DeviceIndex getCurrentDevice() const override { return current_device().index(); }
  c10::Device getDeviceFromPtr(void* /*data*/) const override { return current_device(); }

  const at::Generator& getDefaultGenerator(c10::DeviceIndex device) const override {
    return default_generator({kNpu, device});
  }
  at::Generator getNewGenerator(c10::DeviceIndex device) const override {
    return make_generator({kNpu, device});
  }

  bool isPinnedPtr(const void* data) const override { return is_pinned(data); }
  c10::Allocator* getPinnedMemoryAllocator() const override { return pinned_allocator(); }

  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    const c10::DeviceGuard guard(storage.device());
    check(ow_turn_await(current_stream(storage.device())));
    at::native::resize_bytes_cpu(storage.unsafeGetStorageImpl(), bytes);
  }
};

// Never destroyed, as tensors may be used while the process ends.
torch::Library& library(torch::Library::Kind kind, const char* name_space,
                        std::optional<c10::DispatchKey> key) {
  return *new torch::Library(kind, name_space, key, __FILE__, __LINE__);
}

// Python reaches the generators through this, as it has no other way to get one from C++.
at::Generator generator_of(int64_t device) {
  return default_generator({kNpu, static_cast<c10::DeviceIndex>(device)});
}

}  // namespace

void start_backend(int device_count, void (*locate)()) {
  using c10::DispatchKey;
  constexpr auto kImpl = torch::Library::IMPL;
  start_streams(device_count, locate);
  start_memory();
  at::RegisterPrivateUse1HooksInterface(new Hooks);

  torch::Library& aten = library(kImpl, "aten", DispatchKey::PrivateUse1);
  register_kernels(aten, library(kImpl, "aten", DispatchKey::AutogradPrivateUse1));
  register_fallback(aten, library(kImpl, "_", DispatchKey::PrivateUse1));
  register_autocast(library(kImpl, "aten", DispatchKey::AutocastPrivateUse1),
                    library(kImpl, "_", DispatchKey::AutocastPrivateUse1));

  library(torch::Library::DEF, "_opwright", std::nullopt)
      .def("on_host(Tensor tensor) -> Tensor", torch::dispatch(DispatchKey::PrivateUse1, &on_host))
      .def("default_generator(int device) -> Generator?", &generator_of);
}

}  // namespace opwright::bridge
