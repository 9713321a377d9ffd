#include "litert/reader.h"

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "ir/settings.h"
#include "litert/schema.h"
#include "litert/tensors.h"

namespace opwright::litert {
namespace {

enum ModelSlot { kVersion, kCodes, kSubgraphs, kBuffers = 4 };
enum CodeSlot { kOldCode, kCustomName, kCode = 3 };
enum SubgraphSlot { kTensors, kGraphInputs, kGraphOutputs, kOperators, kGraphName };
enum OperatorSlot {
  kCodeIndex,
  kInputs,
  kOutputs,
  kOptionsTag,
  kOptions,
  kCustomOptions,
  kIntermediates = 8,
  kLargeOptionsOffset,
  kLargeOptionsSize
};

uint32_t traits_of(std::string_view key) {
  if (key == "IF" || key == "WHILE" || key == "CALL_ONCE" || key == "ASSIGN_VARIABLE")
    return ir::kHasEffects;
  if (key == "VAR_HANDLE" || key == "READ_VARIABLE") return 0;
  return key == "SHAPE" || key == "RANK" ? ir::kPure | ir::kReadsOnlyShapes : ir::kPure;
}

template <typename Items>
const auto& item(const Items& items, int64_t index, std::string_view kind) {
  if (index < 0 || index >= std::ssize(items))
    fail(OW_INVALID_ARGUMENT, "it names the {} {}, but there are {}", kind, index, items.size());
  return items[index];
}

// Older converters leave the -1 of a new shape in the output's.
void settle_open_size(const ir::Node& reshape, ir::Graph& graph) {
  if (reshape.inputs.empty() || reshape.outputs.empty()) return;
  ir::Dims& dims = graph.values[reshape.outputs[0]].type.dims;
  const auto open = std::ranges::find(dims, ir::kUnknown);
  if (open == dims.end()) return;
  *open = 1;
  const int64_t count = ir::count_of(graph.values[reshape.inputs[0]].type.dims);
  const int64_t others = ir::count_of(dims);
  *open = count >= 0 && others > 0 ? count / others : ir::kUnknown;
}

// What is known of a subgraph's tensors as its operators are read.
class Tensors {
 public:
  explicit Tensors(ir::Graph& graph) : graph_(graph), is_written_(graph.values.size()) {
    absent_ = graph.add_value({});
    for (const ir::Variable& variable : graph.variables) is_written_[variable.current] = true;
  }

  ir::ValueId read(int32_t index) const {
    if (index == -1) return absent_;
    if (is_unwritten(index))
      fail(OW_INVALID_ARGUMENT, "the tensor {} is read before it is written",
           graph_.values[index].name);
    return index;
  }

  // Compilers for accelerators pass a custom operator its working memory as an input that nothing
  // writes. That becomes a variable.
  ir::ValueId read_or_reserve(int32_t index) {
    if (index != -1 && is_unwritten(index) &&
        graph_.values[index].type.dtype != OW_DTYPE_UNDEFINED) {
      const auto id = static_cast<ir::ValueId>(index);
      is_written_[id] = true;
      graph_.variables.insert(
          std::ranges::upper_bound(graph_.variables, id, {}, &ir::Variable::current),
          {id, id, {graph_.values[id].type}});
    }
    return read(index);
  }

  ir::ValueId write(int32_t index) {
    if (item(is_written_, index, "tensor") != 0)
      fail(OW_INVALID_ARGUMENT, "the tensor {} is written twice", graph_.values[index].name);
    is_written_[index] = true;
    graph_.values[index].data.reset();
    return index;
  }

  // Several operators may name the same one, for its quantisation.
  ir::ValueId intermediate(int32_t index) {
    item(is_written_, index, "tensor");
    const ir::Value value = graph_.values[index];
    return graph_.add_value({value.type}, value.name);
  }

