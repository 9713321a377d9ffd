// The accesses to some bytes that a later one could race with.
#pragma once

#include "check/order.h"

namespace opwright::check {

struct History {
  Stamp write;
  // Reads go together with reads, and atomic writes with atomic writes. These are the latest of
  // either since the write, and the latest by someone else.
  Stamp shared[2];

  bool operator==(const History&) const = default;

  const Stamp& latest_write() const { return shared[0].is_atomic ? shared[0] : write; }

  // Calls conflict(earlier, earlier_writes) for each that `now` must come after, and records it.
  template <typename Conflict>
  void add(const Stamp& now, bool writes, Conflict conflict) {
    // Often each core of a launch clears the whole output.
    const bool fills_again = now.is_fill && write.is_fill && write.work == now.work;
    if (write.site != 0 && !fills_again) conflict(write, true);
    const bool is_exclusive = writes && !now.is_atomic;
    for (const Stamp& other : shared) {
      if (other.site != 0 && (is_exclusive || other.is_atomic != now.is_atomic))
        conflict(other, other.is_atomic);
    }
    if (!is_exclusive) return share(now);
    *this = {now};
  }

 private:
  static bool is_same_core(const Stamp& a, const Stamp& b) {
    return a.work == b.work && a.slot == b.slot;
  }

  // Another core's access outlasts those of this core's other pipes.
  void share(const Stamp& now) {
    const Stamp& other = shared[1];
    const bool keeps_other = other.site != 0 && other.work == now.work && other.slot != now.slot;
    if (!is_same_core(shared[0], now) || (shared[0].pipe != now.pipe && !keeps_other)) {
      if (shared[0].site != 0) shared[1] = shared[0];
    }
    shared[0] = now;
  }
};

}  // namespace opwright::check
