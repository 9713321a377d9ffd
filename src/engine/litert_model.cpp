#include "engine/litert_model.h"

#include <nlohmann/json.hpp>
#include <set>

#include "firmware/lower.h"

namespace opwright::engine {
namespace {

firmware::Program program_of(ir::Graph graph, const firmware::Lowerings& lowerings) {
  firmware::prepare(graph);
  firmware::Program program = lower(graph, lowerings);
  plan(program);
  return program;
}

std::string as_utf8(std::string text) {
  using Json = nlohmann::json;
  std::erase(text, '\0');
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

std::vector<formats::ModelPort> ports_of(const ir::Graph& graph, std::span<const ir::ValueId> ids) {
  std::vector<formats::ModelPort> ports;
  std::set<std::string> taken;
  for (const ir::ValueId id : ids) {
    const ir::Value& value = graph.values[id];
    std::string name = as_utf8(value.name);
    while (!taken.insert(name).second) name += fmt::format("_{}", ports.size());
    ports.push_back({name, value.type, true, std::vector<std::string>(value.type.dims.size())});
  }
  return ports;
}

LitertModel::LitertModel(ir::Graph graph, const ir::Registry& users)
    : interpreter_(program_of(std::move(graph), host_lowerings(users, calls_))) {}

std::vector<ir::Array> LitertModel::run(std::span<const ir::Array> inputs, Profile* profile) {
  const std::lock_guard lock(mutex_);
  if (profile == nullptr) return interpreter_.evaluate(inputs);
  profile->arena_bytes = program().arena_bytes[0];
  Clock::time_point start = Clock::now();
  return interpreter_.evaluate(inputs, [&](size_t index) {
    const firmware::Step& step = program().steps[index];
    profile->add(step.name, step.keys[0], 0, start);
    start = Clock::now();
  });
}

void LitertModel::reset() {
  const std::lock_guard lock(mutex_);
  interpreter_.reset();
}

}  // namespace opwright::engine
