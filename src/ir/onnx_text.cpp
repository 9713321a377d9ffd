#include <fmt/ranges.h>

#include <atomic>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "ir/describe.h"
#include "ir/print.h"

namespace opwright::ir {
namespace {

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char byte : text) {
    const bool is_plain = byte >= ' ' && byte < 127 && byte != '"' && byte != '\\';
    result += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return result + '"';
}

// TensorProto.DataType counts these from 1. The gap is for strings.
int onnx_type_of(int32_t dtype) {
  constexpr int32_t kOrder[] = {
      OW_DTYPE_FLOAT32, OW_DTYPE_UINT8,     OW_DTYPE_INT8,       OW_DTYPE_UINT16,
      OW_DTYPE_INT16,   OW_DTYPE_INT32,     OW_DTYPE_INT64,      OW_DTYPE_UNDEFINED,
      OW_DTYPE_BOOL,    OW_DTYPE_FLOAT16,   OW_DTYPE_FLOAT64,    OW_DTYPE_UINT32,
      OW_DTYPE_UINT64,  OW_DTYPE_COMPLEX64, OW_DTYPE_COMPLEX128, OW_DTYPE_BFLOAT16};
  const auto* found = std::find(std::begin(kOrder), std::end(kOrder), dtype);
  return found == std::end(kOrder) ? 0 : static_cast<int>(found - kOrder) + 1;
}

class Writer {
 public:
  // Names are unique in the whole model, so those of a body have a prefix.
  Writer(const Graph& graph, std::string prefix)
      : graph_(graph), prefix_(std::move(prefix)), is_written_(graph.values.size()) {}

  std::string write() {
    text_ = fmt::format("name: {}\n", quote(prefix_ + graph_.name));
    for (const ValueId source : graph_.sources()) write_value("input", source);
    for (const ValueId result : graph_.results()) write_value("output", result);
    for (const Node& node : graph_.nodes) write_node(node);
    return text_;
  }

 private:
  std::string name_of(ValueId id) const {
    const std::string& name = graph_.values[id].name;
    return quote(prefix_ + (name.empty() ? fmt::format("constant:{}", id) : name));
  }

  void write_value(const char* role, ValueId id) {
    write_if_constant(id);
    const Type& type = graph_.values[id].type;
    std::string dims;
    for (const int64_t size : type.dims)
      dims += size == kUnknown ? "dim { } " : fmt::format("dim {{ dim_value: {} }} ", size);
    text_ +=
        fmt::format("{} {{ name: {} type {{ tensor_type {{ elem_type: {} shape {{ {}}} }} }} }}\n",
                    role, name_of(id), onnx_type_of(type.dtype), dims);
  }

  void write_if_constant(ValueId id) {
    constexpr size_t kMostBytes = 1024;
    const Value& value = graph_.values[id];
    if (!value.data || is_written_[id]) return;
    is_written_[id] = true;
    std::string fields;
    for (const int64_t size : value.type.dims) fields += fmt::format("dims: {} ", size);
    if (value.type.bytes() <= kMostBytes)
      fields +=
          "raw_data: " + quote({static_cast<const char*>(value.data.get()), value.type.bytes()});
    text_ += fmt::format("initializer {{ name: {} data_type: {} {} }}\n", name_of(id),
                         onnx_type_of(value.type.dtype), fields);
  }

  std::string fields_of(const AttributeValue& attribute, const std::string& scope) const {
    const ow_value& value = attribute.view();
    if (const auto body = attribute.graph())
      return fmt::format("type: GRAPH g {{\n{}}}", Writer(*body, scope).write());
    if (value.kind == OW_VALUE_INT) return "type: INT i: " + describe(value);
    if (value.kind == OW_VALUE_FLOAT) return "type: FLOAT f: " + describe(value);
    if (value.kind == OW_VALUE_INTS) return "type: INTS ints: " + describe(value);
    if (value.kind == OW_VALUE_TEXT)
      return "type: STRING s: " + quote({static_cast<const char*>(value.data), value.count});
    return "type: STRING s: " + quote(describe(value));
  }

  void write_node(const Node& node) {
    std::string fields;
    for (const ValueId input : node.inputs) {
      write_if_constant(input);
      fields += fmt::format("  input: {}\n", name_of(input));
    }
    for (const ValueId output : node.outputs) {
      write_value("value_info", output);
      fields += fmt::format("  output: {}\n", name_of(output));
    }
    for (size_t i = 0; i < node.attributes.size(); ++i) {
      const std::string& name = node.op->attributes[i].name;
      fields += fmt::format(
          "  attribute {{ name: {} {} }}\n", quote(name),
          fields_of(node.attributes[i], fmt::format("{}{}/{}/", prefix_, node.name, name)));
    }
    std::string awaited;
    for (const ValueId earlier : node.after) awaited += " strings: " + name_of(earlier);
    if (!awaited.empty())
      fields += fmt::format("  attribute {{ name: \"after\" type: STRINGS{} }}\n", awaited);
    text_ += fmt::format(
        "node {{\n  name: {}\n  op_type: {}\n  domain: \"opwright\"\n  doc_string: {}\n{}}}\n",
        quote(prefix_ + node.name), quote(node.op->name), quote(node.origin), fields);
  }

  const Graph& graph_;
  const std::string prefix_;
  std::vector<bool> is_written_;
  std::string text_;
};

}  // namespace

std::string as_onnx_text(const Graph& graph) {
  return fmt::format(
      "ir_version: 8\nproducer_name: \"opwright\"\nopset_import {{ domain: \"opwright\" version: 1 "
      "}}\ngraph {{\n{}}}\n",
      Writer(graph, "").write());
}

std::string dump(const Graph& graph, const std::string& folder, const std::string& label) {
  constexpr size_t kLongestLabel = 100;
  static std::atomic<uint32_t> serial = 0;
  std::string plain = label.substr(0, kLongestLabel);
  for (char& letter : plain)
    letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  std::string path =
      std::filesystem::path(folder) / fmt::format("ge_onnx_{:05}_{}.pbtxt", serial++, plain);
  std::ofstream file(path);
  if (!(file << as_onnx_text(graph) << std::flush)) fail_with_errno("write " + path);
  return path;
}

}  // namespace opwright::ir
