#include "toolchain/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "toolchain/signals.h"

namespace opwright::toolchain {

std::string read_file(const fs::path& path) {
  if (fs::is_directory(path))
    fail(OW_INVALID_ARGUMENT, "cannot read {}: it is a folder", path.string());
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail_with_errno("read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const fs::path& path, std::string_view contents) {
  const DeferredSignals signals;
  std::ofstream file(path, std::ios::binary);
  if (!file) fail_with_errno("write " + path.string());
  file << contents;
  file.close();
  if (file) return;
  const int cause = errno;
  std::error_code ignored;
  if (fs::is_regular_file(fs::symlink_status(path, ignored))) fs::remove(path, ignored);
  errno = cause;
  fail_with_errno("write " + path.string());
}

void update_file(const fs::path& path, std::string_view contents) {
  if (fs::exists(path) && read_file(path) == contents) return;
  fs::create_directories(fs::absolute(path).parent_path());
  const DeferredSignals signals;
  const fs::path partial = fmt::format("{}.{}", path.string(), getpid());
  write_file(partial, contents);
  fs::rename(partial, path);
}

// FNV-1a, 128 bits.
std::string digest(std::string_view bytes) {
  __extension__ using Wide = unsigned __int128;
  constexpr Wide kPrime = (Wide{1} << 88) + 0x13B;
  Wide hash = Wide{0x6c62272e07bb0142} << 64 | 0x62b821756295c58d;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * kPrime;
  return fmt::format("{:016x}{:016x}", static_cast<uint64_t>(hash),
                     static_cast<uint64_t>(hash >> 64));
}

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  std::string name = fs::absolute(parent / "opwright-XXXXXX").string();
  const DeferredSignals signals;
  if (mkdtemp(name.data()) == nullptr) fail_with_errno("create a folder in " + parent.string());
  path_ = name;
  defer_signals();
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  resume_signals();
}

FileLock::FileLock(const fs::path& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_with_errno("create " + path.string());
  while (flock(descriptor_, LOCK_EX) != 0) {
    if (errno != EINTR) fail_with_errno("lock " + path.string());
    unwind_if_signalled();
  }
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace opwright::toolchain