  bool is_variable(ir::ValueId id) const {
    return std::ranges::binary_search(graph_.variables, id, {}, &ir::Variable::current);
  }

 private:
  bool is_unwritten(int32_t index) const {
    return item(is_written_, index, "tensor") == 0 && !graph_.values[index].data &&
           ir::count_of(graph_.values[index].type.dims) > 0;
  }

  ir::Graph& graph_;
  std::vector<uint8_t> is_written_;
  ir::ValueId absent_;
};

class Reader {
 public:
  explicit Reader(const formats::Bytes& file) : file_(file) {
    constexpr uint32_t kSchemaVersion = 3;
    const Table model = Table::root_of(file.all());
    if (const auto version = model.number<uint32_t>(kVersion); version != kSchemaVersion)
      fail(OW_UNSUPPORTED, "its schema has the version {}, not {}", version, kSchemaVersion);
    codes_ = model.tables(kCodes);
    subgraphs_ = model.tables(kSubgraphs);
    buffers_ = model.tables(kBuffers);
  }

  std::shared_ptr<const ir::Graph> subgraph(int32_t index) {
    constexpr size_t kMostDepth = 32;
    const Table& table = item(subgraphs_, index, "subgraph");
    const auto [entry, is_new] = graphs_.try_emplace(index);
    if (is_new) {
      if (++depth_ > kMostDepth) fail(OW_UNSUPPORTED, "its subgraphs are nested too deeply");
      entry->second = std::make_shared<ir::Graph>(read_graph(table, index));
      --depth_;
    }
    if (!entry->second) fail(OW_UNSUPPORTED, "the subgraph {} calls itself", index);
    return entry->second;
  }

 private:
  ir::Graph read_graph(const Table& table, int32_t index) {
    ir::Graph graph = {std::string(table.bytes(kGraphName))};
    for (const Table& tensor : table.tables(kTensors)) add_tensor(tensor, buffers_, file_, graph);
    Tensors tensors(graph);
    for (const int32_t input : table.numbers<int32_t>(kGraphInputs))
      graph.inputs.push_back(tensors.write(input));
    for (const Table& each : table.tables(kOperators)) {
      const size_t position = graph.nodes.size();
      ir::Node node = formats::about(fmt::format("operator {}", position),
                                     [&] { return read_node(each, tensors); });
      node.name = fmt::format("{}_{}", ascii::lower_case(node.op->name), position);
      if (index != 0) node.name += fmt::format("_in_{}", index);
      if (node.op->name == "RESHAPE") settle_open_size(node, graph);
      graph.nodes.push_back(std::move(node));
    }
    for (const int32_t output : table.numbers<int32_t>(kGraphOutputs))
      graph.outputs.push_back(tensors.read(output));
    for (const ir::Value& value : graph.values) {
      if (!value.type.is_static())
        fail(OW_INVALID_ARGUMENT, "the tensor {} is {}, with a size left open", value.name,
             describe(value.type));
    }
    return graph;
  }

