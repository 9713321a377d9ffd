// The owners of on-chip memory and of event ids.
#pragma once

#include "opwright_ascendc/queue.h"
#include "opwright_ascendc/sync.h"

namespace AscendC {
template <TPosition kPosition, uint32_t kMaxBuffers = 4>
class TBufPool;
}

namespace opwright::ascendc {

// `Self` supplies take(memory, bytes), and may have its own take_scratch.
template <typename Self>
class BufferOwner {
 public:
  template <AscendC::TPosition kFrom, AscendC::TPosition kTo, int32_t kDepth, auto kMask>
  bool InitBuffer(AscendC::TQueBind<kFrom, kTo, kDepth, kMask>& queue, uint8_t count,
                  uint32_t bytes) {
    constexpr ow_memory kMemory =
        memory_of(AscendC::TQueBind<kFrom, kTo, kDepth, kMask>::kPosition);
    const uint64_t each = in_whole_blocks(bytes);
    queue.assign(self().take(kMemory, count * each), count, static_cast<uint32_t>(each));
    return true;
  }

  template <AscendC::TPosition kPosition>
  bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t bytes) {
    buffer.assign(self().take_scratch(memory_of(kPosition), in_whole_blocks(bytes)));
    return true;
  }

  template <AscendC::TPosition kPosition, uint32_t kMaxBuffers>
  bool InitBufPool(AscendC::TBufPool<kPosition, kMaxBuffers>& pool, uint32_t bytes) {
    pool.assign(self().take(memory_of(kPosition), in_whole_blocks(bytes)));
    return true;
  }

  // The new pool lies over `shared`.
  template <typename Pool, typename SharedPool>
  bool InitBufPool(Pool& pool, uint32_t bytes, SharedPool& shared) {
    SharedPool fresh;
    fresh.assign(shared.storage());
    return fresh.InitBufPool(pool, bytes);
  }

  ow_span take_scratch(ow_memory memory, uint64_t bytes) { return self().take(memory, bytes); }

 private:
  static uint64_t in_whole_blocks(uint64_t bytes) { return (bytes + 31) / 32 * 32; }
  Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace opwright::ascendc

namespace AscendC {

template <TPosition kPosition, uint32_t kMaxBuffers>
class TBufPool : public lowering::BufferOwner<TBufPool<kPosition, kMaxBuffers>> {
 public:
  void Reset() { used_ = 0; }

  void assign(const ow_span& storage) {
    storage_ = storage;
    Reset();
  }

  const ow_span& storage() const { return storage_; }

  ow_span take(ow_memory memory, uint64_t bytes) {
    const auto capacity = static_cast<uint64_t>(storage_.end - storage_.begin);
    if (memory != storage_.memory) {
      lowering::fail(
          "InitBuffer: the TBufPool is in another memory, or InitBufPool was not called for it");
    }
    if (bytes > capacity - used_) {
      lowering::fail(
          OW_HAZARD_CAPACITY,
          "InitBuffer: the TBufPool overflows: %u more bytes do not fit, as %u of its %u are taken",
          bytes, used_, capacity);
    }
    unsigned char* begin = storage_.begin + used_;
    used_ += bytes;
    return {begin, begin, begin + bytes, memory};
  }

 private:
  ow_span storage_ = {};
  uint64_t used_ = 0;
};

class TPipe : public lowering::BufferOwner<TPipe> {
 public:
  TPipe() { Init(); }

  void Init() {
    ow_core()->buffer_owner = this;
    Reset();
  }

  void Reset() {
    ow_chip_release_all();
    for (uint8_t& ids : taken_ids_) ids = 0;
  }

  void Destroy() {
    ow_pipe_barrier(OW_PIPE_ALL);
    Reset();
  }

  // The lowest free id, which stays free.
  TEventID FetchEventID(HardEvent event) const {
    const unsigned taken = taken_ids_[static_cast<uint8_t>(event)];
    if (taken == UINT8_MAX)
      lowering::fail(OW_HAZARD_CAPACITY,
                     "all 8 event ids of this kind are taken, and a ReleaseEventID is missing");
    return static_cast<TEventID>(__builtin_ctz(~taken));
  }

  template <HardEvent kEvent>
  TEventID FetchEventID() const {
    return FetchEventID(kEvent);
  }

  template <HardEvent kEvent>
  TEventID AllocEventID() {
    const TEventID id = FetchEventID(kEvent);
    taken_ids_[static_cast<uint8_t>(kEvent)] |= static_cast<uint8_t>(1U << id);
    return id;
  }

  template <HardEvent kEvent>
  void ReleaseEventID(TEventID id) {
    taken_ids_[static_cast<uint8_t>(kEvent)] &= static_cast<uint8_t>(~(1U << (id & 7)));
  }

  static ow_span take(ow_memory memory, uint64_t bytes) {
    ow_span span;
    ow_chip_reserve(&span, memory, bytes);
    return span;
  }

  static ow_span take_scratch(ow_memory memory, uint64_t bytes) {
    ow_span span;
    ow_chip_reserve_scratch(&span, memory, bytes);
    return span;
  }

 private:
  uint8_t taken_ids_[static_cast<uint8_t>(HardEvent::MAX)];
};

inline TPipe* GetTPipePtr() {
  void* pipe = ow_core()->buffer_owner;
  if (pipe == nullptr) lowering::fail("GetTPipePtr: the kernel has no TPipe");
  return static_cast<TPipe*>(pipe);
}

// Lays out tensors by address, for kernels that have no TPipe.
template <Hardware kHardware = Hardware::UB>
class LocalMemAllocator {
 public:
  explicit LocalMemAllocator(uint32_t address = 0) : address_(address) {}

  template <TPosition kPosition, typename T>
  LocalTensor<T> Alloc(uint32_t count) {
    const LocalTensor<T> tensor(kPosition, address_, count);
    address_ += (tensor.GetLength() + 31) / 32 * 32;
    return tensor;
  }

  template <TPosition kPosition, typename T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kCount);
  }

  template <typename T>
  LocalTensor<T> Alloc(uint32_t count) {
    constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                        TPosition::A2, TPosition::B2,       TPosition::CO1,
                                        TPosition::C2, TPosition::C2PIPE2GM};
    return Alloc<kPositions[static_cast<int>(kHardware)], T>(count);
  }

  template <typename T, uint32_t kCount>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kCount);
  }

  uint32_t GetCurAddr() const { return address_; }

 private:
  uint32_t address_;
};

}  // namespace AscendC

using AscendC::GetTPipePtr;
