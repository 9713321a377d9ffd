#include "cli/convert.h"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <utility>

#include "cli/verbs.h"
#include "opwright/cpp/convert.h"

namespace opwright::cli {
namespace {

[[noreturn]] void convert_in_python(const ConvertRequest& request) {
  toolchain::Command words;
  if (!request.config.empty()) words.push_back("config=" + request.config);
  if (request.allows_override) words.emplace_back("allow_override=true");
  for (const std::string& plugin : request.plugins) words.push_back("plugin=" + plugin);
  for (const std::string& project : request.operator_projects) words.push_back("ops=" + project);
  for (const auto& [key, value] : request.settings) words.emplace_back(key + '=') += value;
  become_python("a .py plug-in", "opwright._convert_command", words);
}

}  // namespace

int convert(ConvertRequest request) {
  // In `--verify MODEL`, the flag takes the model for its own value.
  if (const auto golden = request.settings.find("verify");
      golden != request.settings.end() && !request.settings.contains("model") &&
      (golden->second.ends_with(".tflite") || golden->second.ends_with(".onnx")))
    request.settings["model"] = std::exchange(golden->second, "true");
  if (std::ranges::any_of(request.plugins, [](const auto& each) { return each.ends_with(".py"); }))
    convert_in_python(request);
  ow::aot::RegistryContext context(request.allows_override);
  for (const std::string& plugin : request.plugins) context.load_plugin(plugin);
  // JSON is YAML.
  const std::string lists = request.operator_projects.empty()
                                ? ""
                                : nlohmann::json{{"ops", request.operator_projects}}.dump(
                                      -1, ' ', false, nlohmann::json::error_handler_t::replace);
  const ow::aot::AotConverter converter({request.config, lists, request.settings}, context);
  std::fputs(converter.convert().c_str(), stdout);
  return kSuccess;
}

}  // namespace opwright::cli
