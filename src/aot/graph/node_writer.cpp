#include "aot/graph/node_writer.h"

#include "ir/node_call.h"
#include "ops/builtins.h"

namespace opwright::aot {
namespace {

using ir::ValueId;

ir::Node litert_node(std::string key, const std::vector<ValueId>& inputs,
                     const ir::Settings& options, uint32_t traits) {
  ir::OpDef op = {.name = std::move(key),
                  .inputs = {{"inputs", OW_LIST}},
                  .outputs = {{"outputs", OW_LIST}},
                  .traits = traits | ir::kHasStatedTypes};
  for (const ir::Setting& option : options)
    op.attributes.push_back({option.name, true, {option.value.view().kind}});
  return make_node(std::make_shared<const ir::OpDef>(std::move(op)), {inputs}, options);
}

}  // namespace

void NodeWriter::append(ir::Node node, std::vector<ValueId> outputs) {
  node.name = old_.name;
  node.origin = old_.origin;
  node.outputs = std::move(outputs);
  graph_.nodes.push_back(std::move(node));
}

ValueId NodeWriter::append(ir::Node node, ir::Type type) {
  const ValueId output = graph_.add_value({std::move(type)}, old_.name);
  append(std::move(node), std::vector{output});
  return output;
}

ValueId NodeWriter::builtin(std::string_view key, ir::Ports ports, const ir::Settings& settings) {
  const ir::Node node = make_node(ops::all_operators().at(key), std::move(ports), settings);
  return append(node, infer_outputs(node, graph_)[0]);
}

ValueId NodeWriter::reshape(ValueId id, const ir::Dims& dims) {
  if (type_of(id).dims == dims) return id;
  return builtin("Reshape", {{id}, {graph_.add_value(ir::Array::of_wholes(dims))}});
}

ValueId NodeWriter::litert(std::string key, const std::vector<ValueId>& inputs,
                           const ir::Settings& options, ir::Type type) {
  return append(litert_node(std::move(key), inputs, options, ir::kPure), std::move(type));
}

void NodeWriter::run_time_litert(std::string key, const std::vector<ValueId>& inputs,
                                 const ir::Settings& options, std::vector<ValueId> outputs) {
  append(litert_node(std::move(key), inputs, options, 0), std::move(outputs));
}

}  // namespace opwright::aot
