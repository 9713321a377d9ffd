// Barriers for the scalar unit. Its accesses are coherent here, so only their order is at stake.
#pragma once

#include "opwright_ascendc/types.h"

enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void dsb(mem_dsb_t /*memory*/) { ow_pipe_barrier(OW_PIPE_S); }

namespace AscendC {

enum class MemDsbT { ALL, DDR, UB, SEQ };

template <MemDsbT kMemory>
void DataSyncBarrier() {
  dsb(static_cast<mem_dsb_t>(kMemory));
}

// Keeps the compiler from moving accesses across it.
inline void Barrier() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// A delay of some cycles, which changes no value.
template <int kCycles = 1>
void Nop() {
  Barrier();
}

}  // namespace AscendC
