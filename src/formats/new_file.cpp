#include "formats/new_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "base/error.h"

namespace opwright::formats {

namespace fs = std::filesystem;

NewFile::NewFile(std::string path) : path_(std::move(path)) {
  constexpr mode_t kAsUmaskAllows = 0666;
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!path_.empty()) {
    // A link stays one.
    if (fs::exists(status)) path_ = fs::canonical(path_).string();
    const fs::path folder = fs::absolute(path_).parent_path();
    partial_ = (folder / fmt::format(".opwright-{:08x}", std::random_device()())).string();
    if (fs::exists("/proc/self/fd", ignored))
      descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kAsUmaskAllows);
    has_name_ = descriptor_ < 0;
    if (has_name_)
      descriptor_ = open(partial_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kAsUmaskAllows);
  }
  if (path_.empty()) errno = ENOENT;
  if (descriptor_ < 0) fail_with_errno("write " + path_);
}

NewFile::~NewFile() {
  close(descriptor_);
  if (has_name_) unlink(partial_.c_str());
}

void NewFile::write(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_with_errno("write " + path_);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void NewFile::commit() {
  if (partial_.empty()) return;
  if (fsync(descriptor_) != 0) fail_with_errno("write " + path_);
  const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
  has_name_ = has_name_ || linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, partial_.c_str(),
                                  AT_SYMLINK_FOLLOW) == 0;
  if (!has_name_ || rename(partial_.c_str(), path_.c_str()) != 0) fail_with_errno("write " + path_);
  has_name_ = false;
}

}  // namespace opwright::formats