  ir::Node read_node(const Table& table, Tensors& tensors) {
    const Table& code = item(codes_, table.number<uint32_t>(kCodeIndex), "operator code");
    const int32_t builtin =
        std::max<int32_t>(code.number<int8_t>(kOldCode), code.number<int32_t>(kCode));
    ir::OpDef op = {operator_name(builtin), {{"inputs", OW_LIST}}, {{"outputs", OW_LIST}}};
    ir::Settings settings;
    if (builtin == kCustomCode) {
      op.name = custom_code_to_op_key(code.bytes(kCustomName));
      op.traits = ir::kHasEffects;
      settings = {{"custom_code", code.bytes(kCustomName)},
                  {"custom_options", custom_options(table)}};
    } else {
      op.traits = traits_of(op.name);
      settings = builtin_options(table, op.name);
    }

    ir::Node node;
    for (const int32_t input : table.numbers<int32_t>(kInputs)) {
      node.inputs.push_back(builtin == kCustomCode ? tensors.read_or_reserve(input)
                                                   : tensors.read(input));
      if (tensors.is_variable(node.inputs.back())) op.traits = ir::kHasEffects;
    }
    node.input_counts = {static_cast<uint32_t>(node.inputs.size())};
    for (const int32_t output : table.numbers<int32_t>(kOutputs))
      node.outputs.push_back(tensors.write(output));
    if (op.name == "UNIDIRECTIONAL_SEQUENCE_LSTM") {
      for (const int32_t each : table.numbers<int32_t>(kIntermediates))
        node.outputs.push_back(tensors.intermediate(each));
    }
    if (node.outputs.empty()) op.traits &= ~ir::kPure;
    for (ir::Setting& setting : settings) {
      op.attributes.push_back({setting.name, true, {setting.value.view().kind}});
      node.attributes.push_back(std::move(setting.value));
    }
    op.traits |= ir::kHasStatedTypes;
    node.op = std::make_shared<ir::OpDef>(std::move(op));
    return node;
  }

  std::string_view custom_options(const Table& table) const {
    const auto offset = table.number<uint64_t>(kLargeOptionsOffset);
    if (offset <= 1) return table.bytes(kCustomOptions);
    return formats::Cursor(file_.all(), offset).take(table.number<uint64_t>(kLargeOptionsSize));
  }

  ir::Settings builtin_options(const Table& table, const std::string& key) {
    constexpr int kNoSlot = 1000;
    const Options& schema = options_of(key);
    const bool has_options = schema.tag != 0 && table.number<uint8_t>(kOptionsTag) == schema.tag;
    const Table options = table.table(has_options ? kOptions : kNoSlot);
    ir::Settings settings;
    for (const Field& field : schema.fields)
      settings.push_back(setting_of(options, static_cast<int>(settings.size()), field));
    // For a PAD to be fused into.
    if (key == "CONV_2D" || key == "DEPTHWISE_CONV_2D") settings.emplace_back("pads", ir::Dims());
    return settings;
  }

  ir::Setting setting_of(const Table& options, int slot, const Field& field) {
    const std::string name(field.name);
    switch (field.kind) {
      case Field::kByte:
        return {name, options.number<uint8_t>(slot, field.fallback)};
      case Field::kWhole:
        return {name, options.number<int32_t>(slot, field.fallback)};
      case Field::kReal:
        return {name, double{options.number<float>(slot)}};
      case Field::kText:
        return {name, options.bytes(slot)};
      case Field::kSubgraph:
        return {name, ir::AttributeValue(subgraph(options.number<int32_t>(slot)))};
      case Field::kWholes:
        break;
    }
    const std::vector<int32_t> wholes = options.numbers<int32_t>(slot);
    return {name, ir::Dims(wholes.begin(), wholes.end())};
  }

  const formats::Bytes& file_;
  std::vector<Table> codes_;
  std::vector<Table> subgraphs_;
  std::vector<Table> buffers_;
  std::map<int32_t, std::shared_ptr<const ir::Graph>> graphs_;  // null while it is being read
  size_t depth_ = 0;
};

}  // namespace

std::string custom_code_to_op_key(std::string_view code) {
  std::string key = ascii::upper_case(code);
  for (char& each : key) each = each == '-' || each == ' ' ? '_' : each;
  constexpr std::string_view kBlanks = "\t\n\v\f\r";
  key.erase(key.find_last_not_of(kBlanks) + 1);
  key.erase(0, key.find_first_not_of(kBlanks));
  // It must not be taken for the built-in operator of that name.
  return is_builtin(key) ? "CUSTOM_" + key : key;
}

ir::Graph read_model(const formats::Bytes& bytes) {
  if (!is_litert(bytes.all())) fail(OW_INVALID_ARGUMENT, "it is no LiteRT model");
  return *Reader(bytes).subgraph(0);
}

}  // namespace opwright::litert
