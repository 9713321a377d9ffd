#include "oplib/library.h"

#include "ir/library_table.h"
#include "oplib/inference.h"

namespace opwright::oplib {
namespace {

bool serves(const ow_kernel_row& row, const ir::OpDef& op, const ir::Signature& signature) {
  if (op.name != row.operator_name || row.port_count != signature.size()) return false;
  for (size_t i = 0; i < signature.size(); ++i) {
    if (signature[i] != ir::ElementType{row.types[2 * i], row.types[2 * i + 1]}) return false;
  }
  return true;
}

}  // namespace

Library::Library(std::span<const std::string> paths, ow_library_entry linked) {
  ir::LibraryContents contents;
  for (const std::string& path : paths) contents.add_file(path);
  if (linked != nullptr) contents.add_table(linked, "a linked operator library");

  for (const ow_operator_def* host : contents.operators) {
    const auto op = std::make_shared<ir::OpDef>(ir::read_definition(*host));
    op->infer = [self = op.get(), host](const ow_call& call, std::span<ow_tensor_type> types) {
      infer(*self, *host, call, types);
    };
    Operator added{op, host, {}};
    size_t rows = 0;
    for (const ir::Signature& signature : op->signatures) {
      auto& kernels = added.kernels.emplace_back();
      for (const ow_kernel_row* row : contents.kernels) {
        if (serves(*row, *op, signature)) kernels.push_back(row->kernel);
      }
      rows += kernels.size();
    }
    // The build has skipped it, as being for another chip.
    if (rows == 0) continue;
    registry_.add(op);
    operators_.emplace(op->name, std::move(added));
  }
}

const Operator& Library::at(std::string_view name) const {
  return operators_.find(registry_.at(name)->name)->second;
}

}  // namespace opwright::oplib
