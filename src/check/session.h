// What the checks of one process share. Hold its mutex to use any of it.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "check/history.h"
#include "check/range_map.h"
#include "check/source_links.h"
#include "check/works.h"
#include "report/journal.h"

namespace opwright::check {

// Zero is none.
using OriginId = uint16_t;

// Where data that was never written first went into an instruction.
struct Origin {
  SiteId site = 0;
  std::string note;
  // It comes from an allocation that nothing was seen to write, so perhaps nobody cares about it.
  bool is_faint = false;
};

// Of bytes in global memory that have no meaningful value.
struct Garbage {
  bool is_unwritten = false;
  OriginId origin = 0;  // of what a kernel has stored there
  Stamp store;
  bool is_from_cube = false;
  uint32_t core = 0;

  bool operator==(const Garbage&) const = default;
};

struct Allocation {
  explicit Allocation(Range bytes) : range(bytes), history(bytes), garbage(bytes) {}

  // Such as "an allocation of 64 bytes".
  std::string describe() const;

  Range range;
  std::string name;
  aicore::CallStack made_at;
  device::WorkId freed_by = 0;
  bool is_cached = false;  // it was freed into a cache, as a tensor's memory is
  bool is_device_only = false;
  bool is_workspace = false;
  bool is_written = false;
  // A kernel or the host has read it since garbage was last stored in it.
  bool is_consumed = false;
  device::WorkId searched_by = 0;         // for stores that were not announced
  std::map<uint32_t, Stamp> latest_uses;  // by lane
  PagedRangeMap<History> history;
  PagedRangeMap<Garbage> garbage;
};

struct Session {
  explicit Session(report::Journal given)
      : journal(std::move(given)), is_tracing(journal.wants_trace()) {}

  // The one that holds the address, or whose slack does.
  Allocation* allocation_near(uintptr_t address);
  OriginId add_origin(Origin origin);
  // Adds the line that launched the kernel of that access.
  void locate_launch(report::Finding& finding, const Stamp& stamp);

  std::mutex mutex;
  const report::Journal journal;
  const bool is_tracing;
  uint64_t logical_time = 0;
  uint64_t trace_events = 0;
  Sites sites;
  SourceLinks links;
  Works works;
  std::map<uintptr_t, Allocation> allocations;
  std::vector<Origin> origins{1};
  std::map<std::pair<SiteId, const char*>, OriginId> origins_by_operand;  // with its role
  std::set<SiteId> polling_sites;
};

}  // namespace opwright::check
