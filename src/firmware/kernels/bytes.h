#pragma once

#include <cstdint>
#include <cstring>

namespace opwright::firmware {

struct ow_length {
  int32_t count;
};

inline void ow_copy(const ow_length* bytes, const uint8_t* from, uint8_t* to) {
  memcpy(to, from, (size_t)bytes->count);
}

}  // namespace opwright::firmware
