#pragma once

#include "aot/verify/samples.h"

namespace opwright::aot {

// Of one sample of an output with its expected values.
struct Comparison {
  std::string difference;  // as "element [0, 4] is 7, not 6 (3 of 12 differ)"
  std::optional<double> largest_real_error;
};

// For elements that are no plain numbers, such as int4.
inline ir::Type as_bytes(const ir::Type& type) {
  return {OW_DTYPE_UINT8, {static_cast<int64_t>(type.bytes())}};
}

// Floats may differ within the tolerance, of which `absolute` is a part. All else must be equal.
Comparison compare(const ir::Type& type, std::string_view found, std::string_view expected,
                   double absolute);

}  // namespace opwright::aot
