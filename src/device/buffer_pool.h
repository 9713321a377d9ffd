#pragma once

#include <cstddef>
#include <utility>

namespace opwright::device {

// Device memory that goes back to a pool, which saves the system calls and page faults of a new
// mapping. It holds whatever it last held. No queued work may use it when it ends. Thread-safe.
class PooledBuffer {
 public:
  explicit PooledBuffer(size_t bytes);
  PooledBuffer(PooledBuffer&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), capacity_(other.capacity_) {}
  PooledBuffer& operator=(PooledBuffer&&) = delete;
  ~PooledBuffer();

  unsigned char* data() const { return data_; }

 private:
  unsigned char* data_ = nullptr;
  size_t capacity_;
};

}  // namespace opwright::device
