// Zip archives, as far as NumPy writes them: stored or deflated, and with 64-bit sizes.
#pragma once

#include <functional>
#include <vector>

#include "formats/new_file.h"

namespace opwright::formats {

// Checks each member against its checksum first.
void for_each_member(
    std::string_view archive,
    const std::function<void(std::string_view name, std::string_view contents)>& visit);

class ZipWriter {
 public:
  explicit ZipWriter(NewFile& file) : file_(file) {}

  // Stores the pieces as one member.
  void add(std::string_view name, const std::vector<std::string_view>& pieces);
  void finish();

 private:
  NewFile& file_;
  std::string directory_;
  uint64_t count_ = 0;
};

}  // namespace opwright::formats
