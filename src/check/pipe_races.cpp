#include "check/pipe_races.h"

#include "aicore/sync.h"

namespace opwright::check {
namespace {

using aicore::pipe_name;

// How many of a pipe's instructions may be under way at once.
constexpr uint32_t kPipeDepth = 16;

bool may_overtake(const Scene& scene, const Footprint& print, const Stamp& earlier) {
  if (earlier.time == scene.now.time || scene.now.time - earlier.time > kPipeDepth) return false;
  return print.pipe == OW_PIPE_M ? print.is_small_product : !scene.has_auto_sync;
}

bool is_ordered_for_it(const Scene& scene, const Footprint& print, ow_pipe from) {
  return print.orders_itself ||
         (scene.has_auto_sync && print.pipe == OW_PIPE_S &&
          (from == OW_PIPE_V || from == OW_PIPE_MTE2 || from == OW_PIPE_MTE3));
}

std::string remedy_for(const Scene& scene, const Conflict& conflict) {
  const Sites& sites = scene.session.sites;
  const SiteId earlier = conflict.earlier.site;
  const std::string between =
      fmt::format("after {} and before {}", sites.line_of(earlier, scene.now.site),
                  sites.line_of(scene.now.site, earlier));
  const char* from = pipe_name(conflict.earlier.pipe);
  if (conflict.earlier.pipe == scene.now.pipe)
    return fmt::format("put PipeBarrier<PIPE_{}>() {}", from, between);
  const Buffer* buffer = scene.buffers.at(conflict.address);
  const char* by_queue =
      conflict.earlier_writes && conflict.access.reads()
          ? ", or pass the tensor through EnQue and DeQue of a queue between those pipes"
          : ", or give the buffer back with FreeTensor only after its last use, and take it again "
            "with AllocTensor";
  return fmt::format(
      "put SetFlag<HardEvent::{0}_{1}>(id) and WaitFlag<HardEvent::{0}_{1}>(id) {2}{3}", from,
      pipe_name(scene.now.pipe), between, buffer != nullptr && buffer->is_of_queue ? by_queue : "");
}

}  // namespace

std::string describe_access(const Sites& sites, const Stamp& stamp, bool writes) {
  return fmt::format("{} (pipe {}) {}", sites[stamp.site].call, pipe_name(stamp.pipe),
                     writes ? "writes" : "reads");
}

void check_pipe_order(Scene& scene, const Footprint& print, const Conflict& conflict) {
  const Stamp& earlier = conflict.earlier;
  const auto from = static_cast<ow_pipe>(earlier.pipe);
  if (scene.order.has_passed(print.pipe, earlier)) return;
  if (from == print.pipe && !may_overtake(scene, print, earlier)) return;
  PipeTimes ended = scene.order.drained(from);
  if (from == print.pipe) ended[from] = scene.now.time - 1;
  scene.order.hold_until(print.pipe, ended);
  if (is_ordered_for_it(scene, print, from)) return;

  scene.report(OW_HAZARD_PIPE_RACE, earlier.site, [&](report::Finding& finding) {
    const Sites& sites = scene.session.sites;
    const std::string other = describe_access(sites, earlier, conflict.earlier_writes);
    sites.locate(finding, earlier.site, other + " it here");
    scene.name_buffer(finding, conflict.access, conflict.address);
    finding.message = fmt::format("{} {}, and may do so before the earlier {} it",
                                  describe_access(sites, scene.now, conflict.access.writes()),
                                  finding.buffer, other);
    finding.pipes = {pipe_name(print.pipe), pipe_name(from)};
    finding.remedy = remedy_for(scene, conflict);
  });
}

// The compiler tells tensors apart, but not their elements.
void ChipRaces::synchronise_scalar(Scene& scene, const Footprint& print, const Access& access) {
  const Range tensor = buffer_of(*access.span);
  const std::pair key = {tensor.begin, access.writes()};
  if (std::ranges::count(synchronised_, key) > 0) return;
  synchronised_.push_back(key);
  memories_[access.span->memory].for_each(tensor, [&](History copy, Range /*part*/) {
    copy.add(scene.now, access.writes(), [&](const Stamp& earlier, bool /*writes*/) {
      const auto from = static_cast<ow_pipe>(earlier.pipe);
      if (!scene.order.has_passed(OW_PIPE_S, earlier) && is_ordered_for_it(scene, print, from))
        scene.order.order(from, OW_PIPE_S);
    });
  });
}

void ChipRaces::check(Scene& scene, const Footprint& print) {
  if (print.pipe != OW_PIPE_S) synchronised_.clear();
  for (const Access& access : print.accesses()) {
    if (access.is_global()) continue;
    RangeMap<History>& memory = memories_[access.span->memory];
    const auto add = [&](History& history, Range range) {
      history.add(scene.now, access.writes(), [&](const Stamp& earlier, bool writes) {
        check_pipe_order(scene, print, {access, range.begin, earlier, writes});
      });
    };
    if (print.pipe != OW_PIPE_S) {
      memory.update(access.ranges(), add);
      continue;
    }
    if (scene.has_auto_sync && !print.orders_itself) synchronise_scalar(scene, print, access);
    // All that follows a scalar access comes after it, so it needs no record.
    for (const Range& range : access.ranges())
      memory.for_each(range, [&](History copy, Range part) { add(copy, part); });
  }
}

}  // namespace opwright::check
