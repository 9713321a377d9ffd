#include <fmt/ranges.h>

#include <algorithm>

#include "base/words.h"
#include "engine/model.h"
#include "formats/owm.h"
#include "litert/reader.h"

namespace opwright::engine {
namespace {

std::string section(std::string_view title, const std::vector<formats::ModelPort>& ports) {
  std::string text = fmt::format("{}:\n", title);
  for (const formats::ModelPort& port : ports)
    text += fmt::format("  {}: {}\n", port.name, describe(port));
  return text;
}

std::string section(std::string_view title, const std::map<std::string, size_t>& counts) {
  std::string text = fmt::format("{}:\n", title);
  for (const auto& [name, count] : counts) text += fmt::format("  {:5}  {}\n", count, name);
  return text;
}

std::string size_text(size_t bytes) {
  return bytes < 100'000 ? counted(bytes, "byte")
                         : fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

struct Census {
  void add(const ir::Graph& graph) {
    for (const ir::Value& value : graph.values) weight_bytes += value.data ? value.type.bytes() : 0;
    for (const ir::Node& node : graph.nodes) {
      ++operators[node.op->name];
      for (const ir::AttributeValue& attribute : node.attributes) {
        if (attribute.graph() && runs_graphs(node)) add(*attribute.graph());
      }
    }
  }

  std::map<std::string, size_t> operators;
  size_t weight_bytes = 0;
};

std::string describe_memory(const Model& model) {
  std::vector<ir::Type> types;
  bool is_guessed = false;
  for (const formats::ModelPort& input : model.inputs()) {
    is_guessed |= !input.type.is_static();
    std::ranges::replace(types.emplace_back(input.type).dims, ir::kUnknown, 1);
  }
  try {
    const std::shared_ptr<const Plan> plan = model.program().plan_of_all(types);
    if (!plan) return "  arena: it depends on the values of the inputs\n";
    return fmt::format("  arena: {} for {}{}\n", size_text(plan->arena_bytes),
                       counted(plan->steps.size(), "step"),
                       is_guessed ? ", with each open size as 1; --shape sets them" : "");
  } catch (const Error&) {
    return "  arena: it depends on the open sizes; --shape sets them\n";
  }
}

std::string describe_compiled(const Model& model) {
  Census census;
  try {
    census.add(model.program().graph());
  } catch (const Error& error) {
    return fmt::format("Note: {}.\n", error.what());
  }
  return section("Operators, as compiled", census.operators) +
         fmt::format("Memory plan:\n  weights: {}\n{}", size_text(census.weight_bytes),
                     describe_memory(model));
}

std::string inspect_litert(const formats::Bytes& bytes, const ir::Registry& users,
                           bool& is_supported) {
  const ir::Graph graph = litert::read_model(bytes);
  Census census;
  census.add(graph);
  const std::string text = section("Inputs", ports_of(graph, graph.inputs)) +
                           section("Outputs", ports_of(graph, graph.outputs)) +
                           section("Operators", census.operators);
  try {
    const LitertModel model(graph, users);
    is_supported = true;
    return text + fmt::format("Memory plan:\n  weights: {}\n  arena: {} for {}\n",
                              size_text(census.weight_bytes),
                              size_text(model.program().arena_bytes[0]),
                              counted(model.program().steps.size(), "step"));
  } catch (const Error& error) {
    if (error.status() != OW_UNSUPPORTED) throw;
    is_supported = false;
    return text + error.what() + "\n";
  }
}

}  // namespace

std::string inspect(const formats::Bytes& bytes, const std::string& path,
                    const ModelOptions& options, bool& is_supported) {
  if (litert::is_litert(bytes.all()))
    return formats::about(path, [&] { return inspect_litert(bytes, options.users, is_supported); });
  std::optional<onnx::Document> document;
  std::vector<std::string> lacks;
  std::optional<Model> model;
  const auto read = [&] {
    formats::about(path, [&] { document.emplace(bytes, path, options.users); });
  };
  try {
    model.emplace(bytes, path, options);
    if (!formats::is_owm(bytes.all())) read();
  } catch (const Error& error) {
    if (error.status() != OW_UNSUPPORTED || formats::is_owm(bytes.all())) throw;
    read();
    lacks = document->unsupported();
    if (lacks.empty()) lacks.emplace_back(error.what());
  }
  is_supported = model.has_value();
  return section("Inputs", model ? model->inputs() : document->inputs()) +
         section("Outputs", model ? model->outputs() : document->outputs()) +
         (document ? section("Operators", document->operators()) : "") +
         (model ? describe_compiled(*model)
                : fmt::format("Unsupported:\n  {}\n", fmt::join(lacks, "\n  ")));
}

}  // namespace opwright::engine
