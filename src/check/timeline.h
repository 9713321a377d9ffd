// A launch in logical time, in which an instruction takes a step for each 256 bytes that it moves.
// It gives the kernel's summary, and the trace if one is wanted.
#pragma once

#include <deque>

#include "check/scene.h"

namespace opwright::check {

class Timeline {
 public:
  // Names a flag, a queue's buffer or a channel.
  using Key = std::tuple<uint32_t, uint64_t, uint64_t>;

  Timeline(Session& session, const std::string& kernel, const aicore::CoreLayout& layout);

  void run(const Scene& scene, const Footprint& print);
  void order(const Scene& scene, ow_pipe from, ow_pipe to);
  void send(const Scene& scene, const Key& key, ow_pipe pipe);
  // Several cores may take what `is_shared`.
  void take(const Scene& scene, const Key& key, ow_pipe pipe, bool is_shared = false);
  void finish(bool watches_integers);

 private:
  struct Track {
    std::array<uint64_t, OW_PIPE_ALL> free_at{};
    std::array<uint64_t, OW_MEMORY_COUNT> reached{};
    uint64_t work = 0;
    uint8_t named_pipes = 0;
  };

  struct Sent {
    uint64_t time;
    uint32_t slot;
    ow_pipe pipe;
  };

  uint64_t drained(uint32_t slot, ow_pipe pipe) const;
  // Returns its start.
  uint64_t add_slice(const Scene& scene, ow_pipe pipe, uint64_t earliest, uint64_t steps);
  // The fields that put an event on a track.
  std::string place(uint32_t slot, ow_pipe pipe, uint64_t time);
  bool is_recording() const;

  Session& session_;
  const aicore::CoreLayout& layout_;
  report::KernelSummary summary_;
  uint64_t start_;
  std::vector<Track> tracks_;
  std::map<Key, std::deque<Sent>> sent_;
  std::string events_;
};

}  // namespace opwright::check
