// Queues and plain buffers of on-chip memory.
#pragma once

#include "opwright_ascendc/tensor.h"

namespace opwright::ascendc {

inline void announce_buffers(const ow_span& storage, uint32_t count) {
  if (__builtin_expect(ow_observed, 0) != 0) ow_announce_buffers(&storage, count);
}

constexpr AscendC::TPosition on_chip(AscendC::TPosition preferred, AscendC::TPosition other) {
  return preferred == AscendC::TPosition::GM ? other : preferred;
}

// The pipe that fills a position, and the one that drains it.
constexpr ow_pipe pipe_into(AscendC::TPosition position) {
  const ow_memory memory = memory_of(position);
  if (memory == OW_L0C) return OW_PIPE_M;
  if (memory == OW_L0A || memory == OW_L0B || memory == OW_BIAS_TABLE) return OW_PIPE_MTE1;
  if (memory == OW_FIXPIPE_BUFFER) return OW_PIPE_FIX;
  if (memory == OW_TSCM) return OW_PIPE_MTE2;
  return memory == OW_L1 || position == AscendC::TPosition::VECIN ? OW_PIPE_MTE2 : OW_PIPE_V;
}

constexpr ow_pipe pipe_out_of(AscendC::TPosition position) {
  const ow_memory memory = memory_of(position);
  if (memory == OW_L0C || memory == OW_FIXPIPE_BUFFER) return OW_PIPE_FIX;
  if (memory == OW_L1 || memory == OW_TSCM) return OW_PIPE_MTE1;
  if (memory != OW_UB) return OW_PIPE_M;
  return position == AscendC::TPosition::VECOUT ? OW_PIPE_MTE3 : OW_PIPE_V;
}

struct Pipes {
  ow_pipe producer;
  ow_pipe consumer;
};

constexpr Pipes pipes_between(AscendC::TPosition from, AscendC::TPosition to) {
  return {pipe_into(on_chip(from, to)), pipe_out_of(on_chip(to, from))};
}

// What every TQue is, whatever its positions and depth.
class Queue {
 public:
  static constexpr uint32_t kMaxBuffers = 64;

  void assign(const ow_span& storage, uint32_t count, uint32_t bytes_each) {
    if (count == 0 || count > kMaxBuffers) {
      fail("InitBuffer: a queue takes from 1 to %u buffers, not %u", +kMaxBuffers, count);
    }
    storage_ = storage;
    count_ = count;
    bytes_each_ = bytes_each;
    next_ = 0;
    FreeAllEvent();
    for (uint32_t i = 0; i < count; ++i) is_taken_[i] = false;
    announce_buffers(storage, count);
  }

  template <typename T>
  AscendC::LocalTensor<T> AllocTensor() {
    return allocate().template ReinterpretCast<T>();
  }

  template <typename T>
  void AllocTensor(AscendC::LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }

  template <typename T>
  bool EnQue(const AscendC::LocalTensor<T>& tensor) {
    push(tensor.template ReinterpretCast<uint8_t>(), {producer_, consumer_});
    return true;
  }

  template <AscendC::TPosition kFrom, AscendC::TPosition kTo, typename T>
  bool EnQue(const AscendC::LocalTensor<T>& tensor) {
    push(tensor.template ReinterpretCast<uint8_t>(), pipes_between(kFrom, kTo));
    return true;
  }

  template <typename T>
  AscendC::LocalTensor<T> DeQue() {
    return pop({producer_, consumer_}).template ReinterpretCast<T>();
  }

  template <typename T>
  void DeQue(AscendC::LocalTensor<T>& tensor) {
    tensor = DeQue<T>();
  }

  template <AscendC::TPosition kFrom, AscendC::TPosition kTo, typename T>
  AscendC::LocalTensor<T> DeQue() {
    return pop(pipes_between(kFrom, kTo)).template ReinterpretCast<T>();
  }

  template <typename T>
  void FreeTensor(const AscendC::LocalTensor<T>& tensor) {
    release(tensor.span(), tensor.taken_mark());
  }

  void FreeAllEvent() { queued_ = 0; }
  bool HasTensorInQue() const { return queued_ > 0; }
  int32_t GetTensorCountInQue() const { return static_cast<int32_t>(queued_); }
  bool VacantInQue() const { return queued_ < depth_; }

  bool HasIdleBuffer() const {
    for (uint32_t i = 0; i < count_; ++i) {
      if (!is_taken_[i]) return true;
    }
    return false;
  }

 protected:
  using Bytes = AscendC::LocalTensor<uint8_t>;

  Queue(AscendC::TPosition position, ow_pipe producer, ow_pipe consumer, uint32_t depth)
      : position_(position), producer_(producer), consumer_(consumer), depth_(depth) {}

 private:
  // A buffer that is in the queue.
  struct Entry {
    unsigned char* begin;
    unsigned char* end;
    bool* is_taken;
    int32_t tag;
  };

