#include "device/loan.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <vector>

#include "base/pages.h"
#include "device/memory.h"

namespace opwright::device {
namespace {

struct Loans {
  std::mutex mutex;
  std::vector<const Loan*> all;
};

Loans& loans() {
  static auto* const instance = new Loans;
  return *instance;
}

// Before Linux 5.14 the answer is always no.
bool is_readable(uintptr_t address, size_t bytes) {
  constexpr int kPopulateRead = 22;  // older headers lack MADV_POPULATE_READ
  const uintptr_t first = address / page_bytes() * page_bytes();
  return madvise(reinterpret_cast<void*>(first), address + bytes - first, kPopulateRead) == 0;
}

}  // namespace

Loan::Loan(void* address, size_t bytes)
    : begin_(static_cast<unsigned char*>(address)), end_(begin_ + bytes) {
  const std::lock_guard lock(loans().mutex);
  loans().all.push_back(this);
}

Loan::~Loan() {
  const std::lock_guard lock(loans().mutex);
  std::erase(loans().all, this);
}

bool Loan::covers(const void* address, size_t bytes) {
  const auto* first = static_cast<const unsigned char*>(address);
  const std::lock_guard lock(loans().mutex);
  return std::any_of(loans().all.begin(), loans().all.end(), [&](const Loan* loan) {
    return loan->begin_ <= first && first + bytes <= loan->end_;
  });
}

bool has_readable_slack(const void* address, size_t bytes) {
  const auto first = reinterpret_cast<uintptr_t>(address);
  return is_readable(first + bytes, kSlackBytes) && is_readable(first - kSlackBytes, kSlackBytes);
}

}  // namespace opwright::device
