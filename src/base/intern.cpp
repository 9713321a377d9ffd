#include "base/intern.h"

#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace opwright {

const void* intern(const void* data, size_t bytes) {
  static std::mutex mutex;
  static auto* const copies = new std::set<std::string, std::less<>>;
  const std::string_view wanted(static_cast<const char*>(data), bytes);
  const std::lock_guard lock(mutex);
  const auto found = copies->find(wanted);
  return (found != copies->end() ? found : copies->emplace(wanted).first)->data();
}

}  // namespace opwright
