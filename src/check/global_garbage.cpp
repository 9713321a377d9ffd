#include "check/global_garbage.h"

#include <cstring>

namespace opwright::check {
namespace {

bool is_zero(Range range) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(range.begin);
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, range.bytes() - 1) == 0;
}

void report_stored(Session& session, const Allocation& allocation, Range range,
                   bool is_surely_read) {
  std::set<std::pair<SiteId, OriginId>> reported;
  allocation.garbage.for_each(range, [&](const Garbage& garbage, Range part) {
    if (garbage.origin == 0 || (session.origins[garbage.origin].is_faint && !is_surely_read))
      return;
    if (!reported.emplace(garbage.store.site, garbage.origin).second) return;
    Findings findings(session.journal, session.works.kernel_of(garbage.store.work));
    const Actor actor{session, findings, Findings::kNoCore, garbage.store};
    actor.report(OW_HAZARD_UNINITIALIZED, 0, [&](report::Finding& finding) {
      explain_origin(session, finding, garbage.origin);
      actor.name_allocation(finding, allocation);
      finding.add_core(garbage.is_from_cube, garbage.core);
      finding.message =
          fmt::format("{} puts uninitialised data into an output, at byte {} of {}", actor.call(),
                      part.begin - allocation.range.begin, finding.buffer);
    });
  });
}

}  // namespace

void explain_origin(const Session& session, report::Finding& finding, OriginId origin) {
  session.sites.locate(finding, session.origins[origin].site, session.origins[origin].note);
  finding.remedy =
      "write those bytes first, with Duplicate or with DataCopyPad's padding, or leave them out of "
      "the count";
}

void mark_unwritten(Allocation& allocation, Range range) {
  allocation.garbage.update({&range, 1},
                            [](Garbage& garbage, Range) { garbage = {.is_unwritten = true}; });
}

void look_for_unseen_stores(Allocation& allocation, Range read, device::WorkId work) {
  // The whole of a large one takes too long, and its pages may never have been touched.
  constexpr uint64_t kNeighbourhood = uint64_t{1} << 20;
  if (std::exchange(allocation.searched_by, work) != work)
    read = {read.begin - kNeighbourhood, read.end + kNeighbourhood};
  bool is_found = false;
  allocation.garbage.for_each(read, [&](const Garbage& garbage, Range part) {
    is_found = is_found || (garbage.is_unwritten && !is_zero(part));
  });
  if (is_found) allocation.garbage.clear();
}

void follow_copy(const Actor& actor, Allocation* to, Range dst, Allocation* from, Range src) {
  std::vector<std::pair<Range, Garbage>> moved;
  if (from != nullptr && to != nullptr && to->is_device_only) {
    from->garbage.for_each(src, [&](const Garbage& garbage, Range part) {
      if (garbage.origin != 0)
        moved.emplace_back(
            Range{part.begin - src.begin + dst.begin, part.end - src.begin + dst.begin}, garbage);
    });
  } else if (from != nullptr) {
    report_stored(actor.session, *from, src, true);
  }
  if (from != nullptr) from->is_consumed = true;
  if (to == nullptr) return;
  to->is_written = true;
  if (!to->garbage.is_untouched())
    to->garbage.update({&dst, 1}, [](Garbage& garbage, Range) { garbage = {}; });
  for (const auto& each : moved)
    to->garbage.update({&each.first, 1}, [&](Garbage& garbage, Range) { garbage = each.second; });
}

void report_unread_garbage(Session& session, Allocation& allocation) {
  if (!allocation.is_consumed && !allocation.is_workspace)
    report_stored(session, allocation, allocation.range, false);
  allocation.garbage.clear();
}

}  // namespace opwright::check
