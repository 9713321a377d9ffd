#include "check/timeline.h"

#include <unistd.h>

#include <cstdio>

#include "aicore/sync.h"

namespace opwright::check {
namespace {

// Beyond this, viewers give up.
constexpr uint64_t kMostEvents = 500'000;

}  // namespace

Timeline::Timeline(Session& session, const std::string& kernel, const aicore::CoreLayout& layout)
    : session_(session),
      layout_(layout),
      summary_{.name = kernel, .launches = 1, .cores = layout.cores()},
      start_(session.logical_time),
      tracks_(layout.cores()) {}

bool Timeline::is_recording() const {
  return session_.is_tracing && session_.trace_events < kMostEvents;
}

std::string Timeline::place(uint32_t slot, ow_pipe pipe, uint64_t time) {
  const ow_core_info core = layout_.info(slot);
  const uint32_t process =
      getpid() % 10'000 * 200'000 + (core.is_cube != 0 ? 0 : 65'536) + core.index;
  const std::string track = fmt::format(R"("pid":{},"tid":{})", process, pipe + 1);
  uint8_t& named = tracks_[slot].named_pipes;
  const auto name = [&](const char* what, const std::string& text) {
    events_ += fmt::format(R"({{"ph":"M","name":"{}_name",{},"args":{{"name":"{}"}}}},)"
                           "\n",
                           what, track, text);
  };
  if (named == 0) name("process", layout_.describe({slot}) + " (logical time)");
  if ((named >> pipe & 1) == 0) name("thread", aicore::pipe_name(pipe));
  named |= 1 << pipe;
  if (++session_.trace_events == kMostEvents)
    std::fputs("opwright: the trace is full, and leaves out the rest; trace a smaller shape\n",
               stderr);
  return fmt::format(R"({},"ts":{})", track, start_ + time);
}

uint64_t Timeline::drained(uint32_t slot, ow_pipe pipe) const {
  const auto& free_at = tracks_[slot].free_at;
  return pipe >= OW_PIPE_ALL ? std::ranges::max(free_at)
                             : std::max(free_at[pipe], free_at[OW_PIPE_S]);
}

uint64_t Timeline::add_slice(const Scene& scene, ow_pipe pipe, uint64_t earliest, uint64_t steps) {
  const uint64_t start = std::max(earliest, drained(scene.slot, pipe));
  tracks_[scene.slot].free_at[pipe] = start + steps;
  if (!is_recording()) return start;
  const auto& [file, line] = session_.sites[scene.now.site].source;
  const std::string where = place(scene.slot, pipe, start);
  events_ += fmt::format(R"({{"ph":"X",{},"dur":{},"name":{},"args":{{"kernel":{},"source":{}}}}},)"
                         "\n",
                         where, steps, report::json_quoted(scene.call()),
                         report::json_quoted(summary_.name),
                         report::json_quoted(fmt::format("{}:{}", file, line)));
  return start;
}

void Timeline::run(const Scene& scene, const Footprint& print) {
  Track& track = tracks_[scene.slot];
  uint64_t most = 0;
  for (const Access& access : print.accesses()) {
    const uint64_t bytes = access.bytes();
    most = std::max(most, bytes);
    const uint32_t memory = access.span->memory;
    if (access.is_global()) {
      (access.writes() ? summary_.bytes_written : summary_.bytes_read) += bytes;
    } else {
      const uint64_t end =
          scene.core.memory().offset_of(reinterpret_cast<void*>(access.extent().end), memory);
      track.reached[memory] = std::max(track.reached[memory], end);
    }
  }
  const uint64_t steps = 1 + most / isa::kRepeatBytes;
  track.work += steps;
  if (!session_.is_tracing) return;
  // A scalar access comes after what the compiler has made it wait for.
  uint64_t earliest = 0;
  if (print.pipe == OW_PIPE_S) {
    const PipeTimes ended = scene.order.drained(OW_PIPE_S);
    const PipeTimes issued = scene.order.drained(OW_PIPE_ALL);
    for (size_t pipe = 0; pipe < ended.size(); ++pipe) {
      if (ended[pipe] == issued[pipe]) earliest = std::max(earliest, track.free_at[pipe]);
    }
  }
  add_slice(scene, print.pipe, earliest, steps);
}

void Timeline::order(const Scene& scene, ow_pipe from, ow_pipe to) {
  if (session_.is_tracing) add_slice(scene, to, drained(scene.slot, from), 1);
}

void Timeline::send(const Scene& scene, const Key& key, ow_pipe pipe) {
  if (!is_recording()) return;
  const ow_pipe track = pipe >= OW_PIPE_ALL ? OW_PIPE_S : pipe;
  sent_[key].push_back({add_slice(scene, track, drained(scene.slot, pipe), 1), scene.slot, track});
}

void Timeline::take(const Scene& scene, const Key& key, ow_pipe pipe, bool is_shared) {
  if (!is_recording()) return;
  std::deque<Sent>& all = sent_[key];
  if (all.empty()) return;
  const Sent sent = is_shared ? std::ranges::max(all, {}, &Sent::time) : all.front();
  if (!is_shared) all.pop_front();
  const uint64_t arrival = add_slice(scene, pipe, sent.time + 1, 1);
  const std::string arrow =
      fmt::format(R"("cat":"flag","name":"flag","id":{})",
                  uint64_t{kMostEvents} * 2 * getpid() + session_.trace_events);
  const std::string from = place(sent.slot, sent.pipe, sent.time);
  const std::string to = place(scene.slot, pipe, arrival);
  events_ += fmt::format(R"({{"ph":"s",{0},{1}}},)"
                         "\n"
                         R"({{"ph":"f","bp":"e",{0},{2}}},)"
                         "\n",
                         arrow, from, to);
}

void Timeline::finish(bool watches_integers) {
  // The two kinds of core are not expected to have the same load.
  uint64_t peaks[2] = {};
  uint64_t totals[2] = {};
  for (uint32_t slot = 0; slot < tracks_.size(); ++slot) {
    const Track& track = tracks_[slot];
    const uint32_t kind = layout_.info(slot).is_cube;
    peaks[kind] = std::max(peaks[kind], track.work);
    totals[kind] += track.work;
    session_.logical_time = std::max(session_.logical_time, start_ + drained(slot, OW_PIPE_ALL));
    for (uint32_t memory = OW_UB; memory < OW_MEMORY_COUNT; ++memory) {
      if (track.reached[memory] == 0) continue;
      uint64_t& bytes = summary_.chip_bytes[aicore::memory_name(memory)];
      bytes = std::max(bytes, track.reached[memory]);
    }
  }
  const bool cubes = peaks[1] > peaks[0];
  summary_.peak_work = peaks[cubes ? 1 : 0];
  summary_.mean_work = totals[cubes ? 1 : 0] / std::max(layout_.count(cubes), 1U);
  summary_.watches_integers = watches_integers;
  session_.journal.add(summary_);
  if (!events_.empty()) session_.journal.add_trace(events_);
}

}  // namespace opwright::check