  // Buffers take turns, as they must on the chip for double buffering to overlap anything.
  Bytes allocate() {
    if (count_ == 0)
      fail(OW_HAZARD_QUEUE_MISUSE,
           "AllocTensor: the queue has no buffers: InitBuffer was not called for it");
    for (uint32_t tried = 0; tried < count_; ++tried) {
      const uint32_t index = next_;
      next_ = index + 1 < count_ ? index + 1 : 0;
      if (is_taken_[index]) continue;
      is_taken_[index] = true;
      unsigned char* begin = storage_.data + size_t{index} * bytes_each_;
      const Bytes tensor({begin, begin, begin + bytes_each_, storage_.memory}, position_,
                         &is_taken_[index]);
      announce(OW_QUEUE_ALLOCATE, tensor.span(), {producer_, consumer_});
      return tensor;
    }
    fail(OW_HAZARD_QUEUE_MISUSE,
         "AllocTensor: deadlock: all %u of the queue's buffers are taken, and a FreeTensor is "
         "missing",
         count_);
  }

  void push(const Bytes& tensor, Pipes pipes) {
    if (tensor.span().memory == OW_NO_MEMORY)
      fail(OW_HAZARD_QUEUE_MISUSE, "EnQue: the tensor has no buffer");
    if (queued_ == kMaxBuffers)
      fail(OW_HAZARD_QUEUE_MISUSE, "EnQue: the queue is full, and a DeQue is missing");
    announce(OW_QUEUE_PUSH, tensor.span(), pipes);
    const ow_span& span = tensor.span();
    Entry entry = {span.begin, span.end, tensor.taken_mark(), tensor.GetUserTag()};
    if (owns(entry.is_taken)) entry.end = entry.begin + bytes_each_;
    entries_[queued_++] = entry;
  }

  Bytes pop(Pipes pipes) {
    if (queued_ == 0)
      fail(OW_HAZARD_QUEUE_MISUSE, "DeQue: deadlock: the queue is empty, and an EnQue is missing");
    const Entry entry = entries_[0];
    remove(0);
    Bytes tensor({entry.begin, entry.begin, entry.end, memory_of(position_)}, position_,
                 entry.is_taken);
    tensor.SetUserTag(entry.tag);
    announce(OW_QUEUE_POP, tensor.span(), pipes);
    return tensor;
  }

  // The mark travels with the tensor, because kernels do free a buffer through another queue.
  void release(const ow_span& span, bool* is_taken) {
    announce(OW_QUEUE_RELEASE, span, {producer_, consumer_});
    if (is_taken == nullptr) return;
    *is_taken = false;
    ow_chip_retire(&span);
    // Some never take their tensor out of the queue again.
    for (uint32_t place = queued_; place-- > 0;) {
      if (entries_[place].is_taken == is_taken) remove(place);
    }
  }

  void remove(uint32_t place) {
    --queued_;
    for (; place < queued_; ++place) entries_[place] = entries_[place + 1];
  }

  bool owns(const bool* mark) const {
    return reinterpret_cast<uintptr_t>(mark) - reinterpret_cast<uintptr_t>(is_taken_) < count_;
  }

  void announce(ow_queue_event event, const ow_span& buffer, Pipes pipes) const {
    if (__builtin_expect(ow_observed, 0) == 0) return;
    const ow_queue_step step = {this, &buffer, event, depth_, pipes.producer, pipes.consumer};
    ow_announce_queue(&step);
  }

  AscendC::TPosition position_;
  ow_pipe producer_;
  ow_pipe consumer_;
  uint32_t depth_;
  ow_span storage_ = {};
  uint32_t count_ = 0;
  uint32_t bytes_each_ = 0;
  uint32_t next_ = 0;
  uint32_t queued_ = 0;
  bool is_taken_[kMaxBuffers];
  Entry entries_[kMaxBuffers];
};

}  // namespace opwright::ascendc

namespace AscendC {

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind : public lowering::Queue {
 public:
  static constexpr TPosition kPosition =
      kTo == TPosition::TSCM ? kTo : lowering::on_chip(kFrom, kTo);

  TQueBind()
      : Queue(kPosition, lowering::pipe_into(kPosition),
              lowering::pipe_out_of(lowering::on_chip(kTo, kFrom)), kDepth) {}
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<kPosition, kPosition, kDepth, kMask> {};

template <TPosition kFrom, int32_t kDepth = 1, auto kMask = 0>
using TSCM = TQueBind<kFrom, TPosition::TSCM, kDepth, kMask>;

template <TPosition kPosition = TPosition::LCM>
class TBuf {
 public:
  void assign(const ow_span& storage) {
    storage_ = storage;
    lowering::announce_buffers(storage, 0);
  }

  template <typename T>
  LocalTensor<T> Get() const {
    return {storage_, kPosition};
  }

  template <typename T>
  LocalTensor<T> Get(uint32_t count) const {
    return GetWithOffset<T>(count, 0);
  }

  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset_bytes) const {
    unsigned char* begin = lowering::advanced(storage_.data, offset_bytes);
    return {
        {begin, begin, lowering::advanced(begin, lowering::bytes_of<T>(count)), storage_.memory},
        kPosition};
  }

  // Kernels treat a TBuf as a queue of one buffer, which is never taken.
  template <typename T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }

  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

 private:
  ow_span storage_ = {};
};

}  // namespace AscendC
