// Buffers, steps and calls. lower.cpp walks the graphs.
#include "firmware/assembler.h"

#include <algorithm>

#include "base/ascii.h"
#include "firmware/kernels/bytes.h"

namespace opwright::firmware {
namespace {

std::string identifier_of(std::string_view text) {
  constexpr size_t kMostLetters = 80;
  std::string name =
      ascii::lower_case(text.substr(text.size() - std::min(text.size(), kMostLetters)));
  for (char& each : name) each = ascii::is_in_name(each) ? each : '_';
  return name;
}

void add_once(std::vector<BufferId>& buffers, BufferId buffer) {
  if (std::ranges::find(buffers, buffer) == buffers.end()) buffers.push_back(buffer);
}

}  // namespace

Tensor Assembler::add_buffer(Role role, ir::Array array, std::string name) {
  // Kernels count in 32 bits.
  constexpr size_t kMostBytes = size_t{1} << 30;
  if (array.type.bytes() > kMostBytes)
    fail(OW_INVALID_ARGUMENT, "the tensor {} is {}, which is more than 1 GiB", name,
         describe(array.type));
  Tensor tensor = {array.type, static_cast<BufferId>(program_.buffers.size()),
                   role == Role::kConstant ? array.data : nullptr, name};
  program_.buffers.push_back({role, std::move(array), std::move(name)});
  return tensor;
}

Tensor Assembler::activation(const Tensor& like) {
  return add_buffer(Role::kActivation, {like.type}, like.name);
}

Tensor Assembler::constant(std::string name, ir::Array array) {
  const size_t hash = std::hash<std::string_view>()(array.contents());
  for (auto [twin, end] = constants_.equal_range(hash); twin != end; ++twin) {
    const ir::Array& stored = program_.buffers[twin->second].array;
    if (stored.type.dtype == array.type.dtype && stored.contents() == array.contents())
      return {array.type, twin->second, stored.data, std::move(name)};
  }
  if (!array.is_aligned()) array.data = ir::Array::copy_of(array.view()).data;
  Tensor tensor = add_buffer(Role::kConstant, std::move(array), std::move(name));
  constants_.emplace(hash, tensor.buffer);
  return tensor;
}

Tensor Assembler::own(Role role, size_t bytes) {
  return frame_->owned.emplace_back(
      add_buffer(role, {{OW_DTYPE_UINT8, {static_cast<int64_t>(bytes)}}},
                 step().name + (role == Role::kState ? " state" : " scratch")));
}

void Assembler::begin_step(StepKind kind, const ir::Node* node) {
  Step fresh = {.kind = kind};
  if (kind == StepKind::kOperator) {
    fresh.keys = {node != nullptr ? node->op->name : "COPY"};
    fresh.name =
        identifier_of(node != nullptr && node->op->has(ir::kHasStatedTypes) && !node->name.empty()
                          ? node->name
                          : fmt::format("{}_{}", fresh.keys[0], program_.steps.size()));
    const std::string wanted = fresh.name;
    while (step_names_[fresh.name]++ > 0)
      fresh.name = fmt::format("{}_{}", wanted, step_names_[wanted]++);
  }
  program_.steps.push_back(std::move(fresh));
}

void Assembler::note_use(BufferId buffer, bool is_written) {
  if (buffer == kNoBuffer) return;
  if (is_written && program_.buffers[buffer].role == Role::kConstant)
    fail(OW_INVALID_ARGUMENT, "it writes to the constant {}", program_.buffers[buffer].name);
  add_once(is_written ? step().writes : step().reads, buffer);
}

void Assembler::add(Call call) {
  if (std::ranges::any_of(call.loops, [](int64_t length) { return length <= 0; })) return;
  for (Argument& argument : call.arguments) {
    note_use(argument.buffer, argument.is_written);
    argument.strides.resize(call.loops.size());
  }
  step().calls.push_back(std::move(call));
}

void Assembler::copy(const Tensor& from, const Tensor& to) {
  require(from.is_present() && from.dtype() == to.dtype() && from.count() == to.count(),
          "it passes {} for {}", describe(from.type), describe(to.type));
  const ow_length bytes = {static_cast<int32_t>(from.bytes())};
  if (from.buffer == to.buffer || bytes.count == 0) return;
  add({OW_KERNEL((ow_copy)), bytes_of_struct(bytes), {in(from), out(to)}});
}

void Assembler::define(std::string source) {
  if (std::ranges::find(program_.sources, source) == program_.sources.end())
    program_.sources.push_back(std::move(source));
}

Port Assembler::port_of(const Tensor& tensor, std::optional<ir::ValueId> id) {
  return {tensor.name, tensor.type, tensor.buffer, id && frame_->is_main ? *id : next_number_++};
}

void Assembler::call_external(const Operation& operation, bool has_init) {
  External external = {has_init};
  const ir::Node& node = operation.node();
  for (size_t i = 0; i < operation.inputs().size(); ++i) {
    const bool is_flat = node.inputs.size() == operation.inputs().size();
    external.inputs.push_back(
        port_of(operation.inputs()[i], is_flat ? std::optional(node.inputs[i]) : std::nullopt));
    note_use(operation.inputs()[i].buffer, false);
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    external.outputs.push_back(port_of(operation.output(i), node.outputs[i]));
    note_use(operation.output(i).buffer, true);
  }
  for (const Tensor& owned : frame_->owned) {
    const bool is_state = program_.buffers[owned.buffer].role == Role::kState;
    (is_state ? external.state : external.scratch).push_back(port_of(owned));
    note_use(owned.buffer, true);
  }
  step().external = std::move(external);
}

void Assembler::view(const Operation& operation) {
  const Tensor& input = operation.input(0);
  // State may change while the view is still needed.
  if (program_.buffers[input.buffer].role == Role::kState) return copy(input, operation.output());
  Tensor output = operation.output();
  output.buffer = input.buffer;
  output.data = input.data;
  frame_->tensors[operation.node().outputs[0]] = std::move(output);
}

Operation* Assembler::follower(const ir::Node& node) {
  Frame& frame = *frame_;
  const std::vector<ir::Node>& nodes = frame.graph.nodes;
  const auto position = static_cast<size_t>(&node - nodes.data());
  if (const size_t depth = position - frame.position; depth < frame.followers.size())
    return &frame.followers[depth];
  const std::vector<ir::ValueId>& outputs = node.outputs;
  if (position + 1 == nodes.size() || outputs.size() != 1 || frame.readers[outputs[0]] != 1)
    return nullptr;
  const ir::Node& next = nodes[position + 1];
  if (std::ranges::count(next.inputs, outputs[0]) == 0 || !next.op->has(ir::kPure)) return nullptr;
  return &frame.followers.emplace_back(operation_of(next));
}

void Assembler::absorb_follower(const ir::Node& node) {
  const Operation* next = follower(node);
  if (next == nullptr || &node != &frame_->graph.nodes[frame_->position + frame_->absorbed])
    fail(OW_INTERNAL_ERROR, "{} has no follower to absorb", step().name);
  ++frame_->absorbed;
  step().keys.push_back(next->key());
}

}  // namespace opwright::firmware
