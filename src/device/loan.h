#pragma once

#include <cstddef>

namespace opwright::device {

// Lets kernels write a piece of host memory, exactly within its bounds, while this exists.
// Thread-safe.
class Loan {
 public:
  Loan(void* address, size_t bytes);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  static bool covers(const void* address, size_t bytes);

 private:
  const unsigned char* begin_;
  const unsigned char* end_;
};

// Whether a kernel that reads as far past this host memory as it may past device memory is safe.
bool has_readable_slack(const void* address, size_t bytes);

}  // namespace opwright::device
