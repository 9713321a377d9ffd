#include <nlohmann/json.hpp>

#include "aot/report/arena_picture.h"
#include "aot/report/report.h"
#include "firmware/lower.h"

namespace opwright::aot {
namespace {

using Json = nlohmann::ordered_json;

Json ports_of(const std::vector<firmware::Port>& ports) {
  Json list = Json::array();
  for (const firmware::Port& port : ports) {
    Json& entry = list.emplace_back();
    entry["name"] = port.name;
    entry["dtype"] = ow_dtype_name(port.type.dtype);
    entry["shape"] = port.type.dims;
    if (!port.type.quantisation) continue;
    entry["scales"] = port.type.quantisation->scales;
    entry["zero_points"] = port.type.quantisation->zero_points;
  }
  return list;
}

Json arenas_of(const ModuleFacts& module) {
  Json list = Json::array();
  for (size_t i = 0; i < module.program.arena_bytes.size(); ++i) {
    list.push_back({{"name", module.layout.arena_names.at(i)},
                    {"bytes", module.program.arena_bytes[i]},
                    {"buffers", Json::array()}});
  }
  const auto lives = firmware::lifetimes(module.program);
  for (size_t id = 0; id < lives.size(); ++id) {
    const firmware::Buffer& buffer = module.program.buffers[id];
    if (!lives[id]) continue;
    list[buffer.arena]["buffers"].push_back({{"name", buffer.name},
                                             {"role", name_of(buffer.role)},
                                             {"offset", buffer.offset},
                                             {"bytes", buffer.bytes()}});
  }
  return list;
}

Json operators_of(const ModuleFacts& module) {
  Json list = Json::array();
  for (const firmware::Step* step : module.operators()) {
    list.push_back({{"name", step->name},
                    {"keys", step->keys},
                    {"multiplies", step->multiplies},
                    {"constant_bytes", module.constant_bytes(*step)}});
  }
  return list;
}

Json as_json(const Verification& result) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json = {{"passed", result.has_passed()},
               {"failure", or_null(result.failure)},
               {"golden", or_null(result.golden_name)},
               {"samples", result.samples},
               {"outputs_compared", result.outputs_compared},
               {"taps_compared", result.taps_compared},
               {"compiler", result.compiler}};
  if (result.largest_real_error) json["largest_float_difference"] = *result.largest_real_error;
  if (!result.measurements) return json;
  const Measurements& measured = *result.measurements;
  json["board"] = measured.board;
  json["instructions"] = measured.instructions;
  json["operator_instructions"] = measured.operator_instructions;
  json["flash_bytes"] = measured.code_bytes + measured.constant_bytes;
  json["code_bytes"] = measured.code_bytes;
  json["stack_bytes"] = measured.stack_bytes;
  json["context_bytes"] = measured.context_bytes;
  return json;
}

}  // namespace

std::string report_as_json(const ModuleFacts& module, const Verification* verification) {
  const Json json = {{"model", module.model_name},
                     {"target", module.target.name},
                     {"prefix", module.layout.prefix},
                     {"arena_bytes", module.arena_bytes()},
                     {"constant_bytes", module.constant_bytes()},
                     {"verification", verification != nullptr ? as_json(*verification) : Json()},
                     {"inputs", ports_of(module.program.inputs)},
                     {"outputs", ports_of(module.program.outputs)},
                     {"operators", operators_of(module)},
                     {"arenas", arenas_of(module)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace opwright::aot
