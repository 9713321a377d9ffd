#include "check/recycling.h"

#include <algorithm>

#include "check/use_after_free.h"

namespace opwright::check {

void Recycling::note_entry(const void* code) {
  const uintptr_t address = address_of(code);
  if (std::ranges::none_of(extensions_, [&](const Module& each) { return each.holds(address); }))
    extensions_.push_back(find_module(address));
}

bool Recycling::is_called_by_extension() const {
  if (extensions_.empty() || device::is_queued) return false;
  aicore::CallStack stack;
  stack.capture();
  return std::ranges::any_of(stack.addresses(), [&](uintptr_t address) {
    return std::ranges::any_of(extensions_,
                               [&](const Module& each) { return each.holds(address); });
  });
}

// An operator answers for the tensors that it makes. Its caller may drop arguments and results at
// any time, as every model does, so such a release takes its turn in the task queue.
void Recycling::recycle(Session& session, Allocation& allocation, const void* stream,
                        std::span<const void* const> users) {
  Works& works = session.works;
  allocation.is_cached = true;
  allocation.freed_by = works.submit(stream, !is_called_by_extension());
  allocation.history.clear();
  if (stream == nullptr) return;
  Findings findings(session.journal);
  for (const auto& [lane, use] : allocation.latest_uses) {
    const void* user = works.stream_of(use.work);
    if (works.is_before(use.work, allocation.freed_by) || std::ranges::count(users, user) > 0)
      continue;
    if (user != stream) {
      open_uses_.push_back({stream, allocation.range, use});
    } else if (!works.kernel_of(use.work).empty()) {
      report_use_after_free(session, findings, allocation, use);
    }
  }
}

void Recycling::reuse(Session& session, const void* stream, size_t bytes) {
  std::erase_if(open_uses_, [&](const OpenUse& open) {
    const auto found = session.allocations.find(open.range.begin);
    if (found == session.allocations.end() || found->second.freed_by == 0) return true;
    if (open.owner != stream || open.range.bytes() != bytes) return false;
    if (!session.works.is_before(open.use.work, session.works.submit(stream, true))) {
      Findings findings(session.journal);
      report_use_after_free(session, findings, found->second, open.use);
    }
    return true;
  });
}

}  // namespace opwright::check
