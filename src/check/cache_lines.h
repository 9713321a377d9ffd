// cache-line: scalar stores go through a cache of the core's own, which writes back whole lines.
#pragma once

#include "check/scene.h"

namespace opwright::check {

// Of one launch.
class CacheLines {
 public:
  static constexpr uintptr_t kLineBytes = 64;

  static Range line_of(uintptr_t address) {
    const uintptr_t begin = address / kLineBytes * kLineBytes;
    return {begin, begin + kLineBytes};
  }

  // Before the races are checked, which would order the cores and overwrite the history.
  void check(const Scene& scene, const Footprint& print);
  void flush(const Scene& scene, const announced::Flush& flush);

 private:
  // The latest core that stored into a line.
  struct Line {
    Stamp store;
    uint64_t stored_bytes = 0;  // a bit for each
    uint32_t flushed_at = 0;    // on that core's scalar pipe; zero while the line is dirty
  };

  void store(const Scene& scene, const Access& access, Range range);
  void check_against(const Scene& scene, const Access& access, Range range) const;

  std::map<uintptr_t, Line> lines_;
  std::map<uint32_t, std::vector<uintptr_t>> dirty_;  // by slot
};

}  // namespace opwright::check
