#include "opwright/runtime.h"

#include <algorithm>
#include <cstring>

#include "aicore/launch.h"
#include "api/handles.h"
#include "api/interruptible.h"
#include "base/log.h"
#include "check/checker.h"
#include "device/device.h"
#include "device/memory.h"
#include "device/soc.h"
#include "opwright/platform.h"

namespace {

using opwright::fail;
using opwright::api::guarded;
using opwright::api::required;
using opwright::device::Device;
namespace device = opwright::device;

[[maybe_unused]] const bool is_checked = opwright::check::start_if_asked();

thread_local ow_status last_launch_status = OW_OK;

opwright::Deadline deadline_after(int64_t timeout_ms) {
  if (timeout_ms < 0 || timeout_ms > INT32_MAX) return std::nullopt;
  return opwright::Clock::now() + std::chrono::milliseconds(timeout_ms);
}

void check_range(const void* address, size_t bytes) {
  if (bytes == 0) return;
  if (address == nullptr) fail(OW_INVALID_ARGUMENT, "the address is null");
  const auto allocation = device::find_allocation(address);
  if (!allocation) return;
  const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - allocation->address;
  if (offset > allocation->bytes || bytes > allocation->bytes - offset) {
    throw opwright::Error(OW_INVALID_ARGUMENT,
                          fmt::format("{} bytes at offset {} do not fit in an allocation of {}",
                                      bytes, static_cast<intptr_t>(offset), allocation->bytes),
                          OW_HAZARD_OUT_OF_BOUNDS);
  }
}

void copy(void* dst, const void* src, size_t bytes) {
  std::memmove(dst, src, bytes);
  device::announce_copy("a copy", dst, src, bytes);
}

void fill(void* dst, int value, size_t bytes) {
  std::memset(dst, value, bytes);
  device::announce_copy("a fill", dst, nullptr, bytes);
}

std::shared_ptr<device::Stream> find(const ow_stream* stream) {
  return Device::instance().stream(stream);
}
std::shared_ptr<device::Event> find(const ow_event* event) {
  return Device::instance().events().get(event);
}

}  // namespace

const char* ow_version() { return OPWRIGHT_VERSION; }

void ow_log(ow_log_level level, const char* message) {
  if (message != nullptr) opwright::write_log(level, message);
}

const char* ow_soc_name() { return device::soc_name(); }

uint64_t ow_soc_buffer_bytes() { return device::buffer_bytes(); }

ow_soc ow_soc_describe(const char* name) {
  return device::describe_soc(name != nullptr ? name : ow_soc_name());
}

ow_status ow_soc_built_for(const char* name) {
  return guarded([&] { device::note_built_for(&required(name)); });
}

ow_status ow_malloc(void** address, size_t bytes) {
  return guarded([&] {
    void*& result = required(address);
    result = device::allocate(bytes);
  });
}

ow_status ow_malloc_device_only(void** address, size_t bytes) {
  const ow_status status = ow_malloc(address, bytes);
  if (status != OW_OK || device::current_observer == nullptr) return status;
  return guarded([&] {
    device::current_observer->on_purpose(*address, bytes, device::Purpose::kDeviceOnly, {});
  });
}

ow_status ow_free(void* address) {
  return guarded([&] { Device::instance().free(address); });
}

ow_status ow_check_range(const void* address, size_t bytes) {
  return guarded([&] { check_range(address, bytes); });
}

ow_status ow_memcpy(void* dst, const void* src, size_t bytes) {
  return guarded([&] {
    check_range(dst, bytes);
    check_range(src, bytes);
    device::Capture::check_unqueued(
        "a synchronous copy (aclrtMemcpy)",
        "pass the data to the kernel by value, or copy it before the capture, or use "
        "aclrtMemcpyAsync from memory that outlives the graph");
    const device::WorkScope scope;
    if (bytes > 0) copy(dst, src, bytes);
  });
}

ow_status ow_memset(void* dst, int value, size_t bytes) {
  return guarded([&] {
    check_range(dst, bytes);
    device::Capture::check_unqueued("a synchronous fill (aclrtMemset)", "use aclrtMemsetAsync");
    const device::WorkScope scope;
    if (bytes > 0) fill(dst, value, bytes);
  });
}

ow_status ow_memory_info(size_t* free_bytes, size_t* total_bytes) {
  return guarded([&] {
    const size_t total = device::physical_bytes();
    required(total_bytes) = total;
    required(free_bytes) = total - std::min(total, device::allocated_bytes());
  });
}

