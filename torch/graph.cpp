#include "graph.h"

#include <map>
#include <utility>

#include "streams.h"

namespace opwright::bridge {
namespace {

std::mutex open_graphs_mutex;
std::map<const ow_capture*, Graph*> open_graphs;

}  // namespace

Graph* Graph::capturing(ow_stream* stream) {
  const ow_capture* capture = ow_capture_of(stream);
  if (capture == nullptr) return nullptr;
  const std::lock_guard lock(open_graphs_mutex);
  const auto found = open_graphs.find(capture);
  TORCH_CHECK(found != open_graphs.end(), "the stream is being captured, but not by an NPUGraph");
  return found->second;
}

void Graph::begin(ow_stream* stream, ow_capture_mode mode, uint64_t pool) {
  TORCH_CHECK(capture_ == nullptr,
              "this NPUGraph holds a capture already; reset it, or make a new one");
  check(ow_capture_begin(stream, mode, pool, &capture_));
  stream_ = stream;
  const std::lock_guard lock(open_graphs_mutex);
  open_graphs[capture_] = this;
}

void Graph::end(ow_stream* stream) {
  TORCH_CHECK(stream_ != nullptr, "capture_end was called without capture_begin");
  TORCH_CHECK(stream == stream_, "a capture must end on the stream that it began on");
  const ow_status status = ow_capture_end(capture_);
  forget_capture();
  check(status);
  take_recording();
  is_complete_ = true;
}

void Graph::replay(ow_stream* stream) const {
  TORCH_CHECK(is_complete_, "replay needs a capture that has succeeded");
  refuse_capture(stream, "replaying another graph", "capture that graph's work itself");
  note_script_line();
  check(ow_queue_drain());
  for (const Step& step : steps_) step(stream);
}

void Graph::reset() {
  ow_capture* capture = capture_;
  if (capture != nullptr) ow_capture_end(capture);
  forget_capture();
  capture_ = nullptr;
  is_complete_ = false;
  ow_capture_destroy(capture);
  steps_.clear();
}

void Graph::add(Step step) {
  take_recording();
  const std::lock_guard lock(mutex_);
  steps_.push_back(std::move(step));
}

void Graph::note_block(const void* address) {
  const std::lock_guard lock(mutex_);
  blocks_.insert(address);
}

bool Graph::has_block(const void* address) {
  const std::lock_guard lock(mutex_);
  return blocks_.count(address) > 0;
}

void Graph::take_recording() {
  ow_recording* taken = nullptr;
  check(ow_capture_take(capture_, &taken));
  if (taken == nullptr) return;
  const std::shared_ptr<ow_recording> recording(taken, &ow_recording_destroy);
  const std::lock_guard lock(mutex_);
  steps_.emplace_back(
      [recording](ow_stream* stream) { check(ow_recording_replay(recording.get(), stream)); });
}

void Graph::forget_capture() {
  stream_ = nullptr;
  blocks_.clear();
  const std::lock_guard lock(open_graphs_mutex);
  open_graphs.erase(capture_);
}

}  // namespace opwright::bridge
