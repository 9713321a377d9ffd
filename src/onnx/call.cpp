#include "onnx/call.h"

#include <algorithm>

namespace opwright::onnx {

using enum AttributeProto::Kind;

Value Call::operator[](size_t input) const {
  if (!has(input)) refuse("its input {} is missing", input);
  if (inputs[input].items) refuse("its input {} is a sequence, not a tensor", input);
  return inputs[input];
}

Values Call::tensors() const {
  Values all = {(*this)[0]};
  while (all.size() < inputs.size()) all.push_back((*this)[all.size()]);
  return all;
}

Values Call::sequence(size_t input) const {
  if (!has(input) || !inputs[input].items) refuse("its input {} is no sequence", input);
  return *inputs[input].items;
}

const AttributeProto* Call::find(std::string_view name) const {
  const auto found =
      std::ranges::find(attributes, name, [](const auto& each) { return each.first; });
  return found != attributes.end() ? found->second : nullptr;
}

const AttributeProto* Call::find(std::string_view name, AttributeProto::Kind kind,
                                 bool is_required) const {
  const AttributeProto* found = find(name);
  if (found == nullptr && is_required) refuse("its attribute {} is missing", name);
  if (found != nullptr && found->kind != kind)
    refuse("its attribute {} is of the wrong kind", name);
  return found;
}

int64_t Call::whole(std::string_view name, std::optional<int64_t> fallback) const {
  const AttributeProto* found = find(name, kInt, !fallback);
  return found != nullptr ? found->wholes[0] : *fallback;
}

double Call::real(std::string_view name, std::optional<double> fallback) const {
  const AttributeProto* found = find(name, kFloat, !fallback);
  return found != nullptr ? found->reals[0] : *fallback;
}

std::string_view Call::text(std::string_view name, std::optional<std::string_view> fallback) const {
  const AttributeProto* found = find(name, kString, !fallback);
  return found != nullptr ? found->texts[0] : *fallback;
}

size_t Call::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  const std::string_view given = text(name, "");
  const auto* found = given.empty() ? choices.begin() : std::ranges::find(choices, given);
  if (found == choices.end()) fail(OW_UNSUPPORTED, "{}='{}' is not supported", name, given);
  return found - choices.begin();
}

Dims Call::wholes(std::string_view name, const Dims& fallback) const {
  const AttributeProto* found = find(name, kInts, false);
  return found != nullptr ? found->wholes : fallback;
}

std::vector<double> Call::reals(std::string_view name) const {
  const AttributeProto* found = find(name, kFloats, false);
  return found != nullptr ? found->reals : std::vector<double>();
}

const GraphProto& Call::graph(std::string_view name) const {
  return *find(name, kGraph, true)->graph;
}

Value Call::tensor(std::string_view name) const {
  const AttributeProto* found = find(name);
  if (found == nullptr) refuse("its attribute {} is missing", name);
  if (found->kind == kTensor) return constant(surroundings.read(*found->tensor));
  const Value wholes = constant(ir::Array::of_wholes(found->wholes));
  if (found->kind == kInt || found->kind == kInts)
    return found->kind == kInt ? as_scalar(wholes) : wholes;
  if (found->kind != kFloat && found->kind != kFloats)
    fail(OW_UNSUPPORTED, "its attribute {} holds no numbers", name);
  return table(wholes,
               {OW_DTYPE_FLOAT32, Dims(found->kind == kFloats ? 1 : 0, std::ssize(found->reals))},
               [&](int64_t index) { return found->reals[index]; });
}

int32_t Call::dtype(std::string_view name, int32_t fallback) const {
  const int64_t type = whole(name, 0);
  return type == 0 && fallback != OW_DTYPE_UNDEFINED ? fallback : supported_dtype(type);
}

Value Call::setting(size_t input, std::string_view name) const {
  return sets(name) ? tensor(name) : optional(input);
}

const std::map<std::string_view, Translation>& translations() {
  static const auto* const all = [] {
    auto* by_name = new std::map<std::string_view, Translation>;
    for (const auto some :
         {arithmetic_translations, activation_translations, shape_translations, index_translations,
          reduction_translations, norm_translations, product_translations, convolution_translations,
          pool_translations, image_translations, quantisation_translations, attention_translations,
          recurrence_translations, signal_translations, control_translations}) {
      for (const Translation& each : some()) by_name->emplace(each.op, each);
    }
    return by_name;
  }();
  return *all;
}

}  // namespace opwright::onnx
