#include "base/log.h"
#include "base/settings.h"
#include "ir/print.h"
#include "passes/passes.h"

namespace opwright::passes {

void optimise(ir::Graph& graph, std::span<const PatternPass> patterns) {
  const bool dumps = text_setting("DUMP_GE_GRAPH").value_or("0") != "0";
  const auto run = [&](const std::string& stage, const auto& pass) {
    pass(graph);
    log(OW_LOG_DEBUG, "graph {} has {} nodes after {}", graph.name, graph.nodes.size(), stage);
    if (dumps)
      ir::dump(graph, text_setting("DUMP_GRAPH_PATH").value_or("."), graph.name + '_' + stage);
  };
  run("build", [](ir::Graph& /*graph*/) {});
  run("remove_dead_code", remove_dead_code);
  run("fold_constants", fold_constants);
  run("merge_duplicates", merge_duplicates);
  // Before fusion, which would hide the nodes that patterns look for.
  for (const PatternPass& pattern : patterns) {
    run(pattern.name, [&](ir::Graph& /*graph*/) {
      pattern(graph);
      remove_dead_code(graph);
      fold_constants(graph);
      merge_duplicates(graph);
    });
  }
  // Again, as a dead user would keep a node out of a fusion.
  remove_dead_code(graph);
  run("fuse_elementwise", fuse_elementwise);
  run("separate_results", separate_results);
}

}  // namespace opwright::passes
