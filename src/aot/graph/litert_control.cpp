#include "aot/graph/litert_control.h"

#include <algorithm>
#include <utility>

#include "aot/graph/node_writer.h"
#include "ir/node_call.h"
#include "passes/rewriter.h"

namespace opwright::aot {
namespace {

using ir::ValueId;
using Adapt = void (*)(ir::Graph&);
using Values = std::vector<ValueId>;

ValueId whole(ir::Graph& graph, int64_t number) {
  return graph.add_value(ir::Array::of_number(OW_DTYPE_INT64, static_cast<double>(number)));
}

ValueId new_input(ir::Graph& graph, ir::Type type) {
  return graph.inputs.emplace_back(graph.add_value({std::move(type)}));
}

class Replacement : NodeWriter {
 public:
  Replacement(ir::Graph& graph, const ir::Node& old, Adapt adapt)
      : NodeWriter(graph, old), adapt_(adapt) {}

  void branch() {
    const Values passed = old_.ports()[1];
    Values inputs = {old_.inputs[0]};
    add_computed(passed, inputs);
    run_time_litert("IF", inputs, {{"then", inner(0, passed)}, {"else", inner(1, passed)}},
                    old_.outputs);
  }

  // The body of a Loop takes the turn, whether to go on, the carried values and the fixed ones. It
  // gives whether to go on, the carried values and those that are collected.
  void loop() {
    const ir::Ports ports = old_.ports();
    const ValueId turns = ports[0][0];
    const size_t carried = ports[2].size();
    ir::Graph body = inner(0, ports[3]);
    const Values given = std::exchange(body.outputs, {});
    NodeWriter inside(body, old_);
    const ValueId turn = body.inputs[0];

    Values inputs = {whole(graph_, 0), ports[1][0]};
    inputs.insert(inputs.end(), ports[2].begin(), ports[2].end());
    add_computed(ports[3], inputs);
    inputs.push_back(turns);
    const size_t limit = body.inputs.size();
    new_input(body, type_of(turns));
    body.outputs = body.inputs;
    body.outputs[0] = inside.builtin("Add", {{turn}, {whole(body, 1)}});
    std::copy_n(given.begin(), carried + 1, body.outputs.begin() + 1);
    Values outputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool is_carried = i >= 2 && i < 2 + carried;
      outputs.push_back(is_carried ? old_.outputs[i - 2] : graph_.add_value({type_of(inputs[i])}));
    }

    for (size_t i = carried; i < old_.outputs.size(); ++i) {
      const int64_t count = fixed_turns(given[0] == body.inputs[1]);
      const ir::Type part = inside.type_of(given[i + 1]);
      const ir::Type rows = {part.dtype, {count, ir::count_of(part.dims)}};
      run_time_litert("ZEROS_LIKE", {}, {}, {inputs.emplace_back(graph_.add_value({rows}))});
      const ValueId start =
          inside.builtin("Mul", {{turn}, {body.add_value(ir::Array::of_wholes({1, 0}))}});
      const ValueId row = inside.reshape(given[i + 1], {1, rows.dims[1]});
      body.outputs.push_back(
          inside.litert("DYNAMIC_UPDATE_SLICE", {new_input(body, rows), row, start}, {}, rows));
      graph_.values[outputs.emplace_back(old_.outputs[i])].type.dims[0] = count;
    }
    run_time_litert("WHILE", inputs, {{"condition", condition(inputs, limit)}, {"body", body}},
                    outputs);
  }

 private:
  void add_computed(const Values& passed, Values& inputs) const {
    for (const ValueId id : passed) {
      if (!graph_.values[id].data) inputs.push_back(id);
    }
  }

  // `passed` goes to its last inputs.
  ir::Graph inner(size_t attribute, const Values& passed) const {
    ir::Graph body = *old_.attributes[attribute].graph();
    const size_t first = body.inputs.size() - passed.size();
    for (size_t i = 0; i < passed.size(); ++i)
      body.values[body.inputs[first + i]] = graph_.values[passed[i]];
    std::erase_if(body.inputs, [&](ValueId id) { return body.values[id].data != nullptr; });
    adapt_(body);
    return body;
  }

  int64_t fixed_turns(bool keeps_condition) const {
    const ir::Value& turns = graph_.values[old_.inputs[0]];
    const ir::Value& goes_on = graph_.values[old_.inputs[1]];
    if (!keeps_condition || !turns.data || !goes_on.data || goes_on.wholes()[0] == 0)
      fail(OW_UNSUPPORTED, "a loop that collects values must have a fixed number of turns");
    return std::max<int64_t>(turns.wholes()[0], 0);
  }

  ir::Graph condition(const Values& inputs, size_t limit) const {
    ir::Graph test;
    for (const ValueId id : inputs) new_input(test, type_of(id));
    NodeWriter inside(test, old_);
    const ValueId is_early = inside.builtin("Less", {{test.inputs[0]}, {test.inputs[limit]}});
    test.outputs = {inside.builtin("And", {{is_early}, {test.inputs[1]}})};
    return test;
  }

  Adapt adapt_;
};

}  // namespace

void use_litert_control(ir::Graph& graph, Adapt adapt) {
  for (const ir::Node& node : std::exchange(graph.nodes, {})) {
    at_node(node, [&] {
      if (passes::is(node, "If")) return Replacement(graph, node, adapt).branch();
      if (passes::is(node, "Loop")) return Replacement(graph, node, adapt).loop();
      graph.nodes.push_back(node);
    });
  }
}

}  // namespace opwright::aot
