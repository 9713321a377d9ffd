// Random programs must not be able to tell that copies are deferred.
#include "aicore/copy_unit.h"
#include "aicore/observer.h"
#include "aicore/vector_unit.h"
#include "support/twin_memory.h"

namespace opwright::testing {
namespace {

class DeferredCopies : public TwinMemory {
 protected:
  static constexpr uint32_t kGlobalBytes = 16 * 1024;

  // The real allocation is large, so that copies out of UB take the streaming path.
  DeferredCopies() : global_(static_cast<Byte*>(device::allocate(size_t{16} << 20))) {
    for (uint32_t i = 0; i < kGlobalBytes; ++i)
      global_[i] = twin_global_[i] = static_cast<Byte>(random().bits());
  }
  ~DeferredCopies() override { device::release(global_); }

  uint32_t any_address() {
    return 1024 * random().below(8) + (random().one_in(4) ? 32 * random().below(32) : 0);
  }
  uint32_t any_size() { return random().pick({32, 1024, 1024, 1024, 2048, 1056}); }

  void copy() {
    const uint32_t from = any_address();
    const uint32_t to = any_address();
    const uint32_t route = random().below(5);
    const uint32_t bytes = any_size();
    const uint32_t bursts = random().pick({1, 1, 1, 2});
    const uint32_t pitch = bytes + random().pick({0, 64});
    core().registers().atomic = {random().one_in(8), OW_SUM, OW_INT32};
    for (const bool is_real : {true, false}) {
      Byte* global = is_real ? global_ : twin_global_.data();
      Byte* local = is_real ? real() : twin();
      const ow_span dst =
          route == 0 ? ow_span{global + to, global, nullptr, OW_GLOBAL} : span(local, to);
      const ow_span src = route > 1 ? ow_span{global + from, global, nullptr, OW_GLOBAL}
                                    : span(local, from + (route == 1 ? 12288 : 0));
      const ow_transfer transfer{"copy", &dst, &src, pitch, bytes, 0, bursts, bytes, 0, 0, 0};
      is_real ? aicore::copy(core(), transfer) : isa::transfer(transfer, core().registers().atomic);
    }
  }

  void compute() {
    const uint32_t addresses[] = {any_address() + random().pick({0, 0, 12288}), any_address(),
                                  any_address()};
    const uint32_t src_stride = random().pick({8, 8, 8, 4});
    ow_lanes lanes{{any_size() / 4, 0}, 0, OW_LANES_COUNT};
    if (src_stride != 8) lanes = {{64, 0}, 4, OW_LANES_LEADING};
    for (Byte* memory : {real(), twin()}) {
      const ow_span spans[] = {span(memory, addresses[0]), span(memory, addresses[1]),
                               span(memory, addresses[2])};
      const ow_vector add{"add",
                          {&spans[0], 1, 8},
                          {&spans[1], 1, 8},
                          {&spans[2], 1, src_stride},
                          lanes,
                          0,
                          OW_INT32,
                          OW_INT32,
                          0};
      memory == real() ? aicore::elementwise(core(), OW_OP_ADD, add)
                       : isa::elementwise(OW_OP_ADD, add, resolved(lanes, 64));
    }
  }

  void touch_scalars() {
    const uint32_t at = any_address() + random().below(1024);
    const auto value = static_cast<Byte>(random().bits());
    if (random().one_in(2)) {
      ASSERT_EQ(*static_cast<const Byte*>(aicore::scalar_read(core(), span(real(), 0), at, 1)),
                twin()[at]);
    } else if (random().one_in(2)) {
      *static_cast<Byte*>(aicore::scalar_write(core(), span(real(), 0), at, 1)) = twin()[at] =
          value;
    } else {
      const ow_span global{global_, global_, nullptr, OW_GLOBAL};
      *static_cast<Byte*>(aicore::scalar_write(core(), global, at, 1)) = twin_global_[at] = value;
    }
  }

  bool globals_agree() const {
    return std::equal(twin_global_.begin(), twin_global_.end(), global_);
  }

 private:
  Byte* global_;
  std::vector<Byte> twin_global_ = std::vector<Byte>(kGlobalBytes);
};

TEST_P(DeferredCopies, AreInvisible) {
  on_core([&] {
    fill(OW_INT32);
    for (int program = 0; program < 150; ++program) {
      for (int step = 0; step < 40; ++step) {
        const uint32_t choice = random().below(10);
        if (choice < 6) copy();
        if (choice >= 6 && choice < 9) compute();
        if (choice == 9) touch_scalars();
        if (random().one_in(2)) core().deferred().retire(real() + any_address(), 4096);
      }
      core().publish();
      ASSERT_TRUE(agree(OW_UINT8));
      ASSERT_TRUE(globals_agree());
    }
  });
}

struct Bystander final : aicore::Observer {
  virtual ~Bystander() = default;
  std::unique_ptr<aicore::LaunchObserver> on_launch(const aicore::Launch& /*launch*/) override {
    return std::make_unique<aicore::LaunchObserver>();
  }
};

TEST_P(DeferredCopies, AreOffUnderAnObserver) {
  Bystander bystander;
  aicore::set_observer(&bystander);
  on_core([&] {
    fill(OW_INT32);
    for (int step = 0; step < 20; ++step) {
      copy();
      ASSERT_TRUE(agree(OW_UINT8));
    }
  });
  aicore::set_observer(nullptr);
}

OW_ON_EVERY_TARGET(DeferredCopies);

}  // namespace
}  // namespace opwright::testing
