#include "aot/graph/onnx_model.h"

#include <fmt/ranges.h>

#include "aot/graph/litert_control.h"
#include "aot/graph/litert_layers.h"
#include "base/error.h"
#include "ir/evaluate.h"
#include "onnx/document.h"
#include "passes/passes.h"

namespace opwright::aot {
namespace {

ir::Array fixed(const formats::ModelPort& input) {
  ir::Type type = input.type;
  if (!type.dims.empty() && type.dims[0] == ir::kUnknown) type.dims[0] = 1;
  if (!input.has_rank || type.dtype == OW_DTYPE_UNDEFINED || !type.is_static()) {
    fail(OW_UNSUPPORTED,
         "the input {} is {}, but only its first size may be open; export the model with fixed "
         "sizes",
         input.name, describe(input));
  }
  return {type};
}

ir::Graph translate(const onnx::Document& document) {
  if (const std::vector<std::string> lacks = document.unsupported(); !lacks.empty())
    fail(OW_UNSUPPORTED,
         "opwright does not support:\n  {}\nA custom operator needs its Ascend C project: --ops.",
         fmt::format("{}", fmt::join(lacks, "\n  ")));
  std::vector<ir::Array> inputs;
  for (const formats::ModelPort& input : document.inputs()) inputs.push_back(fixed(input));
  try {
    return document.translate(inputs);
  } catch (const onnx::Unsettled& unsettled) {
    fail(OW_UNSUPPORTED, "{} depends on the values of the inputs, but all sizes must be fixed",
         unsettled.origin);
  }
}

void tidy(ir::Graph& graph) {
  passes::remove_dead_code(graph);
  passes::fold_constants(graph, [](const ir::Node& node, std::span<const ir::Array> inputs) {
    return ir::evaluate(node, inputs);
  });
  passes::merge_duplicates(graph);
  passes::remove_dead_code(graph);
}

void require_fixed_sizes(const ir::Graph& graph) {
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId output : node.outputs) {
      if (graph.values[output].type.is_static()) continue;
      fail(OW_UNSUPPORTED, "{} gives {}, but all sizes must be fixed", describe(node),
           describe(graph.values[output].type));
    }
  }
}

void adapt(ir::Graph& graph) {
  passes::widen_halves(graph);
  tidy(graph);
  use_litert_control(graph, adapt);
  tidy(graph);
  require_fixed_sizes(graph);
  passes::simplify(graph);
  tidy(graph);
  passes::recognise_functions(graph);
  passes::put_channels_last(graph, passes::Precision::kFloat32);
  passes::form_layers(graph, passes::Precision::kFloat32);
  tidy(graph);
  passes::align_constants(graph);
  use_litert_layers(graph);
  passes::remove_dead_code(graph);
}

}  // namespace

ir::Graph read_onnx(const formats::Bytes& bytes, const std::string& path,
                    const ir::Registry& users) {
  const onnx::Document document(bytes, path, users);
  ir::Graph graph = translate(document);
  adapt(graph);
  passes::separate_results(graph);
  for (size_t i = 0; const formats::ModelPort& output : document.outputs())
    graph.values[graph.outputs[i++]].name = output.name;
  return graph;
}

}  // namespace opwright::aot
