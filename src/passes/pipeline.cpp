#include "base/log.h"
#include "base/settings.h"
#include "ir/node_call.h"
#include "ir/print.h"
#include "passes/passes.h"

namespace opwright::passes {
namespace {

void optimise_bodies(ir::Graph& graph, const Pipeline& pipeline) {
  for (ir::Node& node : graph.nodes) {
    for (ir::AttributeValue& attribute : node.attributes) {
      if (!attribute.graph() || node.op->has(ir::kElementwise)) continue;
      auto body = std::make_shared<ir::Graph>(*attribute.graph());
      attribute = ir::AttributeValue(body);
      at_node(node, [&] { optimise(*body, pipeline); });
    }
  }
}

}  // namespace

void optimise(ir::Graph& graph, const Pipeline& pipeline) {
  const bool dumps = text_setting("DUMP_GE_GRAPH").value_or("0") != "0";
  const auto run = [&](const std::string& stage, const auto& pass) {
    pass(graph);
    log(OW_LOG_DEBUG, "graph {} has {} nodes after {}", graph.name, graph.nodes.size(), stage);
    if (dumps)
      ir::dump(graph, text_setting("DUMP_GRAPH_PATH").value_or("."), graph.name + '_' + stage);
  };
  run("build", [](ir::Graph& /*graph*/) {});
  const auto fold = [&](ir::Graph& /*graph*/) { fold_constants(graph, pipeline.evaluate); };
  // Dead readers and twins would keep a node out of a fusion.
  const auto tidy = [&](ir::Graph& /*graph*/) {
    remove_dead_code(graph);
    merge_duplicates(graph);
    fold(graph);
    merge_duplicates(graph);
    remove_dead_code(graph);
  };
  run("remove_dead_code", remove_dead_code);
  if (pipeline.widens_halves) run("widen_halves", widen_halves);
  run("fold_constants", fold);
  run("merge_duplicates", merge_duplicates);
  // Before all fusion, which would hide the nodes that patterns look for.
  for (const PatternPass& pattern : pipeline.patterns) {
    run(pattern.name, [&](ir::Graph& /*graph*/) {
      pattern(graph);
      tidy(graph);
    });
  }
  run("merge_sizes", merge_sizes);
  run("simplify", simplify);
  tidy(graph);
  run("merge_groups", merge_groups);
  run("recognise_functions", recognise_functions);
  run("fuse_attention", fuse_attention);
  run("put_channels_last",
      [&](ir::Graph& /*graph*/) { put_channels_last(graph, pipeline.precision); });
  run("form_layers", [&](ir::Graph& /*graph*/) { form_layers(graph, pipeline.precision); });
  run("pack_weights", tidy);
  align_constants(graph);
  optimise_bodies(graph, pipeline);
  run("fuse_elementwise", fuse_elementwise);
  run("separate_results", separate_results);
}

}  // namespace opwright::passes
