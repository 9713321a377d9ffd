// use-after-free, for memory that a cache gives out again in the order of its stream.
#pragma once

#include <span>
#include <vector>

#include "base/modules.h"
#include "check/session.h"

namespace opwright::check {

class Recycling {
 public:
  void note_entry(const void* code);
  // As device::Observer's on_recycle and on_reuse.
  void recycle(Session& session, Allocation& allocation, const void* stream,
               std::span<const void* const> users);
  void reuse(Session& session, const void* stream, size_t bytes);

 private:
  // By another stream. It does harm only if the memory is given out before that has caught up.
  struct OpenUse {
    const void* owner;
    Range range;
    Stamp use;
  };

  bool is_called_by_extension() const;

  std::vector<Module> extensions_;  // that have made entries of the task queue
  std::vector<OpenUse> open_uses_;
};

}  // namespace opwright::check
