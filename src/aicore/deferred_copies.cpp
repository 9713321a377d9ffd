#include "aicore/deferred_copies.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace opwright::aicore {

void DeferredCopies::defer(Byte* local, const Byte* global, size_t bytes) {
  discard(local, bytes);
  if (count_ == copies_.size()) settle(0);
  copies_[count_++] = {local, global, bytes, false};
}

void DeferredCopies::settle(size_t index) {
  const Copy copy = std::exchange(copies_[index], copies_[--count_]);
  std::memcpy(const_cast<Byte*>(copy.local), copy.global, copy.bytes);
}

void DeferredCopies::settle_unretired() {
  for (size_t i = count_; i-- > 0;) {
    if (!copies_[i].is_retired) settle(i);
  }
}

void DeferredCopies::settle_all() {
  while (count_ > 0) settle(count_ - 1);
}

void DeferredCopies::settle_where(const Byte* Copy::*side, const Byte* start, size_t bytes) {
  for (size_t i = count_; i-- > 0;) {
    if (overlaps(copies_[i].*side, copies_[i].bytes, start, bytes)) settle(i);
  }
}

void DeferredCopies::cut_out(const Byte* local, size_t bytes) {
  for (size_t i = count_; i-- > 0;) {
    Copy& copy = copies_[i];
    if (!overlaps(copy.local, copy.bytes, local, bytes)) continue;
    if (local > copy.local) {
      settle(i);
      continue;
    }
    const size_t lost = std::min<size_t>(copy.bytes, local + bytes - copy.local);
    copy = {copy.local + lost, copy.global + lost, copy.bytes - lost, copy.is_retired};
    if (copy.bytes == 0) copy = copies_[--count_];
  }
}

}  // namespace opwright::aicore
