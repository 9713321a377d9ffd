#include "aicore/launch_report.h"

#include <vector>

#include "aicore/core.h"
#include "aicore/observer.h"

namespace opwright::aicore {

void LaunchReport::add(const Core& core) {
  stops_.emplace(core.slot(), Stop{core.fault(), core.held_in(), core.stack()});
}

Error LaunchReport::to_error(const std::string& kernel, const CoreLayout& layout,
                             uint32_t started) const {
  if (failure_) return {failure_->status(), fmt::format("kernel {}: {}", kernel, failure_->what())};
  for (const auto& [slot, stop] : stops_) {
    if (!stop.fault) continue;
    return {stop.fault->status(),
            fmt::format("kernel {}, {}{}: {}", kernel, layout.describe({slot}),
                        stop.stack.user_location(), stop.fault->what())};
  }
  return {OW_KERNEL_FAULT,
          fmt::format("kernel {}: deadlock:{}", kernel, describe_deadlock(layout, started))};
}

void LaunchReport::tell(LaunchObserver& observer, const CoreLayout& layout,
                        uint32_t started) const {
  if (failure_) return observer.on_stop(*failure_, {});
  std::vector<StoppedCore> waiting;
  for (const auto& [slot, stop] : stops_) {
    waiting.push_back({slot, &stop.stack});
    if (stop.fault) return observer.on_stop(*stop.fault, {&waiting.back(), 1});
  }
  observer.on_stop({OW_KERNEL_FAULT, "no core can go on:" + describe_deadlock(layout, started),
                    OW_HAZARD_DEADLOCK},
                   waiting);
}

std::string LaunchReport::describe_deadlock(const CoreLayout& layout, uint32_t started) const {
  // Descending, so that those who wait come first.
  std::map<std::string, std::vector<uint32_t>, std::greater<>> groups;
  for (uint32_t slot = 0; slot < layout.cores(); ++slot) {
    const auto stop = stops_.find(slot);
    std::string state = slot < started ? "finished" : "not started, as the chip has no free core";
    if (stop != stops_.end()) {
      const auto& [fault, held_in, stack] = stop->second;
      state = held_in == nullptr ? "running"
                                 : fmt::format("waiting in {}{}", held_in, stack.user_location());
    }
    groups[state].push_back(slot);
  }
  std::string text;
  for (const auto& [state, slots] : groups) {
    text += fmt::format("{} {} {}", text.empty() ? "" : ";", layout.describe(slots), state);
  }
  return text;
}

}  // namespace opwright::aicore
