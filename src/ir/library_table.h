// Reads what an operator library exports.
#pragma once

#include "ir/op_def.h"

namespace opwright::ir {

// All of it lasts as long as the process.
struct LibraryContents {
  std::vector<const ow_operator_def*> operators;
  std::vector<size_t> part_of_operator;  // which of a file's parts each is from
  std::vector<const ow_kernel_row*> kernels;

  // Loads the file, or its new contents if it has changed since.
  void add_file(const std::string& path);
  // `origin` names it in errors.
  void add_table(ow_library_entry entry, const std::string& origin);
};

// All but its `infer`. Throws if the definition contradicts itself.
OpDef read_definition(const ow_operator_def& definition);

}  // namespace opwright::ir
