#include "api/handles.h"
#include "api/interruptible.h"
#include "ir/describe.h"
#include "ir/evaluate.h"
#include "ir/print.h"

using opwright::api::guarded;
using opwright::api::keep_text;
using opwright::api::releasing;
using opwright::api::required;
namespace ir = opwright::ir;

size_t ow_graph_output_count(const ow_graph* graph) {
  return graph != nullptr ? graph->graph->outputs.size() : 0;
}

ow_status ow_graph_describe(const ow_graph* graph, const char** text) {
  return guarded([&] { required(text) = keep_text(describe(*required(graph).graph)); });
}

ow_status ow_graph_dump(const ow_graph* graph, const char* folder, const char** path) {
  return guarded([&] {
    const char*& result = required(path);
    const ir::Graph& dumped = *required(graph).graph;
    result = keep_text(dump(dumped, &required(folder), dumped.name));
  });
}

ow_status ow_graph_evaluate(const ow_graph* graph, const ow_array* const* inputs, size_t count,
                            ow_array** outputs) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    const std::vector<ir::Array> arrays = opwright::api::await_arrays(inputs, count);
    ir::Graph live = *required(graph).graph;
    required(outputs, live.outputs.size());
    opwright::passes::remove_dead_code(live);
    for (const ir::Array& result : evaluate(live, arrays))
      *outputs++ = new ow_array{{opwright::api::copy_of(result.view())}};
  });
}

void ow_graph_destroy(ow_graph* graph) { delete graph; }
