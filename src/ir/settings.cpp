#include "ir/settings.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "ir/describe.h"

namespace opwright::ir {
namespace {

template <typename Named>
std::string names_of(const std::vector<Named>& all) {
  std::string names;
  for (const Named& each : all) names += (names.empty() ? "" : ", ") + each.name;
  return names.empty() ? "none" : names;
}

[[noreturn]] void refuse_inputs(const OpDef& op, size_t given) {
  fail(OW_INVALID_ARGUMENT, "it takes {} ({}), not {}", counted(op.inputs.size(), "input"),
       names_of(op.inputs), given);
}

}  // namespace

AttributeValue Setting::of_whole(int64_t whole) {
  return AttributeValue({OW_VALUE_INT, 1, &whole});
}

Setting::Setting(std::string key, double real)
    : Setting(std::move(key), AttributeValue({OW_VALUE_FLOAT, 1, &real})) {}

Setting::Setting(std::string key, std::string_view text)
    : Setting(std::move(key), AttributeValue({OW_VALUE_TEXT, text.size(), text.data()})) {}

Setting::Setting(std::string key, const Dims& wholes)
    : Setting(std::move(key), AttributeValue({OW_VALUE_INTS, wholes.size(), wholes.data()})) {}

Setting::Setting(std::string key, Graph graph)
    : Setting(std::move(key), AttributeValue(std::make_shared<const Graph>(std::move(graph)))) {}

void complete_ports(const OpDef& op, Ports& ports) {
  if (op.outputs.empty()) fail(OW_UNSUPPORTED, "an operator without outputs cannot be in a graph");
  if (ports.size() > op.inputs.size()) refuse_inputs(op, ports.size());
  ports.resize(op.inputs.size());
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Port& port = op.inputs[i];
    const size_t count = ports[i].size();
    if (count == 0 && port.arity == OW_REQUIRED)
      fail(OW_INVALID_ARGUMENT, "the input {} is missing", port.name);
    if (count > 1 && port.arity != OW_LIST)
      fail(OW_INVALID_ARGUMENT, "the input {} takes one tensor, not {}", port.name, count);
  }
}

std::vector<size_t> ports_in_order(const OpDef& op, size_t inputs) {
  std::vector<size_t> ports;
  size_t surplus = inputs - std::min(inputs, op.inputs.size());
  for (size_t port = 0; port < op.inputs.size(); ++port) {
    const size_t count = op.inputs[port].arity == OW_LIST ? 1 + std::exchange(surplus, 0) : 1;
    ports.insert(ports.end(), count, port);
  }
  if (surplus > 0) refuse_inputs(op, inputs);
  ports.resize(inputs);
  return ports;
}

std::vector<AttributeValue> attributes_for(const OpDef& op, const Settings& settings) {
  const std::vector<Attribute>& declared = op.attributes;
  std::vector<AttributeValue> values(declared.size());
  for (const auto& [name, given] : settings) {
    const auto found = std::ranges::find(declared, name, &Attribute::name);
    if (found == declared.end())
      fail(OW_INVALID_ARGUMENT, "it has no attribute {}. It has: {}", name, names_of(declared));
    const auto value = given.as_kind(found->fallback.kind);
    if (!value) {
      fail(OW_INVALID_ARGUMENT, "the attribute {} is {}, but takes {}", name,
           describe_kind(given.view().kind), describe_kind(found->fallback.kind));
    }
    values[found - declared.begin()] = *value;
  }
  for (size_t i = 0; i < declared.size(); ++i) {
    if (values[i].view().kind != OW_VALUE_ABSENT) continue;
    if (declared[i].is_required)
      fail(OW_INVALID_ARGUMENT, "the attribute {} is missing", declared[i].name);
    values[i] = AttributeValue(declared[i].fallback);
  }
  return values;
}

Node make_node(std::shared_ptr<const OpDef> op, Ports ports, const Settings& settings) {
  complete_ports(*op, ports);
  Node node = {.attributes = attributes_for(*op, settings)};
  node.op = std::move(op);
  node.set_inputs(ports);
  return node;
}

}  // namespace opwright::ir
