// Attributes by name, for code that writes nodes: {{"axis", -1}, {"mode", "edge"}}.
#pragma once

#include <concepts>
#include <string_view>

#include "ir/graph.h"

namespace opwright::ir {

struct Setting {
  Setting(std::string key, AttributeValue given) : name(std::move(key)), value(std::move(given)) {}
  template <std::integral T>
  Setting(std::string key, T whole) : Setting(std::move(key), of_whole(whole)) {}
  Setting(std::string key, double real);
  Setting(std::string key, std::string_view text);
  Setting(std::string key, const Dims& wholes);
  Setting(std::string key, Graph graph);

  std::string name;
  AttributeValue value;

 private:
  static AttributeValue of_whole(int64_t whole);
};

using Settings = std::vector<Setting>;

// One for each of the operator's attributes. Throws if a setting does not suit it, or is missing.
std::vector<AttributeValue> attributes_for(const OpDef& op, const Settings& settings);

using Ports = std::vector<std::vector<ValueId>>;

// Adds the optional ports that are left out at the end. Throws if the others do not suit it.
void complete_ports(const OpDef& op, Ports& ports);

// For a file that lists a node's inputs in a row, the port of each. They fill the ports in order,
// and the first list takes those that are left over. Throws if there are too many.
std::vector<size_t> ports_in_order(const OpDef& op, size_t inputs);

// With no name and no outputs yet.
Node make_node(std::shared_ptr<const OpDef> op, Ports ports, const Settings& settings);

}  // namespace opwright::ir
