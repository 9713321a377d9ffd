#include "device/device.h"

#include <cstdlib>

#include "base/fork.h"
#include "base/log.h"
#include "device/memory.h"
#include "device/soc.h"

namespace opwright::device {

Device& Device::instance() {
  static auto* const device = new Device;
  return *device;
}

Device::Device() : default_stream_(std::make_shared<Stream>(ThreadPool::shared())) {
  log(OW_LOG_INFO, "device {} runs on {} threads", soc_name(), ThreadPool::shared().width());
  std::atexit([] {
    // Queued work that calls exit would wait for itself.
    if (was_forked_at_work() || ThreadPool::current_ticket().owner != nullptr) return;
    instance().drain();
  });
}

std::shared_ptr<Stream> Device::stream(const void* handle) const {
  return handle == nullptr || handle == OW_DEFAULT_STREAM ? default_stream_ : streams_.get(handle);
}

std::vector<std::shared_ptr<Stream>> Device::all_streams() const {
  auto streams = streams_.all();
  streams.push_back(default_stream_);
  return streams;
}

void Device::synchronize(Deadline deadline) const {
  const auto streams = all_streams();
  for (const auto& stream : streams) stream->drain(deadline);
  std::exception_ptr first;
  for (const auto& stream : streams) {
    try {
      stream->synchronize(deadline);
    } catch (const Error&) {
      if (!first) first = std::current_exception();
    }
  }
  if (first) std::rethrow_exception(first);
}

void Device::drain() const {
  for (const auto& stream : all_streams()) stream->drain();
}

void Device::settle() const {
  for (const auto& stream : all_streams()) stream->wait_unobserved();
}

void Device::announce_drain() const {
  for (const auto& stream : all_streams()) stream->announce_drain();
}

void Device::free(void* address) const {
  const std::shared_ptr<void> pages = release(address);
  for (const auto& stream : all_streams()) stream->retain(pages);
}

}  // namespace opwright::device
