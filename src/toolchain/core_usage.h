// Finds which kinds of core a kernel needs, from the declarations that it can reach by name.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "toolchain/tokenizer.h"

namespace opwright::toolchain {

// What a task type, __cube__ and __mix__ expand to, before an ow_block_shape in parentheses.
inline constexpr std::string_view kShapeMark = "__opwright_block_shape";

struct CoreUsage {
  // The ow_block_shape that follows.
  std::string_view block_shape() const;

  bool has_cube_work = false;
  bool has_vector_work = false;
  std::optional<size_t> shape_mark;  // the nearest to the kernel
};

// Views the tokens, which must outlive it.
class CoreUsageFinder {
 public:
  explicit CoreUsageFinder(const Tokens& tokens);

  // For the kernel that lies from `first` up to `end`.
  CoreUsage of(size_t first, size_t end) const;

 private:
  struct Range {
    size_t first;
    size_t end;
  };

  size_t end_of_declaration(size_t first) const;
  void add_declaration(const Range& range);
  std::vector<std::string_view> declared_names(const Range& range) const;
  void note(size_t index, CoreUsage& usage) const;

  const Tokens& tokens_;
  // A class stands for all of its members, wherever they are defined.
  std::map<std::string_view, std::vector<Range>> declarations_;
  std::set<std::string_view> classes_;
  std::set<std::string_view> device_functions_;
};

}  // namespace opwright::toolchain
