#include "check/dropped_tails.h"

namespace opwright::check {

void DroppedTails::note(const Scene& scene, const ow_transfer& copy) {
  constexpr size_t kMostTails = 4096;
  if (copy.dropped_bytes == 0 || copy.dst->memory != OW_GLOBAL || !scene.core.has_vector_unit() ||
      tails_.size() == kMostTails) {
    return;
  }
  const uintptr_t end = address_of(copy.dst->data) + copy.burst_bytes;
  tails_.push_back({scene.now,
                    {end, end + copy.dropped_bytes},
                    uint64_t{copy.burst_bytes} + copy.dropped_bytes});
}

void DroppedTails::report(Session& session, Findings& findings) const {
  for (const Tail& tail : tails_) {
    const Allocation* allocation = session.allocation_near(tail.range.begin);
    if (allocation == nullptr || !tail.range.overlaps(allocation->range)) continue;
    bool is_written = false;
    allocation->history.for_each(tail.range, [&](const History& history, Range) {
      is_written |= history.latest_write().work == tail.copy.work;
    });
    if (is_written) continue;
    const Actor actor{session, findings, tail.copy.slot, tail.copy};
    actor.report(OW_HAZARD_MISALIGNED, 0, [&](report::Finding& finding) {
      actor.name_allocation(finding, *allocation);
      finding.message = fmt::format(
          "DataCopy was asked for {} bytes, which is no multiple of 32. It drops the last {}, and "
          "nothing else writes them in {}",
          tail.asked, tail.range.bytes(), finding.buffer);
      finding.remedy = "use DataCopyPad, which counts bytes";
    });
  }
}

}  // namespace opwright::check
