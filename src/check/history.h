// The accesses to some bytes that a later one could race with.
#pragma once

#include "check/order.h"

namespace opwright::check {

struct History {
  Stamp write;
  // The latest since the write, and the latest by someone else.
  Stamp reads[2];

  bool operator==(const History&) const = default;

  // Calls conflict(earlier, earlier_writes) for each that `now` must come after, and records it.
  template <typename Conflict>
  void add(const Stamp& now, bool writes, Conflict conflict) {
    if (write.site != 0 && !(writes && now.is_atomic && write.is_atomic)) conflict(write, true);
    if (!writes) return add_read(now);
    for (const Stamp& read : reads) {
      if (read.site != 0) conflict(read, false);
    }
    *this = {now};
  }

 private:
  static bool is_same_core(const Stamp& a, const Stamp& b) {
    return a.work == b.work && a.slot == b.slot;
  }

  // Another core's read outlasts those of this core's other pipes.
  void add_read(const Stamp& now) {
    const bool keeps_other =
        reads[1].site != 0 && reads[1].work == now.work && reads[1].slot != now.slot;
    if (!is_same_core(reads[0], now) || (reads[0].pipe != now.pipe && !keeps_other)) {
      if (reads[0].site != 0) reads[1] = reads[0];
    }
    reads[0] = now;
  }
};

}  // namespace opwright::check
