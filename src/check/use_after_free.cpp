#include "check/use_after_free.h"

namespace opwright::check {
namespace {

const char* remedy_for_free(const Works& works, const Allocation& allocation, device::WorkId use,
                            bool is_later) {
  if (!allocation.is_cached)
    return is_later ? "free it after its last use"
                    : "synchronise the stream before the memory is freed";
  if (!is_later && works.stream_of(use) != works.stream_of(allocation.freed_by))
    return "call record_stream on the tensor with the stream that uses it";
  return "keep the tensor alive until the kernel is launched: an OpCommand's function must capture "
         "the tensor by value, and not only its address";
}

}  // namespace

// It reads the same whichever of the two has happened first.
void report_use_after_free(Session& session, Findings& findings, const Allocation& allocation,
                           const Stamp& use) {
  const SiteId freeing = session.works.site_of(allocation.freed_by, session.sites);
  const Actor actor{session, findings, Findings::kNoCore, use};
  findings.add(
      OW_HAZARD_USE_AFTER_FREE, use.site, freeing, Findings::kNoCore,
      [&](report::Finding& finding) {
        const std::string user = session.works.describe(use.work);
        const bool is_later = session.works.is_before(allocation.freed_by, use.work) ||
                              session.works.was_submitted_before(allocation.freed_by, use.work);
        session.sites.locate(finding, freeing, "it is freed here");
        session.sites.locate(finding, use.site, session.sites[use.site].call + " uses it here");
        session.locate_launch(finding, use);
        actor.name_allocation(finding, allocation);
        finding.kernel.clear();
        finding.message =
            is_later ? fmt::format("{} is freed, and then used by {}", finding.buffer, user)
                     : fmt::format("{} is freed while {} may still use it", finding.buffer, user);
        finding.remedy = remedy_for_free(session.works, allocation, use.work, is_later);
      });
}

// The first access of each work stands for the others.
void note_use(const Actor& actor, Allocation& allocation) {
  Stamp& latest = allocation.latest_uses[actor.session.works.lane_of(actor.now.work)];
  if (latest.work == actor.now.work) return;
  latest = actor.now;
  if (allocation.freed_by != 0)
    report_use_after_free(actor.session, actor.findings, allocation, latest);
}

void check_free(Session& session, Allocation& allocation, device::WorkId freeing) {
  allocation.freed_by = freeing;
  Findings findings(session.journal);
  for (const auto& [stream, use] : allocation.latest_uses) {
    if (!session.works.is_before(use.work, freeing))
      report_use_after_free(session, findings, allocation, use);
  }
  allocation.history.clear();
}

}  // namespace opwright::check
