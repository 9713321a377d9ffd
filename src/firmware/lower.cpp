#include "firmware/lower.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "firmware/assembler.h"
#include "formats/bytes.h"

namespace opwright::firmware {
namespace {

std::string title_of(const Operation& operation) {
  if (!operation.has("custom_code")) return operation.key();
  return fmt::format("the custom operator '{}'", operation.text("custom_code"));
}

}  // namespace

const Tensor& Assembler::tensor_of(ir::ValueId id) {
  std::optional<Tensor>& tensor = frame_->tensors[id];
  if (tensor) return *tensor;
  const ir::Value& value = frame_->graph.values[id];
  if (value.type.dtype == OW_DTYPE_UNDEFINED) return tensor.emplace();
  require(value.data || value.type.bytes() == 0, "the tensor {} is read before it is written",
          value.name);
  ir::Array array = {value.type, value.data ? value.data : ir::Array::make(value.type).data};
  return tensor.emplace(constant(value.name, std::move(array)));
}

Operation Assembler::operation_of(const ir::Node& node) {
  std::vector<Tensor> inputs;
  for (const std::vector<ir::ValueId>& port : node.ports()) {
    if (port.empty() && !node.op->has(ir::kHasStatedTypes)) inputs.emplace_back();
    for (const ir::ValueId input : port) inputs.push_back(tensor_of(input));
  }
  std::vector<Tensor> outputs;
  for (const ir::ValueId id : node.outputs) {
    const ir::Value& value = frame_->graph.values[id];
    if (!value.type.is_static())
      fail(OW_UNSUPPORTED, "the shape of its output {} is not fixed", describe(value.type));
    std::optional<Tensor>& tensor = frame_->tensors[id];
    if (!tensor && value.type.dtype != OW_DTYPE_UNDEFINED)
      tensor = add_buffer(Role::kActivation, {value.type}, value.name);
    outputs.push_back(tensor.value_or(Tensor()));
  }
  return {*this, node, std::move(inputs), std::move(outputs)};
}

void Assembler::finish_step(const Operation& operation) {
  Step& last = step();
  const size_t absorbed = frame_->absorbed;
  const Operation& writer = absorbed > 0 ? frame_->followers[absorbed - 1] : operation;
  if (absorbed > 0) {
    // In x + conv(x), the addition could overwrite x, but the convolution still needs it.
    for (const Tensor& input : operation.inputs()) std::erase(last.overwritable, input.buffer);
  }
  const auto first =
      std::ranges::find(last.writes, writer.outputs().empty() ? kNoBuffer : writer.output().buffer);
  if (first != last.writes.end()) {
    std::iter_swap(last.writes.begin(), first);
  } else {
    last.overwritable.clear();
    last.trails.clear();
  }
  for (size_t i = 0; i < writer.outputs().size() && frame_->is_main; ++i) {
    if (std::ranges::count(last.writes, writer.output(i).buffer) > 0)
      last.results.push_back(port_of(writer.output(i), writer.node().outputs[i]));
  }
  if (last.calls.empty() && !last.external) program_.steps.pop_back();
}

void Assembler::lower_operator(Operation& operation) {
  const auto lowering = lowerings_.find(operation.key());
  if (lowering == lowerings_.end()) {
    auto& reasons = lacks_[title_of(operation)];
    if (operation.has("custom_code")) reasons.insert("it needs its library (--ops, or ops=)");
    return;
  }
  begin_step(StepKind::kOperator, &operation.node());
  try {
    lowering->second(operation);
  } catch (const Error& error) {
    if (error.status() != OW_UNSUPPORTED) throw;
    lacks_[title_of(operation)].insert(error.what());
  }
  finish_step(operation);
}

void Assembler::lower_node(const ir::Node& node) {
  // A subgraph is lowered anew for each use, which nesting multiplies.
  constexpr size_t kMostNodes = 200'000;
  if (++lowered_nodes_ > kMostNodes)
    fail(OW_UNSUPPORTED, "the model has more than {} operators", kMostNodes);
  frame_->followers.clear();
  frame_->absorbed = 0;
  frame_->owned.clear();
  formats::about(describe(node), [&] {
    Operation operation = operation_of(node);
    if (!lower_control(operation)) lower_operator(operation);
  });
}

std::vector<Tensor> Assembler::lower_graph(const ir::Graph& graph, std::vector<Tensor> inputs) {
  require(inputs.size() == graph.inputs.size(), "it passes {} tensors to a subgraph that takes {}",
          inputs.size(), graph.inputs.size());
  Frame frame = {graph, frame_ == nullptr, std::vector<std::optional<Tensor>>(graph.values.size()),
                 std::vector<uint32_t>(graph.values.size())};
  Frame* const caller = std::exchange(frame_, &frame);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ir::Type& type = graph.values[graph.inputs[i]].type;
    require(inputs[i].dtype() == type.dtype && inputs[i].bytes() == type.bytes(),
            "it passes {} for {}", describe(inputs[i].type), describe(type));
    inputs[i].type = type;
    frame.tensors[graph.inputs[i]] = std::move(inputs[i]);
  }
  for (const ir::Variable& variable : graph.variables) {
    frame.tensors[variable.current] =
        add_buffer(Role::kState, variable.initial, graph.values[variable.current].name);
  }
  for (const ir::ValueId output : graph.outputs) ++frame.readers[output];
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId input : node.inputs) ++frame.readers[input];
  }
  for (; frame.position < graph.nodes.size(); frame.position += frame.absorbed + 1)
    lower_node(graph.nodes[frame.position]);
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ir::ValueId output : graph.outputs) outputs.push_back(tensor_of(output));
  frame_ = caller;
  return outputs;
}

Program Assembler::assemble(const ir::Graph& graph) {
  next_number_ = graph.values.size();
  const auto value_of = [&](ir::ValueId id) -> const ir::Value& {
    const ir::Value& value = graph.values[id];
    if (!value.type.is_static() || value.type.dtype == OW_DTYPE_UNDEFINED)
      fail(OW_UNSUPPORTED, "the model's tensor {} has no fixed type and shape", value.name);
    return value;
  };
  std::vector<Tensor> inputs;
  for (const ir::ValueId id : graph.inputs) {
    const ir::Value& value = value_of(id);
    inputs.push_back(add_buffer(Role::kActivation, {value.type}, value.name));
    program_.inputs.push_back({value.name, value.type, inputs.back().buffer, id});
  }
  const std::vector<Tensor> outputs = lower_graph(graph, std::move(inputs));
  if (!lacks_.empty()) {
    std::string text = "opwright does not support:";
    for (const auto& [title, reasons] : lacks_)
      text +=
          fmt::format("\n  {}{}{}", title, reasons.empty() ? "" : ": ", fmt::join(reasons, "; "));
    throw Error(OW_UNSUPPORTED, text);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ir::Value& value = value_of(graph.outputs[i]);
    Port port = {value.name, value.type, outputs[i].buffer, graph.outputs[i]};
    if (program_.buffers[port.buffer].role != Role::kActivation) {
      const Tensor stored = activation(outputs[i]);
      begin_step(StepKind::kOperator, nullptr);
      copy(outputs[i], stored);
      port.buffer = stored.buffer;
      port.number = next_number_++;
    }
    program_.outputs.push_back(std::move(port));
  }
  return std::move(program_);
}

Program lower(const ir::Graph& graph, const Lowerings& lowerings) {
  return Assembler(lowerings).assemble(graph);
}

}  // namespace opwright::firmware
