// The buffers into which a core has divided its memories.
#pragma once

#include "check/range_map.h"
#include "check/sites.h"

namespace opwright::check {

struct Buffer {
  SiteId site = 0;
  bool is_of_queue = false;
  Range range{};

  bool operator==(const Buffer&) const = default;
};

// A new one replaces those that it overlaps.
class Buffers {
 public:
  void add(const Buffer& buffer) {
    if (buffer.range.bytes() > 0)
      all_.update({&buffer.range, 1}, [&](Buffer& old, Range) { old = buffer; });
  }

  const Buffer* at(uintptr_t address) const {
    const Buffer* found = nullptr;
    all_.for_each({address, address + 1}, [&](const Buffer& buffer, Range) { found = &buffer; });
    return found;
  }

 private:
  RangeMap<Buffer> all_;
};

}  // namespace opwright::check
