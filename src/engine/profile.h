// What one run did, and when.
#pragma once

#include <mutex>

#include "base/spin.h"
#include "ir/graph.h"

namespace opwright::engine {

class Profile {
 public:
  // It ends now. Thread-safe.
  void add(const ir::Node& node, uint32_t stream, Clock::time_point start);
  void add(std::string name, std::string op, uint32_t stream, Clock::time_point start);
  void add_round_trip(Clock::time_point start);

  // The slowest nodes first.
  std::string table() const;
  // A trace for Perfetto, with the counts under "otherData".
  std::string json() const;

  size_t submissions = 0;
  size_t new_plans = 0;
  size_t cached_plans = 0;
  size_t arena_bytes = 0;

 private:
  static constexpr uint32_t kHost = UINT32_MAX;

  struct Span {
    std::string name;
    std::string op;
    uint32_t stream;
    double start;  // in microseconds
    double duration;
  };

  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::vector<Span> spans_;
  size_t round_trips_ = 0;
};

}  // namespace opwright::engine
