#pragma once

#include <string>
#include <string_view>

namespace opwright::formats {

// A file that takes its place only once it is whole. Until then it has no name where the file
// system allows that, so that not even a killed process leaves a part of it.
class NewFile {
 public:
  explicit NewFile(std::string path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  size_t size() const { return size_; }
  void write(std::string_view bytes);
  void commit();

 private:
  std::string path_;
  std::string partial_;  // empty for a pipe or a device, which is written as it is
  bool has_name_ = false;
  int descriptor_ = -1;
  size_t size_ = 0;
};

}  // namespace opwright::formats
