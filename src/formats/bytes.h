// The contents of a file, and the little-endian numbers in them.
#pragma once

#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace opwright::formats {

static_assert(std::endian::native == std::endian::little);

// Copies share the memory. Thread-safe.
class Bytes {
 public:
  // Throws if it is empty, a pointer of Git LFS, or cannot be read. A pipe is read whole.
  static Bytes of_file(const std::string& path);
  static Bytes copy_of(std::string_view bytes);

  std::string_view all() const { return all_; }
  // It keeps the whole. When it ends, a file's pages within it go back to the system.
  std::shared_ptr<void> share(std::string_view part) const;
  // They are read again where they are needed.
  void drop_pages(std::string_view part) const;

 private:
  std::shared_ptr<const void> owner_;
  std::string_view all_;
  bool is_mapped_ = false;
};

// Throws where the bytes end too soon.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes, size_t first = 0) : rest_(bytes) { take(first); }

  std::string_view rest() const { return rest_; }

  std::string_view take(size_t count) {
    if (count > rest_.size()) fail(OW_INVALID_ARGUMENT, "it is cut short, or corrupt");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename T>
  T number() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
};

template <typename T>
void append_number(std::string& bytes, std::type_identity_t<T> value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Puts "<subject>: " before the message of an Error.
template <typename Function>
auto about(std::string_view subject, Function function) {
  try {
    return function();
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}: {}", subject, error.what()), error.hazard());
  }
}

}  // namespace opwright::formats
