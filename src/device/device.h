#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "device/handle_table.h"
#include "device/stream.h"

namespace opwright::device {

// Names its latest record. Thread-safe.
class Event {
 public:
  // Null if there is none.
  std::shared_ptr<Marker> marker() const {
    const std::lock_guard lock(mutex_);
    return marker_;
  }

  void set_marker(std::shared_ptr<Marker> marker) {
    const std::lock_guard lock(mutex_);
    marker_ = std::move(marker);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Marker> marker_;
};

// The process's streams and events. Thread-safe, and never destroyed. Queued work still runs when
// the program exits.
class Device {
 public:
  static Device& instance();

  HandleTable<Stream>& streams() { return streams_; }
  HandleTable<Event>& events() { return events_; }

  // Null is the default stream.
  std::shared_ptr<Stream> stream(const void* handle) const;

  // Waits for every stream, and throws the first failure among them.
  void synchronize(Deadline deadline) const;

  // These wait for every stream too, and leave failures for later. Only drain() tells an observer.
  void drain() const;
  void settle() const;
  // Tells the observer that the task queue has passed all its entries on.
  void announce_drain() const;

  // Returns immediately. The pages stay mapped until the work that is queued now has run.
  void free(void* address) const;

 private:
  Device();

  std::vector<std::shared_ptr<Stream>> all_streams() const;

  std::shared_ptr<Stream> default_stream_;
  HandleTable<Stream> streams_{"stream"};
  HandleTable<Event> events_{"event"};
};

}  // namespace opwright::device
