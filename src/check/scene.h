// What a check sees of the moment that it is called in.
#pragma once

#include "check/buffers.h"
#include "check/findings.h"
#include "check/footprint.h"
#include "check/session.h"

namespace opwright::check {

// Of a core, or of a copy that the host has asked for.
struct Actor {
  Session& session;
  Findings& findings;
  uint32_t slot;  // Findings::kNoCore for a copy
  Stamp now;

  const std::string& call() const { return session.sites[now.site].call; }

  // Adds a finding that shows at this call. describe(finding) gives the rest.
  template <typename Describe>
  void report(ow_hazard hazard, SiteId other, Describe describe, SiteId doubt = 0) const {
    report_at(now.site, hazard, other, describe, doubt);
  }

  template <typename Describe>
  void report_at(SiteId site, ow_hazard hazard, SiteId other, Describe describe,
                 SiteId doubt = 0) const {
    const auto with_site = [&](report::Finding& finding) {
      session.sites.locate(finding, site, session.sites[site].call);
      describe(finding);
    };
    findings.add(hazard, site, other, slot, with_site, doubt);
  }

  void name_allocation(report::Finding& finding, const Allocation& allocation) const {
    finding.buffer = allocation.describe();
    if (allocation.name.empty())
      session.sites.add_context(finding, session.sites.of(allocation.made_at, {}),
                                "the allocation is made here");
  }
};

struct Scene : Actor {
  aicore::Core& core;
  const aicore::CoreLayout& layout;
  CoreOrder order;
  Buffers buffers;
  bool has_auto_sync = true;

  // Such as "the TBuf in UB from line 8".
  std::string buffer_at(const Access& access, uintptr_t address) const;
  // Sets the finding's buffer, and says where that was made.
  void name_buffer(report::Finding& finding, const Access& access, uintptr_t address) const;
};

}  // namespace opwright::check
