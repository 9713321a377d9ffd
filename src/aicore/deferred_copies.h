#pragma once

#include <array>
#include <cstdint>

#include "opwright/isa/elements.h"

namespace opwright::aicore {

inline bool overlaps(const isa::Byte* a, size_t a_bytes, const isa::Byte* b, size_t b_bytes) {
  return a < b + b_bytes && b < a + a_bytes;
}

// Copies into UB that have not been made. Most tiles are read by dense vector instructions and then
// overwritten, so those read global memory in their place and the copy never happens. Whatever else
// touches either side settles the copy first.
class DeferredCopies {
 public:
  using Byte = isa::Byte;

  void clear() { count_ = 0; }

  // Replaces the contents of `local`.
  void defer(Byte* local, const Byte* global, size_t bytes);

  // Where the contents of `local` can be read.
  const Byte* source_of(const Byte* local, size_t bytes) {
    for (size_t i = 0; i < count_; ++i) {
      const Copy& copy = copies_[i];
      if (local >= copy.local && local + bytes <= copy.local + copy.bytes) {
        return copy.global + (local - copy.local);
      }
    }
    settle_local(local, bytes);
    return local;
  }

  // Call before reading `local` in place, or writing a part of it.
  void settle_local(const Byte* local, size_t bytes) {
    if (touches(local, bytes)) settle_where(&Copy::local, local, bytes);
  }

  // Call before writing every byte of `local`.
  void discard(const Byte* local, size_t bytes) {
    if (touches(local, bytes)) cut_out(local, bytes);
  }

  // Call before writing `global`.
  void settle_global(const Byte* global, size_t bytes) {
    settle_where(&Copy::global, global, bytes);
  }

  // The kernel has given the buffer back. Its contents stay readable, but are no longer guarded
  // against writes to the source that this core does not see.
  void retire(const Byte* local, size_t bytes) {
    for (size_t i = 0; i < count_; ++i) {
      copies_[i].is_retired |=
          copies_[i].local >= local && copies_[i].local + copies_[i].bytes <= local + bytes;
    }
  }

  // Call before another core, or a raw pointer, may be let to write the sources.
  void settle_unretired();
  void settle_all();

 private:
  struct Copy {
    const Byte* local;
    const Byte* global;
    size_t bytes;
    bool is_retired;
  };

  bool touches(const Byte* local, size_t bytes) const {
    for (size_t i = 0; i < count_; ++i) {
      if (overlaps(copies_[i].local, copies_[i].bytes, local, bytes)) return true;
    }
    return false;
  }

  void settle(size_t index);
  void settle_where(const Byte* Copy::*side, const Byte* start, size_t bytes);
  void cut_out(const Byte* local, size_t bytes);

  std::array<Copy, 8> copies_{};
  size_t count_ = 0;
};

}  // namespace opwright::aicore
