#include "engine/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/words.h"

namespace opwright::engine {

void Profile::add(std::string name, std::string op, uint32_t stream, Clock::time_point start) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const double duration = Microseconds(Clock::now() - start).count();
  const std::lock_guard lock(mutex_);
  spans_.push_back(
      {std::move(name), std::move(op), stream, Microseconds(start - start_).count(), duration});
}

void Profile::add(const ir::Node& node, uint32_t stream, Clock::time_point start) {
  add(node.name, node.op->name, stream, start);
}

void Profile::add_round_trip(Clock::time_point start) {
  add("round trip", "", kHost, start);
  ++round_trips_;
}

std::string Profile::table() const {
  std::vector<Span> nodes = spans_;
  std::erase_if(nodes, [](const Span& span) { return span.stream == kHost; });
  std::ranges::stable_sort(nodes, std::greater(), &Span::duration);
  double total = 0;
  size_t width = 8;
  for (const Span& span : nodes) {
    total += span.duration;
    width = std::max({width, span.name.size(), span.op.size()});
  }
  std::string text =
      fmt::format("{:{}}  {:{}}  stream  time, us  share\n", "node", width, "operator", width);
  for (const Span& span : nodes) {
    text += fmt::format("{:{}}  {:{}}  {:6}  {:8.1f}  {:4.0f}%\n", span.name, width, span.op, width,
                        span.stream, span.duration, 100 * span.duration / std::max(total, 1e-9));
  }
  return text + fmt::format("{:.1f} us in {}; {}, {} to the host, an arena of {}\n", total,
                            counted(nodes.size(), "node"), counted(submissions, "submission"),
                            counted(round_trips_, "round trip"), counted(arena_bytes, "byte"));
}

std::string Profile::json() const {
  using Json = nlohmann::json;
  Json events = Json::array();
  std::set<uint32_t> streams;
  for (const Span& span : spans_) {
    const uint32_t track = span.stream + 2;
    if (streams.insert(span.stream).second) {
      const std::string name =
          span.stream == kHost ? "host" : fmt::format("stream {}", span.stream);
      events.push_back({{"ph", "M"},
                        {"name", "thread_name"},
                        {"pid", 1},
                        {"tid", track},
                        {"args", {{"name", name}}}});
    }
    events.push_back(
        {{"ph", "X"},
         {"name", span.name},
         {"cat", span.op},
         {"pid", 1},
         {"tid", track},
         {"ts", span.start},
         {"dur", span.duration},
         {"args", span.stream == kHost ? Json::object() : Json{{"stream", span.stream}}}});
  }
  const Json counts = {{"round_trips", round_trips_},
                       {"submissions", submissions},
                       {"new_plans", new_plans},
                       {"cached_plans", cached_plans},
                       {"arena_bytes", arena_bytes}};
  return Json{{"traceEvents", events}, {"otherData", counts}}.dump(-1, ' ', false,
                                                                   Json::error_handler_t::replace);
}

}  // namespace opwright::engine
