#include "ir/library_table.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/shared_library.h"

#define OW_QUOTED(name) OW_QUOTED_AS_IS(name)
#define OW_QUOTED_AS_IS(name) #name

namespace opwright::ir {
namespace {

constexpr size_t kMaxSignatures = 4096;

// Names go into generated code and macros.
std::string checked_name(std::string_view name) {
  const auto is_plain = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_');
  };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_plain))
    fail(OW_INVALID_ARGUMENT, "the name '{}' may hold only letters, digits and _", name);
  return std::string(name);
}

size_t input_named(const OpDef& op, std::string_view name) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (op.inputs[i].name == name) return i;
  }
  fail(OW_INVALID_ARGUMENT, "Follow names {}, which is no input", name);
}

// Turns the ports' lists of data types and formats into signatures. Plain lists go together by
// position, and free ones combine with everything.
class SignatureTable {
 public:
  SignatureTable(const OpDef& op, std::vector<const ow_port_def*> ports)
      : op_(op), ports_(std::move(ports)) {}

  std::vector<Signature> build() {
    for (const ow_port_def* port : ports_) {
      if ((port->flags & OW_PORT_FREE_DTYPES) == 0) rows_ = std::max(rows_, port->dtype_count);
      if ((port->flags & OW_PORT_FREE_FORMATS) == 0) rows_ = std::max(rows_, port->format_count);
    }
    signatures_.assign(rows_, Signature(ports_.size(), {OW_DTYPE_UNDEFINED, OW_FORMAT_ND}));
    for (size_t i = 0; i < ports_.size(); ++i) {
      const ow_port_def& port = *ports_[i];
      if (port.dtype_count == 0 && (port.flags & OW_PORT_FOLLOWS_DTYPE) == 0)
        fail(OW_INVALID_ARGUMENT, "{} has no DataType", port.name);
      fill(i, &ElementType::dtype, {port.dtypes, port.dtype_count}, OW_PORT_FREE_DTYPES);
      fill(i, &ElementType::format, {port.formats, port.format_count}, OW_PORT_FREE_FORMATS);
    }
    for (size_t i = 0; i < ports_.size(); ++i) follow(i);
    return distinct_and_known();
  }

 private:
  void fill(size_t port, int32_t ElementType::*field, std::span<const int32_t> values,
            ow_port_flag free) {
    if (values.empty()) return;
    const size_t before = signatures_.size();
    const bool is_free = op_.port(port).has(free);
    if (!is_free && values.size() != rows_ && values.size() != 1) {
      fail(OW_INVALID_ARGUMENT,
           "{} lists {} {}, but another list has {}. They go together by position",
           op_.port(port).name, values.size(),
           free == OW_PORT_FREE_DTYPES ? "data types" : "formats", rows_);
    }
    if (is_free && before * values.size() > kMaxSignatures)
      fail(OW_UNSUPPORTED, "its types combine in more than {} ways", kMaxSignatures);
    if (is_free) signatures_.resize(before * values.size());
    for (size_t row = signatures_.size(); row-- > 0;) {
      if (row >= before) signatures_[row] = signatures_[row % before];
      signatures_[row][port].*field = values[is_free ? row / before : row % values.size()];
    }
  }

  void follow(size_t port) {
    if (ports_[port]->followed == nullptr) return;
    const size_t leader = input_named(op_, ports_[port]->followed);
    for (Signature& row : signatures_) {
      if (op_.port(port).has(OW_PORT_FOLLOWS_DTYPE)) row[port].dtype = row[leader].dtype;
      if (op_.port(port).has(OW_PORT_FOLLOWS_FORMAT)) row[port].format = row[leader].format;
    }
  }

  // One with a type that no kernel can have, such as a string, is left out.
  std::vector<Signature> distinct_and_known() const {
    std::vector<Signature> kept;
    for (const Signature& row : signatures_) {
      const bool is_known = std::all_of(row.begin(), row.end(), [](const ElementType& type) {
        return ow_dtype_bits(type.dtype) > 0;
      });
      if (is_known && std::find(kept.begin(), kept.end(), row) == kept.end()) kept.push_back(row);
    }
    if (kept.empty()) fail(OW_UNSUPPORTED, "its data types are not supported");
    return kept;
  }

  const OpDef& op_;
  std::vector<const ow_port_def*> ports_;
  size_t rows_ = 1;
  std::vector<Signature> signatures_;
};

OpDef read(const ow_operator_def& definition) {
  if (definition.problem != nullptr)
    fail(OW_UNSUPPORTED, "{} is not supported", definition.problem);
  OpDef op{.name = checked_name(definition.name)};
  std::vector<const ow_port_def*> ports;
  const auto read_port = [&](const ow_port_def& port) {
    ports.push_back(&port);
    return Port{checked_name(port.name), static_cast<ow_arity>(port.arity), port.flags};
  };
  for (const auto& input : std::span(definition.inputs, definition.input_count))
    op.inputs.push_back(read_port(input));
  for (const auto& output : std::span(definition.outputs, definition.output_count)) {
    Port& port = op.outputs.emplace_back(read_port(output));
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      if (op.inputs[i].name == port.name) port.updated_input = i;
    }
    if (port.has(OW_PORT_FOLLOWS_SHAPE))
      port.input_of_same_shape = input_named(op, output.followed);
  }
  for (const auto& attribute : std::span(definition.attributes, definition.attribute_count)) {
    if (attribute.fallback.kind == OW_VALUE_ABSENT)
      fail(OW_INVALID_ARGUMENT, "the attribute {} needs a type, such as .Int()", attribute.name);
    op.attributes.push_back(
        {checked_name(attribute.name), attribute.is_required != 0, attribute.fallback});
  }
  op.signatures = SignatureTable(op, std::move(ports)).build();
  return op;
}

}  // namespace

void LibraryContents::add_file(const std::string& path) {
  void* entry = load_symbol(path, OW_QUOTED(OW_LIBRARY_ENTRY));
  if (entry == nullptr) {
    fail(OW_INVALID_ARGUMENT,
         "{} is no operator library. Make one with opwright build, from sources with OP_ADD", path);
  }
  add_table(reinterpret_cast<ow_library_entry>(entry), path);
}

void LibraryContents::add_table(ow_library_entry entry, const std::string& origin) {
  const ow_library_table& table = *entry();
  if (table.abi_version != OW_LIBRARY_ABI_VERSION) {
    fail(OW_INVALID_ARGUMENT,
         "{} was built for ABI version {} of operator libraries, but opwright {} reads version {}. "
         "Build it again with opwright build",
         origin, table.abi_version, OPWRIGHT_VERSION, OW_LIBRARY_ABI_VERSION);
  }
  for (const auto& op : std::span(table.operators, table.operator_count)) operators.push_back(&op);
  for (const auto& row : std::span(table.kernels, table.kernel_count)) kernels.push_back(&row);
  part_of_operator.resize(operators.size());
  for (size_t part = 0; part < table.part_count; ++part) {
    const size_t before = operators.size();
    add_table(table.parts[part], origin);
    std::fill(part_of_operator.begin() + static_cast<ptrdiff_t>(before), part_of_operator.end(),
              part);
  }
}

OpDef read_definition(const ow_operator_def& definition) {
  try {
    return read(definition);
  } catch (const Error& error) {
    fail(error.status(), "the OpDef of {}: {}", definition.name, error.what());
  }
}

}  // namespace opwright::ir
