// The run mode "cpu": the host compiler builds the kernel as it stands, and ICPU_RUN_KF launches
// it. Needs only C++11.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "opwright/launch.h"
#include "opwright_ascendc/block_shape.h"
#include "opwright_ascendc/keywords.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace opwright {
namespace cpu_mode {

// Until SetKernelMode is called, a program with work for cube cores runs mixed kernels.
inline ow_block_shape& block_shape() {
  static ow_block_shape shape =
      inferred_shape(program_has_cube_work() ? OW_BLOCK_CUBE_AND_TWO_VECTORS : OW_BLOCK_VECTOR);
  return shape;
}

// These calls return nothing that a program could check.
inline void exit_on_failure(const char* call, ow_status status) {
  if (status == OW_OK) return;
  std::fprintf(stderr, "opwright: %s failed: %s\n", call, ow_last_error());
  std::exit(EXIT_FAILURE);
}

#ifdef OPWRIGHT_REWRITES_KERNELS
template <typename Kernel, typename... Args>
void run(const char* /*name*/, Kernel kernel, uint32_t blocks, Args... args) {
  kernel(blocks, nullptr, nullptr, args...);
  exit_on_failure("ICPU_RUN_KF", ow_stream_synchronize(nullptr, -1));
}
#else
template <typename... Parameters>
void run(const char* name, void (*kernel)(Parameters...), uint32_t blocks,
         typename std::decay<Parameters>::type... args) {
  launch(name, blocks, block_shape(), nullptr, [&] { kernel(args...); });
  exit_on_failure("ICPU_RUN_KF", ow_stream_synchronize(nullptr, -1));
}
#endif

}  // namespace cpu_mode
}  // namespace opwright

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t bytes) {
  void* address = nullptr;
  opwright::cpu_mode::exit_on_failure("GmAlloc", ow_malloc(&address, bytes > 0 ? bytes : 1));
  return address;
}

inline void GmFree(void* address) {
  if (address != nullptr) opwright::cpu_mode::exit_on_failure("GmFree", ow_free(address));
}

inline void SetKernelMode(KernelMode mode) {
  const ow_block_shape shapes[] = {OW_BLOCK_CUBE_AND_TWO_VECTORS, OW_BLOCK_CUBE, OW_BLOCK_VECTOR,
                                   OW_BLOCK_CUBE_AND_VECTOR};
  opwright::cpu_mode::block_shape() = opwright::inferred_shape(shapes[static_cast<int>(mode)]);
}

}  // namespace AscendC

#define ICPU_RUN_KF(kernel, ...) ::opwright::cpu_mode::run(#kernel, kernel, __VA_ARGS__)
