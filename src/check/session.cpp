#include "check/session.h"

#include "base/words.h"
#include "device/memory.h"

namespace opwright::check {

std::string Allocation::describe() const {
  const std::string size = counted(range.bytes(), "byte");
  return name.empty() ? "an allocation of " + size : fmt::format("{} ({})", name, size);
}

Allocation* Session::allocation_near(uintptr_t address) {
  auto next = allocations.upper_bound(address + device::kSlackBytes);
  if (next == allocations.begin()) return nullptr;
  Allocation& found = (--next)->second;
  return device::Allocation{found.range.begin, found.range.bytes()}.is_near(address) ? &found
                                                                                     : nullptr;
}

OriginId Session::add_origin(Origin origin) {
  if (origins.size() > UINT16_MAX) return UINT16_MAX;
  origins.push_back(std::move(origin));
  return origins.size() - 1;
}

// A copy's own site is where it was submitted.
void Session::locate_launch(report::Finding& finding, const Stamp& stamp) {
  const SiteId site = works.site_of(stamp.work, sites);
  if (site != stamp.site)
    sites.locate(finding, site, works.name_of(stamp.work) + " is launched here");
}

}  // namespace opwright::check
