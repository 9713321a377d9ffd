#include "aot/plugins/operators.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "aot/spelling.h"
#include "base/ascii.h"
#include "firmware/subgraphs.h"
#include "formats/bytes.h"

namespace opwright::aot {
namespace {

using firmware::Operation;
using firmware::require;

std::string listed(const std::vector<std::string>& keys) {
  return keys.empty() ? "none" : fmt::format("'{}'", fmt::join(keys, "', '"));
}

void reserve(Operation& operation, const ow_aot_reply& reply) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  const auto checked = [](size_t bytes) {
    require(bytes <= kMostBytes, "its class asks for {} bytes, which is more than 1 GiB", bytes);
    return bytes;
  };
  for (const size_t bytes : reply.scratch) operation.scratch(checked(bytes));
  for (const size_t bytes : reply.state) operation.state(checked(bytes));
  for (const size_t index : reply.overwritable) {
    const firmware::Tensor& input = operation.input(index);
    require(input.bytes() == operation.output().bytes(),
            "its output of {} bytes cannot overwrite its input of {}", operation.output().bytes(),
            input.bytes());
    operation.may_overwrite(input);
  }
}

// Build files name these paths, so they are plain.
void check_path(const std::filesystem::path& path) {
  const bool is_plain = is_made_of(path.string(), "_-./") &&
                        path.lexically_normal() == path.string() &&
                        path.string().find("//") == std::string::npos;
  const bool is_source = path.extension() == ".c" && path.parent_path() == "src";
  const bool is_header =
      (path.extension() == ".h" || path.extension() == ".inc") &&
      (path.string().starts_with("src/") || path.string().starts_with("include/"));
  require(is_plain && (is_source || is_header),
          "it writes '{}', but may write only src/NAME.c, and .h or .inc files below src/ or "
          "include/, with names of letters, digits, '_', '-' and '.'",
          path.string());
}

std::string header_of(const std::string& prefix, const std::string& symbol, bool has_init) {
  const auto declare = [&](const char* verb) {
    return fmt::format("int32_t {}_{}({}_model_context_t *ctx);\n", symbol, verb, prefix);
  };
  return fmt::format(R"(#ifndef {guard}_H
#define {guard}_H

#include "{prefix}_model.h"

#ifdef __cplusplus
extern "C" {{
#endif

/* Zero on success. */
{functions}
#ifdef __cplusplus
}}
#endif

#endif
)",
                     fmt::arg("guard", ascii::upper_case(symbol)), fmt::arg("prefix", prefix),
                     fmt::arg("functions", (has_init ? declare("init") : "") + declare("run")));
}

bool is_custom(const ir::Node& node) {
  return std::ranges::count(node.op->attributes, "custom_code", &ir::Attribute::name) > 0;
}

}  // namespace

bool PluginOperators::takes(const ir::Node& node) const {
  return is_custom(node) || registry_.find(OW_AOT_PARSERS, node.op->name) != nullptr ||
         registry_.find(OW_AOT_OPERATORS, node.op->name) != nullptr;
}

void PluginOperators::claim(ir::Graph& graph, firmware::Lowerings& lowerings) {
  firmware::change_each_graph(graph, [&](ir::Graph& each) {
    for (ir::Node& node : each.nodes) {
      if (!takes(node)) continue;
      auto definition = std::make_shared<ir::OpDef>(*node.op);
      definition->traits &= ir::kHasEffects | ir::kHasStatedTypes;
      node.op = std::move(definition);
      lowerings[node.op->name] = [this](Operation& operation) { lower(operation); };
    }
  });
}

void PluginOperators::refuse_keys(const Operation& operation, const std::string* op_type) const {
  const std::vector<std::string> parsers = registry_.added_keys(OW_AOT_PARSERS);
  const std::vector<std::string> classes = registry_.added_keys(OW_AOT_OPERATORS);
  if (parsers.empty() && classes.empty())
    fail(OW_UNSUPPORTED,
         "it needs a plug-in (--plugin) for the key '{}', or an Ascend C project (--ops)",
         operation.key());
  fail(OW_UNSUPPORTED,
       "its key '{}' must be the same in three places\n"
       "    1. the parser's registry key: {}\n"
       "    2. the op_type that the parser writes: {}\n"
       "    3. the operator class's registry key: {}",
       operation.key(), listed(parsers),
       op_type != nullptr ? listed({*op_type}) : "unknown, as no parser has that key",
       listed(classes));
}

void PluginOperators::lower(Operation& operation) {
  auto node = std::make_unique<PluginNode>(operation, config_.target, config_.prefix);
  if (const Hook* parser = registry_.find(OW_AOT_PARSERS, operation.key())) {
    ow_aot_reply reply = node->ask(*parser);
    node->set_parsed(std::move(reply.op_type), std::move(reply.parsed));
  } else if (is_custom(operation.node())) {
    refuse_keys(operation, nullptr);
  }
  const Hook* operator_class = registry_.find(OW_AOT_OPERATORS, node->op_type());
  if (operator_class == nullptr) refuse_keys(operation, &node->op_type());
  const ow_aot_reply reply = node->ask(*operator_class);
  require(reply.emit.call != nullptr, "its class gave nothing to emit it with");
  reserve(operation, reply);
  operation.call_external(reply.has_init);
  resolved_[operation.step_name()] = {std::move(node), reply.emit};
}

void PluginOperators::emit(const firmware::Program& program, Files& files) {
  for (const firmware::Step& step : program.steps) {
    if (!step.external) continue;
    formats::about(step.name, [&] {
      if (!resolved_.contains(step.name)) return;
      const Resolved& resolved = resolved_.at(step.name);
      resolved.node->set_step(step);
      for (const auto& [path, text] : resolved.node->ask(resolved.emit).files) {
        check_path(path);
        require(files.try_emplace(path, text).first->second == text,
                "it writes {}, which the module already has with other contents", path);
      }
    });
    const std::string symbol = fmt::format("{}_{}", config_.prefix, step.name);
    if (!files.contains(fmt::format("src/{}.h", symbol)))
      files.try_emplace(fmt::format("include/{}.h", symbol),
                        header_of(config_.prefix, symbol, step.external->has_init));
  }
}

}  // namespace opwright::aot
