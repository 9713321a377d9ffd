#include "formats/owm.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/pages.h"
#include "formats/new_file.h"
#include "ir/node_call.h"
#include "ir/settings.h"
#include "ops/builtins.h"

namespace opwright::formats {
namespace {

using ir::element_bytes;
using ir::ValueId;

constexpr std::string_view kMagic = "OWM\x1a";
constexpr uint32_t kVersion = 1;
constexpr size_t kHeaderBytes = 16;
constexpr size_t kAlignment = 64;
constexpr int kDeepestGraph = 100;

class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

// Values are numbered as they appear: the inputs, the constants, and then each node's outputs.
class Writer {
 public:
  void ports(std::span<const ModelPort> all) {
    number(all.size());
    for (const ModelPort& port : all) {
      text(port.name);
      type(port.type);
      for (const std::string& name : port.size_names) text(name);
    }
  }

  void graph(const ir::Graph& graph) {
    std::map<ValueId, size_t> numbers;
    const auto introduce = [&](ValueId id) { numbers.emplace(id, numbers.size()); };
    const auto list = [&](const std::vector<ValueId>& ids) {
      number(ids.size());
      for (const ValueId id : ids) number(numbers.at(id));
    };
    text(graph.name);
    number(graph.inputs.size());
    for (const ValueId id : graph.inputs) {
      introduce(id);
      text(graph.values[id].name);
      type(graph.values[id].type);
    }
    number(std::ranges::count_if(graph.values,
                                 [](const ir::Value& value) { return value.data != nullptr; }));
    for (ValueId id = 0; id < graph.values.size(); ++id) {
      if (!graph.values[id].data) continue;
      introduce(id);
      type(graph.values[id].type);
      constants.push_back(&graph.values[id]);
    }
    number(graph.nodes.size());
    for (const ir::Node& node : graph.nodes) {
      for (const std::string& each : {node.op->name, node.name, node.origin}) text(each);
      number(node.op->has(ir::kFromLibrary) ? 1 : 0);
      number(node.input_counts.size());
      for (size_t port = 0; const std::vector<ValueId>& inputs : node.ports()) {
        text(node.op->inputs[port++].name);
        list(inputs);
      }
      number(node.attributes.size());
      for (size_t i = 0; i < node.attributes.size(); ++i) {
        text(node.op->attributes[i].name);
        value(node.attributes[i].view());
      }
      number(node.outputs.size());
      std::ranges::for_each(node.outputs, introduce);
    }
    list(graph.outputs);
  }

  std::string description;
  std::vector<const ir::Array*> constants;

 private:
  void number(uint64_t value) { append_number<uint64_t>(description, value); }

  void text(std::string_view value) {
    number(value.size());
    description += value;
  }

  void type(const ir::Type& value) {
    number(value.dtype);
    number(value.dims.size());
    for (const int64_t size : value.dims) number(size);
  }

  void value(const ow_value& given) {
    number(given.kind);
    if (given.kind == OW_VALUE_GRAPH) return graph(*static_cast<const ir::Graph*>(given.data));
    if (given.kind != OW_VALUE_INT_LISTS)
      return text({static_cast<const char*>(given.data), given.count * element_bytes(given.kind)});
    number(given.count);
    for (const ow_value& list : std::span(static_cast<const ow_value*>(given.data), given.count))
      value(list);
  }
};

class Reader {
 public:
  Reader(const Bytes& file, std::string_view description, std::string_view constants,
         const ir::Registry& users)
      : file_(file), description_(description), constants_(constants), users_(users) {}

  std::vector<ModelPort> ports() {
    std::vector<ModelPort> all(count());
    for (ModelPort& port : all) {
      port.name = text();
      port.type = type();
      for (size_t axis = 0; axis < port.type.dims.size(); ++axis)
        port.size_names.emplace_back(text());
    }
    return all;
  }

  ir::Graph graph(int depth) {
    require(depth < kDeepestGraph);
    ir::Graph graph = {.name = std::string(text())};
    for (size_t left = count(); left > 0; --left) {
      const std::string name(text());
      graph.inputs.push_back(graph.add_value({type()}, name));
    }
    for (size_t left = count(); left > 0; --left) {
      const ir::Type found = type();
      graph.add_value({found, file_.share(constants_.take(round_up(found.bytes(), kAlignment)))});
    }
    for (size_t left = count(); left > 0; --left) graph.nodes.push_back(node(graph, depth));
    // Each output has a node of its own.
    std::vector<uint32_t> producers = graph.producers();
    for (const ValueId output : graph.outputs = list(graph))
      require(std::exchange(producers[output], ir::kNoNode) != ir::kNoNode);
    return graph;
  }

  static void require(bool holds) {
    if (!holds) fail(OW_INVALID_ARGUMENT, "its contents are corrupt");
  }

 private:
  uint64_t number() { return description_.number<uint64_t>(); }
  std::string_view text() { return description_.take(number()); }

  // Of things that each take a number or more.
  size_t count() {
    const uint64_t value = number();
    require(value <= description_.rest().size() / sizeof value);
    return value;
  }

  ir::Type type() {
    ir::Type found = {static_cast<int32_t>(number()), ir::Dims(count())};
    for (int64_t& size : found.dims)
      require((size = static_cast<int64_t>(number())) >= ir::kUnknown);
    require(ow_dtype_bits(found.dtype) > 0 && found.dims.size() <= OW_MAX_RANK);
    return found;
  }

  std::vector<ValueId> list(const ir::Graph& graph) {
    std::vector<ValueId> ids(count());
    for (ValueId& id : ids) require((id = number()) < graph.values.size());
    return ids;
  }

