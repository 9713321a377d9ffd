#include "engine/library_call.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "firmware/lowerings.h"
#include "ir/settings.h"
#include "litert/flex_options.h"
#include "litert/reader.h"

namespace opwright::engine {
namespace {

using firmware::require;
using firmware::Tensor;

ir::Settings settings_of(const ir::OpDef& op, const firmware::Operation& operation) {
  ir::Settings settings;
  for (const auto& [name, value] : litert::read_flex_options(operation.text("custom_options"))) {
    // TensorFlow's converter adds its own, such as the data type T.
    const bool is_declared = std::ranges::count(op.attributes, name, &ir::Attribute::name) > 0;
    if (is_declared || !(name == "T" || name.starts_with('_'))) settings.emplace_back(name, value);
  }
  return settings;
}

ir::Ports ports_of(const ir::OpDef& op, const std::vector<Tensor>& inputs) {
  const std::vector<size_t> port_of = ir::ports_in_order(op, inputs.size());
  ir::Ports ports(op.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].is_present()) ports[port_of[i]].push_back(i);
  }
  return ports;
}

std::vector<std::string> keys_of(const ir::OpDef& op) {
  std::string words;
  for (const unsigned char letter : op.name) {
    if (std::isupper(letter) != 0 && !words.empty() &&
        std::isupper(static_cast<unsigned char>(words.back())) == 0)
      words += '_';
    words += static_cast<char>(letter);
  }
  return {op.name, litert::custom_code_to_op_key(op.name), litert::custom_code_to_op_key(words)};
}

struct HostParameters {
  const LibraryCall* call;
};

int32_t run_on_host(void* const* arguments) {
  const LibraryCall& call = *static_cast<const HostParameters*>(arguments[0])->call;
  call.node().op->reference(call.bind({arguments + 1, call.tensors().size()}).call());
  return 0;
}

}  // namespace

void add_library_lowerings(const ir::Registry& users, firmware::Lowerings& lowerings,
                           const LowerLibraryCall& lower) {
  for (const auto& entry : users.entries()) {
    const std::shared_ptr<const ir::OpDef>& op = entry.second;
    for (const std::string& key : keys_of(*op)) {
      firmware::Lowering& lowering = lowerings[key];
      lowering = [op, lower, built_in = lowering](firmware::Operation& operation) {
        if (operation.has("custom_code") || operation.node().op->has(ir::kFromLibrary))
          return lower(op, operation);
        if (!built_in) fail(OW_UNSUPPORTED, "it is not the library's operator of that name");
        built_in(operation);
      };
    }
  }
}

firmware::Lowerings host_lowerings(const ir::Registry& users, std::list<LibraryCall>& calls) {
  firmware::Lowerings lowerings = firmware::portable_lowerings();
  add_library_lowerings(users, lowerings, [&calls](const auto& op, firmware::Operation& operation) {
    const LibraryCall* call = &calls.emplace_back(op, operation);
    std::vector<firmware::Argument> arguments;
    for (const Tensor& tensor : call->tensors())
      arguments.push_back(arguments.size() < call->node().inputs.size() ? in(tensor) : out(tensor));
    operation.call({op->name, run_on_host}, HostParameters{call}, std::move(arguments));
  });
  return lowerings;
}

LibraryCall::LibraryCall(const std::shared_ptr<const ir::OpDef>& op,
                         const firmware::Operation& operation)
    : node_(operation.node()) {
  if (operation.has("custom_code"))
    node_ = ir::make_node(op, ports_of(*op, operation.inputs()), settings_of(*op, operation));
  std::ranges::copy_if(operation.inputs(), std::back_inserter(tensors_), &Tensor::is_present);
  require(operation.outputs().size() == op->outputs.size(), "it has {} outputs, but {} gives {}",
          operation.outputs().size(), op->name, op->outputs.size());
  tensors_.insert(tensors_.end(), operation.outputs().begin(), operation.outputs().end());
  check_outputs();
}

void LibraryCall::check_outputs() const {
  std::vector<ow_tensor> inputs;
  for (const Tensor& input : std::span(tensors_).first(node_.inputs.size()))
    inputs.push_back(input.type.view(input.data.get()));
  for (size_t i = 0; const ir::Type& inferred : infer_outputs(node_, inputs)) {
    const Tensor& output = tensors_[node_.inputs.size() + i++];
    require(output.type.agrees_with(inferred), "its output {} is {}, but {} gives {}", output.name,
            describe(output.type), node_.op->name, describe(inferred));
  }
}

ir::NodeCall LibraryCall::bind(std::span<void* const> addresses) const {
  std::vector<ow_tensor> views;
  views.reserve(tensors_.size());
  for (const Tensor& tensor : tensors_)
    views.push_back(
        tensor.type.view(addresses.empty() ? tensor.data.get() : addresses[views.size()]));
  return {node_, std::move(views)};
}

}  // namespace opwright::engine
