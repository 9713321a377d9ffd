#include "check/cache_lines.h"

namespace opwright::check {
namespace {

uint64_t bytes_in(Range range, Range line) {
  const Range part = range.within(line);
  return isa::low_bits(part.bytes()) << (part.begin - line.begin);
}

void report_sharing(const Scene& scene, const Access& access, Range line, const Stamp& other) {
  scene.report(OW_HAZARD_CACHE_LINE, other.site, [&](report::Finding& finding) {
    const Sites& sites = scene.session.sites;
    const std::string other_core = scene.layout.describe({other.slot});
    if (other.site != scene.now.site)
      sites.locate(finding, other.site, other_core + " writes to that line here");
    scene.name_buffer(finding, access, line.begin);
    finding.message = fmt::format(
        "{} on {} and {} on {} write to one cache line, the 64 bytes from {} of {}. A scalar store "
        "is written back with its whole line, and erases the other's bytes",
        scene.call(), scene.layout.describe({scene.slot}), sites[other.site].call, other_core,
        line.begin - access.allocation->range.begin, finding.buffer);
    finding.pipes = {"S"};
    finding.remedy =
        "give each core whole lines of 64 bytes, or gather the values in UB and write them with "
        "DataCopyPad";
  });
}

void report_unflushed(const Scene& scene, const Access& access, Range line, const Stamp& store) {
  scene.report_at(store.site, OW_HAZARD_CACHE_LINE, scene.now.site, [&](report::Finding& finding) {
    const Sites& sites = scene.session.sites;
    const std::string reader = scene.layout.describe({scene.slot});
    sites.locate(finding, scene.now.site, reader + " uses it here");
    scene.name_buffer(finding, access, line.begin);
    finding.message = fmt::format(
        "a scalar store of {} into {} may still be in its own cache when {} uses those bytes",
        scene.layout.describe({store.slot}), finding.buffer, reader);
    finding.pipes = {"S"};
    finding.remedy =
        fmt::format("call DataCacheCleanAndInvalid after {}, before the cores synchronise",
                    sites.line_of(store.site, store.site));
  });
}

}  // namespace

void CacheLines::check(const Scene& scene, const Footprint& print) {
  for (const Access& access : print.accesses()) {
    if (access.allocation == nullptr || scene.layout.cores() == 1) continue;
    if (!lines_.empty()) {
      for (const Range& range : access.ranges()) check_against(scene, access, range);
    }
    if (print.is_scalar() && access.writes()) store(scene, access, access.extent());
  }
}

// The same bytes with no order at all are a race, and not this.
void CacheLines::check_against(const Scene& scene, const Access& access, Range range) const {
  for (auto entry = lines_.lower_bound(line_of(range.begin).begin);
       entry != lines_.end() && entry->first < range.end; ++entry) {
    const auto& [store, stored_bytes, flushed_at] = entry->second;
    if (store.slot == scene.slot) continue;
    Stamp flush = store;
    flush.time = flushed_at;
    if (flushed_at != 0 && scene.order.has_passed(OW_PIPE_S, flush)) continue;
    const Range line = line_of(entry->first);
    if ((bytes_in(range, line) & stored_bytes) == 0) {
      if (access.writes()) report_sharing(scene, access, line, store);
    } else if (scene.order.has_passed(OW_PIPE_S, store) &&
               (flushed_at == 0 || !scene.session.polling_sites.contains(scene.now.site))) {
      report_unflushed(scene, access, line, store);
    }
  }
}

void CacheLines::store(const Scene& scene, const Access& access, Range range) {
  const Range line = line_of(range.begin);
  Line& entry = lines_[line.begin];
  if (entry.store.site == 0 || entry.store.slot != scene.slot || entry.flushed_at != 0) {
    entry = {};
    dirty_[scene.slot].push_back(line.begin);
    access.allocation->history.for_each(line, [&](const History& history, Range part) {
      const Stamp& copy = history.latest_write();
      if (copy.work == scene.now.work && copy.slot != scene.slot && copy.pipe != OW_PIPE_S &&
          !part.overlaps(range) && !scene.order.has_passed(OW_PIPE_S, copy)) {
        report_sharing(scene, access, line, copy);
      }
    });
  }
  entry.store = scene.now;
  entry.stored_bytes |= bytes_in(range, line);
}

void CacheLines::flush(const Scene& scene, const announced::Flush& flush) {
  const auto write_back = [&](uintptr_t begin) {
    const auto entry = lines_.find(begin);
    if (entry != lines_.end() && entry->second.store.slot == scene.slot &&
        entry->second.flushed_at == 0)
      entry->second.flushed_at = scene.now.time;
  };
  if (!flush.is_whole) return write_back(line_of(address_of(flush.span->data)).begin);
  for (const uintptr_t begin : std::exchange(dirty_[scene.slot], {})) write_back(begin);
}

}  // namespace opwright::check
