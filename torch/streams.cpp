#include "streams.h"

#include <c10/core/Allocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <array>
#include <mutex>

namespace opwright::bridge {
namespace {

constexpr int kMaxDevices = 64;
constexpr size_t kPooledStreams = 32;

int devices = 0;
void (*locate_in_script)() = nullptr;
thread_local c10::DeviceIndex device_index = 0;
thread_local std::array<c10::StreamId, kMaxDevices> stream_ids{};

// As on other devices, streams are never destroyed, and are handed out in turn.
c10::Stream next_pooled_stream(c10::Device device) {
  static std::mutex mutex;
  static std::array<ow_stream*, kPooledStreams> pool{};
  static size_t taken = 0;
  const std::lock_guard lock(mutex);
  ow_stream*& stream = pool[taken++ % pool.size()];
  if (stream == nullptr) check(ow_stream_create(&stream));
  return c10::Stream(c10::Stream::UNSAFE, resolve(device), reinterpret_cast<c10::StreamId>(stream));
}

ow_event* as_event(void* event) { return static_cast<ow_event*>(event); }

class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return kNpu; }
  c10::DeviceIndex deviceCount() const noexcept override { return devices; }
  c10::Device getDevice() const override { return current_device(); }
  void setDevice(c10::Device device) const override { device_index = resolve(device).index(); }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    if (device.has_index()) device_index = device.index();
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    return {kNpu, std::exchange(device_index, resolve(device).index())};
  }

  c10::Stream getStream(c10::Device device) const override {
    device = resolve(device);
    return c10::Stream(c10::Stream::UNSAFE, device, stream_ids[device.index()]);
  }
  c10::Stream getDefaultStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::DEFAULT, resolve(device));
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*is_urgent*/) const override {
    return next_pooled_stream(device);
  }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    return next_pooled_stream(device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    const c10::Stream old = getStream(stream.device());
    stream_ids[old.device_index()] = stream.id();
    return old;
  }
  bool queryStream(const c10::Stream& stream) const override {
    int is_idle = 0;
    check(ow_queue_drain());
    check(ow_stream_is_idle(handle_of(stream), &is_idle));
    return is_idle != 0;
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    synchronize(handle_of(stream));
  }
  void synchronizeDevice(c10::DeviceIndex /*device*/) const override {
    note_script_line();
    check(ow_queue_drain());
    check(ow_device_synchronize(-1));
  }
  void recordDataPtrOnStream(const c10::DataPtr& data, const c10::Stream& stream) const override {
    check(ow_cache_use_on(data.get(), handle_of(stream)));
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {
    if (*event == nullptr) {
      ow_event* made = nullptr;
      check(ow_event_create(&made));
      *event = made;
    }
    check(ow_queue_record(handle_of(stream), as_event(*event)));
  }
  void block(void* event, const c10::Stream& stream) const override {
    if (event != nullptr) check(ow_queue_wait(handle_of(stream), as_event(event)));
  }
  bool queryEvent(void* event) const override {
    ow_event_state state = OW_EVENT_UNRECORDED;
    if (event != nullptr) check(ow_event_query(as_event(event), &state));
    return state != OW_EVENT_PENDING;
  }
  void synchronizeEvent(void* event) const override {
    if (event != nullptr) check(ow_event_synchronize(as_event(event), -1));
  }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
    float milliseconds = 0;
    check(ow_event_elapsed_ms(as_event(start), as_event(end), &milliseconds));
    return milliseconds;
  }
  void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override {
    if (event != nullptr) ow_event_destroy(as_event(event));
  }

  // Older releases have nothing for these to override.
  // NOLINTBEGIN(modernize-use-override,clang-diagnostic-inconsistent-missing-override)
  void* getStreamNativeHandle(c10::Stream stream) const { return handle_of(stream); }
  bool isStreamCapturing(const c10::Stream& stream) const {
    return ow_capture_of(handle_of(stream)) != nullptr;
  }
  void waitStream(const c10::Stream& waiter, const c10::Stream& source) const {
    void* event = nullptr;
    record(&event, source, -1, c10::EventFlag::PYTORCH_DEFAULT);
    block(event, waiter);
    destroyEvent(event, -1);
  }
  // NOLINTEND(modernize-use-override,clang-diagnostic-inconsistent-missing-override)
};

}  // namespace

void start_streams(int device_count, void (*locate)()) {
  TORCH_CHECK(device_count >= 1 && device_count <= kMaxDevices, "there can be 1 to ", kMaxDevices,
              " devices, and not ", device_count);
  devices = device_count;
  if (ow_is_checked() != 0) locate_in_script = locate;
  static const c10::impl::DeviceGuardImplRegistrar registrar(kNpu, new Guard);
}

int device_count() { return devices; }

c10::Device resolve(c10::Device device) {
  TORCH_CHECK(device.type() == kNpu, "expected an npu device, but got ", device);
  TORCH_CHECK(device.index() < devices, "there is no ", device, ", as the number of devices is ",
              devices, "; set OPWRIGHT_DEVICES to have more");
  return device.has_index() ? device : current_device();
}

c10::Device current_device() { return {kNpu, device_index}; }

ow_stream* handle_of(c10::Stream stream) {
  return stream.id() == 0 ? OW_DEFAULT_STREAM : reinterpret_cast<ow_stream*>(stream.id());
}

ow_stream* current_stream(c10::Device device) {
  return handle_of(c10::Stream(c10::Stream::UNSAFE, device, stream_ids[resolve(device).index()]));
}

void note_script_line() {
  if (locate_in_script != nullptr) locate_in_script();
}

void refuse_capture(ow_stream* stream, const std::string& call, const char* remedy) {
  if (ow_capture* capture = ow_capture_of(stream)) {
    note_script_line();
    check(ow_capture_refuse(capture, call.c_str(), remedy));
  }
}

void synchronize(ow_stream* stream) {
  note_script_line();
  check(ow_queue_drain());
  check(ow_stream_synchronize(stream, -1));
}

}  // namespace opwright::bridge
