#pragma once

#include <cstddef>

namespace opwright {

size_t page_bytes();

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

// Owns zeroed, anonymous memory. Pages cost nothing until they are touched.
class Pages {
 public:
  explicit Pages(size_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  unsigned char* data() const { return data_; }
  size_t size() const { return size_; }

  // Makes whole pages fault on any access.
  void forbid(size_t offset, size_t bytes) const;
  void prefer_huge_pages(bool prefers) const;

 private:
  unsigned char* data_;
  size_t size_;
};

}  // namespace opwright
