#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "status.h"

namespace opwright::bridge {

// A captured graph: runs of the streams' own work, and between them the ATen operators, which the
// caller performs. Use it from one thread at a time, but for add() and the blocks.
class Graph {
 public:
  using Step = std::function<void(ow_stream*)>;

  // Null unless the stream is being captured.
  static Graph* capturing(ow_stream* stream);

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { reset(); }

  void begin(ow_stream* stream, ow_capture_mode mode, uint64_t pool);
  void end(ow_stream* stream);
  void replay(ow_stream* stream) const;
  void reset();

  // Behind all that its streams were given so far.
  void add(Step step);

  // The blocks that were allocated during the capture last as long as its pool.
  void note_block(const void* address);
  bool has_block(const void* address);

 private:
  void take_recording();
  void forget_capture();

  ow_capture* capture_ = nullptr;
  ow_stream* stream_ = nullptr;  // while it is being captured
  bool is_complete_ = false;
  std::mutex mutex_;
  std::vector<Step> steps_;
  std::unordered_set<const void*> blocks_;
};

}  // namespace opwright::bridge
