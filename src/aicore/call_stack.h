#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace opwright::aicore {

class CallStack {
 public:
  // Safe in a signal handler.
  void capture();
  void clear() { depth_ = 0; }

  // " at FILE:LINE" for the innermost frame of the user's code, or nothing if that is unknown.
  std::string user_location() const;

 private:
  std::array<uintptr_t, 32> addresses_{};
  size_t depth_ = 0;
};

}  // namespace opwright::aicore
