// Synchronisation instructions. A core runs its pipes in program order, so its own flags are only
// counted; those between cores really wait.
#pragma once

#include <atomic>
#include <cstdint>

#include "opwright/isa/shapes.h"

namespace opwright::aicore {

class Core;

// What one core has told the others.
struct Signals {
  static constexpr uint32_t kCrossModes = 3;
  static constexpr uint32_t kIds = 16;
  enum Barrier { kOwnKind, kBothKinds, kThroughMemory, kPartners, kBarrierCount };

  std::atomic<uint32_t> arrivals[kBarrierCount];
  std::atomic<uint32_t> cross_sets[kCrossModes][kIds];
  uint32_t cross_waits[kCrossModes][kIds];
  std::atomic<bool> mailboxes[kIds];
};

const char* pipe_name(uint32_t pipe);

void set_flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id);
void wait_flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id);
void pipe_barrier(Core& core, ow_pipe pipe);

void sync_all(Core& core, bool includes_both_kinds);
void sync_through(Core& core, const ow_span& workspace, uint32_t cores);
// With the other cores of its kind in its block.
void meet_partner(Core& core);
void cross_core_set(Core& core, uint32_t mode, ow_pipe pipe, uint32_t id);
void cross_core_wait(Core& core, uint32_t id);
// Waits until the mailbox is in the other state, and then turns it.
void turn_mailbox(Core& core, uint32_t owner, uint32_t id, bool fills);
void raise_counter(Core& core, const void* name);
void await_counter(Core& core, const void* name, uint32_t value);

}  // namespace opwright::aicore
