#include "aot/plugins/node.h"

#include "aot/emit/c_text.h"

namespace opwright::aot {
namespace {

ow_aot_tensor view_of(const firmware::Tensor& tensor, const std::string& enumerator) {
  ow_aot_tensor view = {
      .name = tensor.name.c_str(),
      .enumerator = enumerator.c_str(),
      .c_type = tensor.is_present() ? storage_type(tensor.dtype()).data() : "void",
      .dtype = tensor.dtype(),
      .rank = tensor.dims().size(),
      .dims = tensor.dims().data(),
      .bytes = tensor.is_present() ? tensor.bytes() : 0,
      .values = tensor.data.get()};
  if (const auto& quantisation = tensor.type.quantisation) {
    view.scale_count = std::min(quantisation->scales.size(), quantisation->zero_points.size());
    view.scales = quantisation->scales.data();
    view.zero_points = quantisation->zero_points.data();
    view.quantised_axis = quantisation->axis;
  }
  return view;
}

litert::CustomOptions attributes_of(const ir::Node& node) {
  litert::CustomOptions options;
  for (size_t i = 0; i < node.attributes.size(); ++i) {
    const uint32_t kind = node.attributes[i].view().kind;
    if (kind != OW_VALUE_ABSENT && kind <= OW_VALUE_FLOATS)
      options[node.op->attributes[i].name] = node.attributes[i];
  }
  return options;
}

}  // namespace

PluginNode::PluginNode(const firmware::Operation& operation, std::string target, std::string prefix)
    : key_(operation.key()),
      target_(std::move(target)),
      prefix_(std::move(prefix)),
      op_type_(key_) {
  for (const firmware::Tensor& tensor : operation.inputs()) inputs_.all.push_back({tensor});
  for (const firmware::Tensor& tensor : operation.outputs()) outputs_.all.push_back({tensor});
  if (!operation.has("custom_code")) {
    options_ = attributes_of(operation.node());
    return;
  }
  custom_code_ = operation.text("custom_code");
  if (operation.has("custom_options")) custom_options_ = operation.text("custom_options");
  try {
    options_ = litert::read_flex_options(custom_options_);
  } catch (const Error& error) {
    // The plug-in may have a format of its own.
    options_error_ = error.what();
  }
}

ow_aot_tensors PluginNode::Operands::view() {
  views.clear();
  for (Operand& operand : all) {
    operand.view = view_of(operand.tensor, operand.enumerator);
    views.push_back(&operand.view);
  }
  return {views.data(), views.size()};
}

ow_aot_reply PluginNode::ask(const Hook& hook) {
  std::vector<ow_aot_option> options;
  for (const auto& [name, value] : options_) options.push_back({name.c_str(), value.view()});
  const ow_aot_node node = {.key = key_.c_str(),
                            .custom_code = custom_code_.c_str(),
                            .custom_options = custom_options_.data(),
                            .custom_options_bytes = custom_options_.size(),
                            .options = options.data(),
                            .option_count = options.size(),
                            .options_error = options_error_.c_str(),
                            .inputs = inputs_.view(),
                            .outputs = outputs_.view(),
                            .target = target_.c_str(),
                            .prefix = prefix_.c_str(),
                            .op_type = op_type_.c_str(),
                            .parsed = parsed_ ? *parsed_ : ow_aot_object{},
                            .name = name_.c_str(),
                            .scratch = scratch_.view(),
                            .state = state_.view()};
  ow_aot_reply reply;
  hook.call(hook.object->self, &node, &reply);
  if (reply.refusal) throw Error(*reply.refusal);
  return reply;
}

void PluginNode::set_parsed(std::string op_type, std::shared_ptr<ow_aot_object> parsed) {
  op_type_ = std::move(op_type);
  parsed_ = std::move(parsed);
}

void PluginNode::number(Operands& operands, const std::vector<firmware::Port>& ports) const {
  for (size_t i = 0; i < ports.size(); ++i) {
    const firmware::Port& port = ports[i];
    if (i == operands.all.size()) operands.all.push_back({{port.type, port.buffer, {}, port.name}});
    if (port.buffer != firmware::kNoBuffer)
      operands.all[i].enumerator = fmt::format("{}_tensor_{}", prefix_, port.number);
  }
}

void PluginNode::set_step(const firmware::Step& step) {
  if (!step.external) fail(OW_INTERNAL_ERROR, "the step {} is no plug-in's", step.name);
  name_ = step.name;
  number(inputs_, step.external->inputs);
  number(outputs_, step.external->outputs);
  number(scratch_, step.external->scratch);
  number(state_, step.external->state);
}

}  // namespace opwright::aot
