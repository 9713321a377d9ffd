#include "opwright/framework.h"

#include "aicore/call_stack.h"
#include "api/boundary.h"
#include "api/interruptible.h"
#include "device/block_cache.h"
#include "device/device.h"
#include "device/regions.h"
#include "device/task_queue.h"

using opwright::fail;
using opwright::api::guarded;
using opwright::api::required;
using opwright::device::BlockCache;
using opwright::device::Device;
using opwright::device::TaskQueue;
namespace device = opwright::device;

struct ow_capture : device::Capture {
  using Capture::Capture;

  std::shared_ptr<ow_capture> self;  // until it is destroyed; streams and events may keep it longer
};

struct ow_recording {
  std::shared_ptr<const device::Recording> works;
};

namespace {

std::shared_ptr<device::Stream> find(const ow_stream* stream) {
  return Device::instance().stream(stream);
}

template <typename Call>
ow_status in_turn(Call call) {
  if (const ow_status status = guarded([] { TaskQueue::instance().settle(); })) return status;
  const device::QueuedScope scope;
  return call();
}

}  // namespace

ow_status ow_queue_push(const ow_task* task) {
  return guarded([&] {
    if (required(task).run == nullptr || task->release == nullptr)
      fail(OW_INVALID_ARGUMENT, "a task needs both of its functions");
    TaskQueue::instance().push(*task);
  });
}

ow_status ow_queue_drain() {
  return guarded([] { TaskQueue::instance().drain(); });
}

ow_status ow_queue_record(ow_stream* stream, ow_event* event) {
  return in_turn([&] { return ow_stream_record(stream, event); });
}

ow_status ow_queue_wait(ow_stream* stream, ow_event* event) {
  return in_turn([&] { return ow_stream_wait(stream, event); });
}

int ow_queue_level() { return TaskQueue::instance().level(); }

ow_status ow_turn_await(ow_stream* stream) {
  return guarded([&] {
    TaskQueue::instance().settle();
    const auto awaited = find(stream);
    std::optional<opwright::api::Interruptible> waiting;
    if (awaited->has_work()) waiting.emplace();
    awaited->settle();
  });
}

ow_status ow_turn_announce(ow_stream* stream, const char* name, const ow_region* regions,
                           size_t count) {
  if (device::current_observer == nullptr) return OW_OK;
  return guarded([&] {
    const device::QueuedScope queued;
    const device::WorkScope scope(find(stream)->announce_step());
    for (const int is_written : {0, 1}) {
      for (const ow_region& region : required(regions, count)) {
        if ((region.is_written != 0) != (is_written != 0)) continue;
        device::current_observer->on_access(&required(name), device::runs_of(region), is_written);
      }
    }
  });
}

int ow_is_checked() { return device::current_observer != nullptr ? 1 : 0; }

void ow_note_script_line(const char* file, uint32_t line) {
  guarded([&] { opwright::aicore::note_script_line(&required(file), line); });
}

ow_status ow_cache_allocate(size_t bytes, ow_stream* stream, int is_scratch, void** address) {
  return guarded([&] {
    void*& result = required(address);
    result = BlockCache::instance().allocate(bytes, find(stream), is_scratch != 0);
  });
}

int ow_cache_claim(void* address) { return BlockCache::instance().claim(address) ? 1 : 0; }

int ow_cache_free(void* address) {
  bool is_known = true;
  guarded([&] { is_known = BlockCache::instance().free(address); });
  return is_known ? 1 : 0;
}

ow_status ow_cache_use_on(void* address, ow_stream* stream) {
  return guarded([&] { BlockCache::instance().use_on(address, find(stream)); });
}

ow_status ow_cache_empty() {
  return guarded([] { BlockCache::instance().empty(); });
}

ow_cache_figures ow_cache_read_figures() { return BlockCache::instance().figures(); }

void ow_cache_reset_peaks() { BlockCache::instance().reset_peaks(); }

ow_status ow_capture_begin(ow_stream* stream, ow_capture_mode mode, uint64_t pool,
                           ow_capture** capture) {
  return guarded([&] {
    ow_capture*& result = required(capture);
    if (mode != OW_CAPTURE_GLOBAL && mode != OW_CAPTURE_THREAD_LOCAL && mode != OW_CAPTURE_RELAXED)
      fail(OW_INVALID_ARGUMENT, "the capture's mode is not known");
    if (pool == 0) fail(OW_INVALID_ARGUMENT, "a capture's pool needs a number other than 0");
    const auto target = find(stream);
    if (target == find(nullptr))
      fail(OW_INVALID_ARGUMENT, "the default stream cannot be captured; use another");
    if (TaskQueue::instance().level() == 2)
      fail(OW_INVALID_ARGUMENT, "capture does not work with TASK_QUEUE_ENABLE=2; set it to 0 or 1");
    TaskQueue::instance().drain();
    const auto made = std::make_shared<ow_capture>(mode, pool);
    target->begin_capture(made);
    BlockCache::instance().hold_pool(pool);
    made->self = made;
    result = made.get();
  });
}

ow_capture* ow_capture_of(ow_stream* stream) {
  std::shared_ptr<device::Capture> capture;
  if (device::Capture::is_any_open()) guarded([&] { capture = find(stream)->capture(); });
  return static_cast<ow_capture*>(capture.get());
}

ow_status ow_capture_take(ow_capture* capture, ow_recording** recording) {
  return guarded([&] {
    required(recording) = nullptr;
    TaskQueue::instance().settle();
    device::Recording works = required(capture).take();
    if (!works.empty())
      *recording = new ow_recording{std::make_shared<device::Recording>(std::move(works))};
  });
}

ow_status ow_capture_refuse(ow_capture* capture, const char* call, const char* remedy) {
  return guarded(
      [&] { required(capture).refuse(OW_NOT_CAPTURABLE, &required(call), &required(remedy)); });
}

ow_status ow_capture_end(ow_capture* capture) {
  return guarded([&] {
    TaskQueue::instance().wait();
    if (const auto refusal = required(capture).close()) throw opwright::Error(*refusal);
  });
}

void ow_capture_destroy(ow_capture* capture) {
  if (capture == nullptr) return;
  const auto last = std::move(capture->self);
  guarded([&] {
    last->close();
    Device::instance().settle();
    BlockCache::instance().drop_pool(last->pool());
  });
}

ow_status ow_recording_replay(const ow_recording* recording, ow_stream* stream) {
  return guarded([&] {
    find(stream)->enqueue([works = required(recording).works] {
      for (const auto& work : *works) work();
    });
  });
}

void ow_recording_destroy(ow_recording* recording) { delete recording; }
