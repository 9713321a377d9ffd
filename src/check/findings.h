#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "aicore/core_layout.h"
#include "check/sites.h"
#include "report/journal.h"

namespace opwright::check {

// Gathers the findings of one launch, or of one step of the host. The journal hears of each at
// once, in case the process never gets further, and at the end of how often it came again.
class Findings {
 public:
  static constexpr uint32_t kNoCore = UINT32_MAX;

  explicit Findings(const report::Journal& journal, std::string kernel = {},
                    const aicore::CoreLayout* layout = nullptr)
      : journal_(journal), kernel_(std::move(kernel)), layout_(layout) {}
  Findings(const Findings&) = delete;
  Findings& operator=(const Findings&) = delete;
  ~Findings();

  // Calls describe(finding) unless the hazard is known at these sites. With a `doubt`, the finding
  // waits for the end, and may be withdrawn.
  template <typename Describe>
  void add(ow_hazard hazard, SiteId site, SiteId other, uint32_t slot, Describe describe,
           SiteId doubt = 0) {
    const auto [entry, is_new] = known_.try_emplace({doubt, hazard, site, other});
    report::Finding& finding = entry->second;
    count(finding, slot);
    if (!is_new) return;
    finding.hazard = hazard;
    finding.kernel = kernel_;
    describe(finding);
    if (doubt == 0) publish(finding);
  }

  void withdraw(SiteId doubt, std::initializer_list<ow_hazard> hazards);

 private:
  void count(report::Finding& finding, uint32_t slot) const;
  void publish(report::Finding& finding) const;

  const report::Journal& journal_;
  std::string kernel_;
  const aicore::CoreLayout* layout_;
  std::map<std::tuple<SiteId, ow_hazard, SiteId, SiteId>, report::Finding> known_;
};

}  // namespace opwright::check
