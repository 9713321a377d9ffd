// The reference of copies between memories.
#pragma once

#include "isa/elementwise.h"

namespace opwright::isa {

struct AtomicMode {
  bool is_on = false;
  ow_reducer reducer = OW_SUM;
  ow_type type = OW_FLOAT32;

  ow_op op() const {
    constexpr ow_op kOps[OW_REDUCER_COUNT] = {OW_OP_ADD, OW_OP_MAX, OW_OP_MIN};
    return kOps[reducer];
  }
};

inline void fill_bytes(Byte* dst, uint64_t bytes, uint64_t filler) {
  for (uint64_t i = 0; i < bytes; ++i) dst[i] = static_cast<Byte>(filler >> 8 * (i % 8));
}

inline void combine(const AtomicMode& mode, Byte* dst, const Byte* src, uint64_t bytes) {
  const uint32_t bits = bit_width(mode.type);
  for (uint64_t at = 0; at + bits <= 8 * bytes; at += bits) {
    store_bits(dst, at, bits,
               apply(mode.op(), mode.type, mode.type, load_bits(dst, at, bits),
                     load_bits(src, at, bits), 0));
  }
}

inline void transfer(const ow_transfer& instruction, const AtomicMode& atomic) {
  const bool combines = atomic.is_on && instruction.dst->memory == OW_GLOBAL;
  for (uint64_t burst = 0; burst < instruction.bursts; ++burst) {
    Byte* dst = instruction.dst->data + burst * instruction.dst_pitch;
    const Byte* src = instruction.src->data + burst * instruction.src_pitch;
    fill_bytes(dst, instruction.left_pad, instruction.filler);
    dst += instruction.left_pad;
    if (combines) {
      combine(atomic, dst, src, instruction.burst_bytes);
    } else {
      __builtin_memmove(dst, src, instruction.burst_bytes);
    }
    fill_bytes(dst + instruction.burst_bytes, instruction.right_pad, instruction.filler);
  }
}

}  // namespace opwright::isa
