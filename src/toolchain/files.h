#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace opwright::toolchain {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);

void write_file(const fs::path& path, std::string_view contents);

// Keeps the time of a file that would not change, so that build tools do no needless work.
void update_file(const fs::path& path, std::string_view contents);

// 32 hexadecimal digits. Not proof against an adversary.
std::string digest(std::string_view bytes);

// Removed with its contents.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const fs::path& parent = fs::temp_directory_path());
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Blocks until no other process holds the same one.
class FileLock {
 public:
  explicit FileLock(const fs::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace opwright::toolchain
