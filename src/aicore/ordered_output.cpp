#include "aicore/ordered_output.h"

#include <cstdio>

namespace opwright::aicore {

void OrderedOutput::write(uint32_t slot, std::string_view text) {
  // Past this, order gives way to bounded memory.
  constexpr size_t kMaxHeldBytes = size_t{16} << 20;
  const std::lock_guard lock(mutex_);
  held_[slot] += text;
  held_bytes_ += text.size();
  while (first_unfinished_ < slot && is_finished_[first_unfinished_]) ++first_unfinished_;
  emit_up_to(held_bytes_ > kMaxHeldBytes ? UINT32_MAX : first_unfinished_);
}

void OrderedOutput::flush() {
  const std::lock_guard lock(mutex_);
  emit_up_to(UINT32_MAX);
}

void OrderedOutput::emit_up_to(uint32_t slot) {
  while (!held_.empty() && held_.begin()->first <= slot) {
    const std::string& text = held_.begin()->second;
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    held_bytes_ -= text.size();
    held_.erase(held_.begin());
  }
}

}  // namespace opwright::aicore