  ir::AttributeValue value(int depth) {
    const auto kind = static_cast<uint32_t>(number());
    require(kind > OW_VALUE_ABSENT && kind <= OW_VALUE_GRAPH && depth < kDeepestGraph);
    if (kind == OW_VALUE_GRAPH)
      return ir::AttributeValue(std::make_shared<const ir::Graph>(graph(depth + 1)));
    if (kind == OW_VALUE_INT_LISTS) {
      std::vector<ir::AttributeValue> lists(count());
      std::vector<ow_value> views;
      for (ir::AttributeValue& each : lists)
        require(views.emplace_back((each = value(depth + 1)).view()).kind == OW_VALUE_INTS);
      return ir::AttributeValue({kind, views.size(), views.data()});
    }
    const std::string_view bytes = text();
    require(kind >= OW_VALUE_TEXT || bytes.size() == element_bytes(kind));
    return ir::AttributeValue({kind, bytes.size() / element_bytes(kind), bytes.data()});
  }

  std::shared_ptr<const ir::OpDef> operator_named(std::string_view name, bool is_users) const {
    const ir::Registry& registry = is_users ? users_ : ops::all_operators();
    if (registry.entries().contains(name)) return registry.at(name);
    if (is_users)
      fail(OW_UNSUPPORTED,
           "it needs the custom operator {}; name its library with --ops, or ops=", name);
    fail(OW_UNSUPPORTED, "it needs the operator {} of a newer opwright", name);
  }

  ir::Node node(ir::Graph& graph, int depth) {
    const std::string_view op_name = text();
    const std::string_view name = text();
    const std::string_view origin = text();
    const auto op = operator_named(op_name, number() != 0);
    ir::Ports inputs(op->inputs.size());
    for (size_t left = count(); left > 0; --left) {
      const std::string_view port = text();
      const auto found = std::ranges::find(op->inputs, port, &ir::Port::name);
      if (found == op->inputs.end()) fail(OW_INVALID_ARGUMENT, "{} has no input {}", op_name, port);
      inputs[found - op->inputs.begin()] = list(graph);
    }
    ir::Settings settings;
    for (size_t left = count(); left > 0; --left) {
      const std::string key(text());
      settings.emplace_back(key, value(depth));
    }
    ir::Node node = about(op_name, [&] { return make_node(op, std::move(inputs), settings); });
    node.name = name;
    node.origin = origin;
    for (ir::Type& each : at_node(node, [&] { return infer_outputs(node, graph); })) {
      const size_t place = node.outputs.size();
      node.outputs.push_back(graph.add_value(
          {std::move(each)}, place == 0 ? node.name : fmt::format("{}:{}", name, place)));
    }
    require(number() == node.outputs.size() && !node.outputs.empty());
    return node;
  }

  const Bytes& file_;
  Cursor description_;
  Cursor constants_;
  const ir::Registry& users_;
};

// A piece at a time, so that the whole file is never in memory for this.
void verify(const Bytes& file, std::string_view contents, uint64_t stated) {
  constexpr size_t kPiece = size_t{8} << 20;
  Checksum checksum;
  for (size_t done = 0; done < contents.size(); done += kPiece) {
    checksum.add(contents.substr(done, kPiece));
    file.drop_pages(contents.substr(done, kPiece));
  }
  if (checksum.value() != stated)
    fail(OW_INVALID_ARGUMENT, "it is cut short, or corrupt: its checksum differs");
}

}  // namespace

bool is_owm(std::string_view bytes) { return bytes.starts_with(kMagic); }

CompiledModel read_owm(const Bytes& file, const ir::Registry& users) {
  Cursor header(file.all(), kMagic.size());
  if (const auto version = header.number<uint32_t>(); version != kVersion)
    fail(OW_UNSUPPORTED, "it has version {} of the .owm format, and this opwright reads up to {}",
         version, kVersion);
  const auto length = header.number<uint64_t>();
  const std::string_view contents = file.all().substr(0, file.all().size() - sizeof(uint64_t));
  verify(file, contents, Cursor(file.all(), contents.size()).number<uint64_t>());
  const std::string_view description = header.take(length);
  Reader reader(file, description,
                Cursor(contents, round_up(kHeaderBytes + length, kAlignment)).rest(), users);
  CompiledModel model = {reader.ports(), reader.ports(), reader.graph(0)};
  const auto is_stated = [&](const ModelPort& port, ValueId id) {
    return port.type.agrees_with(model.graph.values[id].type);
  };
  Reader::require(std::ranges::equal(model.inputs, model.graph.inputs, is_stated) &&
                  model.outputs.size() == model.graph.outputs.size());
  return model;
}

void write_owm(const std::string& path, std::span<const ModelPort> inputs,
               std::span<const ModelPort> outputs, const ir::Graph& graph) {
  Writer writer;
  writer.ports(inputs);
  writer.ports(outputs);
  writer.graph(graph);
  std::string head(kMagic);
  append_number<uint32_t>(head, kVersion);
  append_number<uint64_t>(head, writer.description.size());
  NewFile file(path);
  Checksum checksum;
  const auto write = [&](std::string_view bytes) {
    const std::string padding(-bytes.size() % kAlignment, '\0');
    for (const std::string_view piece : {bytes, std::string_view(padding)}) {
      checksum.add(piece);
      file.write(piece);
    }
  };
  write(head + writer.description);
  for (const ir::Array* constant : writer.constants)
    write({static_cast<const char*>(constant->data.get()), constant->type.bytes()});
  std::string tail;
  append_number<uint64_t>(tail, checksum.value());
  file.write(tail);
  file.commit();
}

}  // namespace opwright::formats