ow_status ow_stream_create(ow_stream** stream) {
  return guarded([&] {
    ow_stream*& result = required(stream);
    auto created = std::make_shared<device::Stream>(opwright::ThreadPool::shared());
    result = static_cast<ow_stream*>(Device::instance().streams().add(std::move(created)));
  });
}

ow_status ow_stream_destroy(ow_stream* stream) {
  return opwright::api::releasing([&] {
    const opwright::api::Interruptible waiting;
    auto& streams = Device::instance().streams();
    // It stays listed while it has work, so that memory freed meanwhile stays mapped.
    streams.get(stream)->drain();
    streams.remove(stream)->synchronize();
  });
}

ow_status ow_stream_synchronize(ow_stream* stream, int64_t timeout_ms) {
  return opwright::api::releasing([&] {
    const opwright::api::Interruptible waiting;
    find(stream)->synchronize(deadline_after(timeout_ms));
  });
}

ow_status ow_stream_is_idle(ow_stream* stream, int* is_idle) {
  return guarded([&] { required(is_idle) = find(stream)->is_idle() ? 1 : 0; });
}

ow_status ow_device_synchronize(int64_t timeout_ms) {
  return opwright::api::releasing([&] {
    const opwright::api::Interruptible waiting;
    Device::instance().synchronize(deadline_after(timeout_ms));
  });
}

ow_status ow_stream_copy(ow_stream* stream, void* dst, const void* src, size_t bytes) {
  return guarded([&] {
    check_range(dst, bytes);
    check_range(src, bytes);
    if (bytes > 0) find(stream)->enqueue([=] { copy(dst, src, bytes); });
  });
}

ow_status ow_stream_fill(ow_stream* stream, void* dst, int value, size_t bytes) {
  return guarded([&] {
    check_range(dst, bytes);
    if (bytes > 0) find(stream)->enqueue([=] { fill(dst, value, bytes); });
  });
}

ow_status ow_stream_record(ow_stream* stream, ow_event* event) {
  return guarded([&] { find(event)->set_marker(find(stream)->record()); });
}

ow_status ow_stream_wait(ow_stream* stream, ow_event* event) {
  return guarded([&] {
    const auto waiting = find(stream);
    if (auto marker = find(event)->marker()) waiting->wait_for(std::move(marker));
  });
}

ow_status ow_event_reset(ow_event* event) {
  return guarded([&] { find(event)->set_marker(nullptr); });
}

ow_status ow_event_create(ow_event** event) {
  return guarded([&] {
    ow_event*& result = required(event);
    result =
        static_cast<ow_event*>(Device::instance().events().add(std::make_shared<device::Event>()));
  });
}

ow_status ow_event_destroy(ow_event* event) {
  return guarded([&] { Device::instance().events().remove(event); });
}

ow_status ow_event_synchronize(ow_event* event, int64_t timeout_ms) {
  return guarded([&] {
    const opwright::api::Interruptible waiting;
    if (const auto marker = find(event)->marker()) marker->synchronize(deadline_after(timeout_ms));
  });
}

ow_status ow_event_query(ow_event* event, ow_event_state* state) {
  return guarded([&] {
    const auto marker = find(event)->marker();
    required(state) = OW_EVENT_UNRECORDED;
    if (marker) *state = marker->is_reached() ? OW_EVENT_REACHED : OW_EVENT_PENDING;
  });
}

ow_status ow_event_elapsed_ms(ow_event* start, ow_event* end, float* milliseconds) {
  return guarded([&] {
    const auto first = find(start)->marker();
    const auto last = find(end)->marker();
    if (!first || !last || !first->is_reached() || !last->is_reached()) {
      fail(OW_INVALID_ARGUMENT, "both events must be recorded and reached; synchronise first");
    }
    required(milliseconds) =
        std::chrono::duration<float, std::milli>(last->time() - first->time()).count();
  });
}

ow_status ow_launch(ow_stream* stream, const ow_kernel_call* call) {
  last_launch_status = guarded([&] {
    std::shared_ptr<device::Stream> target = find(static_cast<ow_stream*>(nullptr));
    try {
      target = find(stream);
      target->enqueue(
          opwright::aicore::prepare_launch(required(call), opwright::ThreadPool::shared()));
    } catch (const opwright::Error& error) {
      target->enqueue([error] { throw opwright::Error(error.status(), error.what()); });
      throw;
    }
  });
  return last_launch_status;
}

ow_status ow_last_launch_status() { return last_launch_status; }
