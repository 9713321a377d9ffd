#include "check/findings.h"

#include <algorithm>

namespace opwright::check {

Findings::~Findings() {
  for (auto& [key, finding] : known_) {
    if (finding.count > 0) publish(finding);
  }
}

void Findings::withdraw(SiteId doubt, std::initializer_list<ow_hazard> hazards) {
  std::erase_if(known_, [&](const auto& entry) {
    return std::get<0>(entry.first) == doubt &&
           std::ranges::count(hazards, entry.second.hazard) > 0;
  });
}

void Findings::count(report::Finding& finding, uint32_t slot) const {
  ++finding.count;
  if (slot == kNoCore) return;
  const ow_core_info core = layout_->info(slot);
  finding.add_core(core.is_cube != 0, core.index);
}

void Findings::publish(report::Finding& finding) const {
  journal_.add(finding);
  finding.count = 0;
}

}  // namespace opwright::check
