#include "check/flags.h"

#include "aicore/sync.h"

namespace opwright::check {

using aicore::kFlagIds;
using aicore::pipe_name;

void Flags::set(const Scene& scene, ow_pipe from, ow_pipe to, uint32_t id) {
  if (id >= kFlagIds) {
    scene.report(OW_HAZARD_INVALID_ARGUMENT, 0, [&](report::Finding& finding) {
      finding.message = fmt::format("SetFlag: the event id is {}, which the chip takes for {}", id,
                                    id % kFlagIds);
      finding.remedy = "use an id from 0 to 7, as FetchEventID and AllocEventID give";
    });
  }
  std::deque<Set>& sets = sets_[{from, to, id % kFlagIds}];
  if (sets.size() < UINT16_MAX) sets.push_back({scene.order.drained(from), scene.now.site});
}

void Flags::wait(Scene& scene, ow_pipe from, ow_pipe to, uint32_t id) {
  std::deque<Set>& sets = sets_[{from, to, id % kFlagIds}];
  scene.order.hold_until(to, sets.empty() ? scene.order.drained(from) : sets.front().times);
  if (!sets.empty()) sets.pop_front();
}

void Flags::report_left_set(const Scene& scene) const {
  for (const auto& [flag, sets] : sets_) {
    if (sets.empty()) continue;
    const std::string event =
        fmt::format("{}_{}", pipe_name(std::get<0>(flag)), pipe_name(std::get<1>(flag)));
    const uint32_t id = std::get<2>(flag);
    scene.report_at(sets.back().site, OW_HAZARD_DEADLOCK, 0, [&](report::Finding& finding) {
      finding.message = fmt::format(
          "the flag {} with id {} is left set when the kernel ends, so the next kernel on this "
          "core may hang, or pass its wait too early",
          event, id);
      finding.remedy = fmt::format(
          "give each SetFlag a WaitFlag<HardEvent::{}>({}), also after the last turn of a loop",
          event, id);
    });
  }
}

}  // namespace opwright::check
