#include "generator.h"

#include <ATen/CPUGeneratorImpl.h>

#include "streams.h"

namespace opwright::bridge {
namespace {

class NpuGenerator final : public c10::GeneratorImpl {
 public:
  NpuGenerator(c10::Device device, at::Generator host)
      : GeneratorImpl(device, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)),
        host_(std::move(host)) {}

  const at::Generator& host() const { return host_; }

  uint64_t current_seed() const override { return host_.current_seed(); }
  void set_current_seed(uint64_t seed) override {
    refuse("seeding a generator");
    host_.set_current_seed(seed);
  }
  uint64_t seed() override {
    refuse("seeding a generator");
    return host_.seed();
  }
  uint64_t get_offset() const override { lack_offsets(); }
  void set_offset(uint64_t /*offset*/) override { lack_offsets(); }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    return host_.getIntrusivePtr()->get_state();
  }
  void set_state(const c10::TensorImpl& state) override {
    host_.getIntrusivePtr()->set_state(state);
  }

 private:
  GeneratorImpl* clone_impl() const override {
    refuse("cloning a generator");
    return new NpuGenerator(device(), host_.clone());
  }

  void refuse(const char* call) const {
    refuse_capture(current_stream(device()), call, "do that before the capture");
  }

  [[noreturn]] static void lack_offsets() {
    C10_THROW_ERROR(NotImplementedError,
                    "opwright's generators have no offset; use get_state and set_state");
  }

  at::Generator host_;
};

}  // namespace

at::Generator make_generator(c10::Device device) {
  return at::make_generator<NpuGenerator>(resolve(device), at::detail::createCPUGenerator());
}

const at::Generator& default_generator(c10::Device device) {
  // Never destroyed, as Python may be gone by then.
  static const auto* const generators = [] {
    auto* all = new std::vector<at::Generator>;
    for (int index = 0; index < device_count(); ++index) {
      all->push_back(at::make_generator<NpuGenerator>(
          c10::Device(kNpu, index),
          at::detail::createCPUGenerator(c10::detail::getNonDeterministicRandom())));
    }
    return all;
  }();
  return (*generators)[resolve(device).index()];
}

at::Generator host_generator(const at::Generator& generator) {
  TORCH_CHECK(generator.device().type() == kNpu,
              "Expected a 'npu' device type for generator but found '", generator.device().type(),
              "'");
  return static_cast<const NpuGenerator*>(generator.unsafeGetGeneratorImpl())->host();
}

}  // namespace opwright::bridge
