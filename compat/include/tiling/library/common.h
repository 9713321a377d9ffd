// What the library's host functions share. Needs only C++11.
#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "kernel_tiling/library_tiling.h"
#include "opwright_host/tiling_data.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
OPWRIGHT_LIBRARY_TILINGS(OPWRIGHT_HOST_TILING)
}  // namespace optiling

namespace opwright {
namespace host {

// Takes the kernel's structure or its host twin, and stores into it.
template <typename Plain>
class TilingSlot {
 public:
  TilingSlot(Plain& plain) : target_(&plain), store_(&store_plain) {}
  template <typename Twin, typename = typename std::enable_if<
                               std::is_same<typename Twin::OpwrightPlain, Plain>::value>::type>
  TilingSlot(Twin& twin) : target_(&twin), store_(&store_twin<Twin>) {}

  void store(const Plain& value) const { store_(target_, value); }

 private:
  static void store_plain(void* target, const Plain& value) {
    *static_cast<Plain*>(target) = value;
  }
  template <typename Twin>
  static void store_twin(void* target, const Plain& value) {
    static_cast<Twin*>(target)->opwright_assign(value);
  }

  void* target_;
  void (*store_)(void* target, const Plain& value);
};

// The product of the dimensions from `first` up to `end`. Zero if one is unknown.
inline uint32_t extent_of(const ge::Shape& shape, size_t first, size_t end) {
  uint64_t product = 1;
  for (size_t axis = first; axis < end; ++axis) {
    const int64_t size = shape.GetDim(axis);
    product *= size < 0 ? 0 : size > UINT32_MAX ? UINT32_MAX : static_cast<uint64_t>(size);
    if (product > UINT32_MAX) product = UINT32_MAX;
  }
  return static_cast<uint32_t>(product);
}

// A shape as a matrix whose rows lie along the last axis.
inline uint32_t columns_of(const ge::Shape& shape) {
  return shape.GetDimNum() == 0 ? 0 : extent_of(shape, shape.GetDimNum() - 1, shape.GetDimNum());
}

inline uint32_t rows_of(const ge::Shape& shape) {
  return shape.GetDimNum() == 0 ? 0 : extent_of(shape, 0, shape.GetDimNum() - 1);
}

// The library uses no temporary space here. Projects allocate it and divide by it, so it is never
// zero, and it stays small, so that a budget that holds on the chip holds here.
constexpr uint32_t kLeastScratchBytes = 256;
constexpr uint32_t kMostScratchBytes = 2048;

inline uint32_t most_scratch_bytes(const ge::Shape& shape, uint32_t element_bytes) {
  const uint64_t bytes = uint64_t{extent_of(shape, 0, shape.GetDimNum())} * element_bytes;
  if (bytes >= kMostScratchBytes) return kMostScratchBytes;
  return static_cast<uint32_t>(aligned_up(bytes > 0 ? bytes : 1, kLeastScratchBytes));
}

inline void scratch_range(const ge::Shape& shape, uint32_t element_bytes, uint32_t& most,
                          uint32_t& least) {
  most = most_scratch_bytes(shape, element_bytes);
  least = kLeastScratchBytes;
}

}  // namespace host
}  // namespace opwright
