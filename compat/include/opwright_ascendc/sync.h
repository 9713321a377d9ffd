// Flags and barriers, within a core and between cores.
#pragma once

#include "opwright_ascendc/tensor.h"

namespace AscendC {

using TEventID = int8_t;

// `from` ends in an underscore, so that a user's macro M or V leaves it alone.
#define OW_EVENTS_FROM(from, pipe) \
  from##S = 8 * pipe, from##V, from##M, from##MTE1, from##MTE2, from##MTE3, from##FIX
enum class HardEvent : uint8_t {
  OW_EVENTS_FROM(S_, OW_PIPE_S),
  OW_EVENTS_FROM(V_, OW_PIPE_V),
  OW_EVENTS_FROM(M_, OW_PIPE_M),
  OW_EVENTS_FROM(MTE1_, OW_PIPE_MTE1),
  OW_EVENTS_FROM(MTE2_, OW_PIPE_MTE2),
  OW_EVENTS_FROM(MTE3_, OW_PIPE_MTE3),
  OW_EVENTS_FROM(FIX_, OW_PIPE_FIX),
  MAX
};
#undef OW_EVENTS_FROM

template <HardEvent kEvent>
void SetFlag(int32_t id) {
  constexpr int kPipes = static_cast<int>(kEvent);
  ow_set_flag(static_cast<ow_pipe>(kPipes / 8), static_cast<ow_pipe>(kPipes % 8),
              static_cast<uint32_t>(id));
}

template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  constexpr int kPipes = static_cast<int>(kEvent);
  ow_wait_flag(static_cast<ow_pipe>(kPipes / 8), static_cast<ow_pipe>(kPipes % 8),
               static_cast<uint32_t>(id));
}

template <pipe_t kPipe>
void PipeBarrier() {
  ow_pipe_barrier(static_cast<ow_pipe>(kPipe));
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
 public:
  void SetFlag(TEventID id) { AscendC::SetFlag<kEvent>(id); }
  void WaitFlag(TEventID id) { AscendC::WaitFlag<kEvent>(id); }

 private:
  static constexpr auto kEvent = static_cast<HardEvent>(kFrom * 8 + kTo);
};

template <bool kVectorCoresOnly = true>
void SyncAll() {
  ow_sync_all(kVectorCoresOnly ? 0 : 1);
}

template <bool kVectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& /*scratch*/,
             int32_t cores = 0) {
  if (!kVectorCoresOnly) return ow_sync_all(1);
  ow_sync_through(&workspace.span(), static_cast<uint32_t>(cores));
}

template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id) {
  ow_cross_core_set(kMode, static_cast<ow_pipe>(kPipe), id);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  ow_cross_core_wait(id);
}

template <bool kVectorCoresOnly = true>
void IBSet(const GlobalTensor<int32_t>& /*workspace*/, const LocalTensor<int32_t>& /*scratch*/,
           int32_t core, int32_t id) {
  ow_mailbox_post(static_cast<uint32_t>(core), static_cast<uint32_t>(id));
}

template <bool kVectorCoresOnly = true>
void IBWait(const GlobalTensor<int32_t>& /*workspace*/, const LocalTensor<int32_t>& /*scratch*/,
            int32_t core, int32_t id) {
  ow_mailbox_take(static_cast<uint32_t>(core), static_cast<uint32_t>(id));
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

// One group of cores waits until each core of another has arrived.
template <PipeMode kPipe>
class GroupBarrier {
 public:
  GroupBarrier(uint8_t* workspace, uint32_t arrivers, uint32_t waiters)
      : workspace_(workspace), arrivers_(arrivers), waiters_(waiters) {}

  void Arrive(uint32_t arriver) { ow_counter_raise(workspace_ + arriver); }

  void Wait(uint32_t /*waiter*/) {
    ++rounds_;
    for (uint32_t arriver = 0; arriver < arrivers_; ++arriver)
      ow_counter_await(workspace_ + arriver, rounds_);
  }

  uint64_t GetWorkspaceLen() const {
    return uint64_t{512} * (arrivers_ > waiters_ ? arrivers_ : waiters_);
  }

 private:
  uint8_t* workspace_;
  uint32_t arrivers_;
  uint32_t waiters_;
  uint32_t rounds_ = 0;
};

template <typename T, CacheLine kLines, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const lowering::TensorView<T>& tensor) {
  ow_flush_cache(&tensor.span(), kLines == CacheLine::ENTIRE_DATA_CACHE ? 1 : 0);
}

}  // namespace AscendC
