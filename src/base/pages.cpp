#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

namespace opwright {

size_t page_bytes() {
  static const auto bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

Pages::Pages(size_t bytes) : size_(round_up(bytes, page_bytes())) {
  void* address = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) fail_with_errno(fmt::format("allocate {} bytes", bytes));
  data_ = static_cast<unsigned char*>(address);
}

Pages::~Pages() { munmap(data_, size_); }

void Pages::forbid(size_t offset, size_t bytes) const {
  if (mprotect(data_ + offset, bytes, PROT_NONE) != 0) fail_with_errno("place a guard page");
}

void Pages::prefer_huge_pages(bool prefers) const {
  madvise(data_, size_, prefers ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

}  // namespace opwright
