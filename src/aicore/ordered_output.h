#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::aicore {

// Puts the cores' text on standard output core by core, however they were interleaved. The lowest
// unfinished core prints at once, which is what one expects in a debugger. Thread-safe.
class OrderedOutput {
 public:
  explicit OrderedOutput(uint32_t cores) : is_finished_(cores) {}

  void write(uint32_t slot, std::string_view text);
  void finish(uint32_t slot) { is_finished_[slot].store(true, std::memory_order_release); }
  void flush();

 private:
  void emit_up_to(uint32_t slot);

  std::vector<std::atomic<bool>> is_finished_;
  std::mutex mutex_;
  std::map<uint32_t, std::string> held_;
  size_t held_bytes_ = 0;
  uint32_t first_unfinished_ = 0;
};

}  // namespace opwright::aicore
