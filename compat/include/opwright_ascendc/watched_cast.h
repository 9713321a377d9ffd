// In a checked build the rewriter turns a kernel's casts to narrow integers into these, since no
// sanitizer watches an explicit cast.
#pragma once

#include <type_traits>

#include "opwright/isa/instructions.h"

namespace opwright {

template <typename To>
class WatchedCast {
 public:
  constexpr explicit WatchedCast(const char* file = __builtin_FILE(),
                                 uint32_t line = __builtin_LINE())
      : file_(file), line_(line) {}

  template <typename From>
  constexpr To operator()(From value) const {
    const auto result = (To)value;
    if constexpr (std::is_integral_v<From>) {
      const auto wide = static_cast<int64_t>(value);
      if (wide != result && !__builtin_is_constant_evaluated())
        ow_announce_conversion(file_, line_, wide, 8 * sizeof(To), std::is_signed_v<To>);
    }
    return result;
  }

  // Binds its right side as a C cast does.
  template <typename From>
  constexpr To operator->*(From value) const {
    return (*this)(value);
  }

 private:
  const char* file_;
  uint32_t line_;
};

}  // namespace opwright
