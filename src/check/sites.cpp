#include "check/sites.h"

#include <fmt/format.h>
#include <unwind.h>

#include <filesystem>

namespace opwright::check {
namespace {

constexpr int kDeepestHeaderCall = 24;

[[gnu::no_sanitize_address]] uintptr_t word_at(uintptr_t address) {
  return *reinterpret_cast<const uintptr_t*>(address);
}

// The frame that called the one at `address`. While a frame is visited, the unwinder's CFA is that
// frame's own stack pointer.
struct OuterFrame {
  OuterFrame(uintptr_t inner_address, uintptr_t inner_stack)
      : address(inner_address), stack(inner_stack) {
    _Unwind_Backtrace(&visit, this);
  }

  static _Unwind_Reason_Code visit(_Unwind_Context* frame, void* argument) {
    auto& self = *static_cast<OuterFrame*>(argument);
    if (!self.has_passed_inner) {
      self.has_passed_inner =
          _Unwind_GetIP(frame) == self.address && _Unwind_GetCFA(frame) == self.stack;
      return _URC_NO_REASON;
    }
    self.address = _Unwind_GetIP(frame);
    self.stack = _Unwind_GetCFA(frame);
    self.is_found = true;
    return _URC_END_OF_STACK;
  }

  uintptr_t address;
  uintptr_t stack;
  bool has_passed_inner = false;
  bool is_found = false;
};

}  // namespace

Sites::Frame& Sites::learn(uintptr_t address, uintptr_t stack) {
  Frame& frame = frames_[address];
  // A return address may already belong to the next line.
  const aicore::CodePlace place = aicore::place_of(address - 1);
  if (place.user_line) frame.source = *place.user_line;
  if (place.user_line || !place.is_described) return frame;
  const OuterFrame outer(address, stack);
  for (uintptr_t slot = outer.stack; outer.is_found && slot > stack && frame.bytes == 0;) {
    slot -= sizeof slot;
    if (word_at(slot) != outer.address) continue;
    frame.bytes = outer.stack - stack;
    frame.return_slot = slot - stack;
  }
  return frame;
}

SiteId Sites::of(aicore::Caller caller, const char* call) {
  auto address = reinterpret_cast<uintptr_t>(caller.address);
  auto stack = reinterpret_cast<uintptr_t>(caller.stack);
  for (int depth = 0;; ++depth) {
    const auto known = frames_.find(address);
    Frame& frame = known != frames_.end() ? known->second : learn(address, stack);
    if (frame.bytes == 0 || depth == kDeepestHeaderCall) {
      if (frame.call != call) frame.site = of({frame.source, call});
      frame.call = call;
      return frame.site;
    }
    address = word_at(stack + frame.return_slot);
    stack += frame.bytes;
  }
}

SiteId Sites::of(const aicore::CallStack& stack, const std::string& call) {
  return of({stack.user_line().value_or(aicore::SourceLine()), call});
}

SiteId Sites::of(Site site) {
  site.source.file = std::filesystem::path(site.source.file).lexically_normal().string();
  const auto [known, is_new] = ids_.emplace(site, sites_.size());
  if (is_new) sites_.push_back(std::move(site));
  return known->second;
}

void Sites::locate(report::Finding& finding, SiteId id, std::string note) const {
  const auto& [file, line] = sites_[id].source;
  if (line != 0) finding.locations.push_back({file, line, std::move(note)});
}

void Sites::add_context(report::Finding& finding, SiteId id, std::string note) const {
  const auto& [file, line] = sites_[id].source;
  if (line != 0) finding.locations.push_back({file, line, std::move(note), true});
}

std::string Sites::line_of(SiteId id, SiteId beside) const {
  const auto& [file, line] = sites_[id].source;
  if (line == 0) return sites_[id].call;
  if (file == sites_[beside].source.file) return fmt::format("line {}", line);
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

}  // namespace opwright::check
