// A source that asks which kind of core it is compiled for is compiled once for each, as for the
// chip. Its two texts travel as one, so that they are cached as one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "toolchain/files.h"

namespace opwright::toolchain {

// A kernel's body for cube cores is a function whose name has this in it.
inline constexpr std::string_view kCubeBodyMark = "_opwright_on_cube_";

struct CoreVariants {
  // Views `text`.
  static CoreVariants split(std::string_view text);
  std::string joined() const;

  std::optional<std::string_view> cube;
  std::string_view vector;  // with the host's code; or the only text
};

// Joins the variants' objects. Of the cube cores' object, only the kernels' bodies stay visible.
void join_variant_objects(const fs::path& cube, const fs::path& vector, const fs::path& output);

}  // namespace opwright::toolchain
