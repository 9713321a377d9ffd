#include "aicore/sync.h"

#include <algorithm>

#include "aicore/core.h"
#include "aicore/launch.h"

namespace opwright::aicore {
namespace {

// The calls that take no pipe drain all of them, and hold the scalar unit meanwhile.
void announce_signal(Core& core, const Channel& channel, ow_pipe pipe = OW_PIPE_ALL) {
  if (core.observer() != nullptr) core.observer()->on_signal(core, channel, pipe);
}

void announce_taken(Core& core, const Channel& channel) {
  if (core.observer() != nullptr) core.observer()->on_signal_taken(core, channel);
}

Channel cross_flag(uint64_t slot, uint32_t mode, uint32_t id, uint32_t round) {
  return {Channel::kCrossFlag, (slot * Signals::kCrossModes + mode) << 32 | id, round};
}

// The chip drops an id's higher bits.
uint16_t& flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id) {
  if (from >= OW_PIPE_ALL || to >= OW_PIPE_ALL)
    fail(OW_HAZARD_INVALID_ARGUMENT, "a flag joins two single pipes");
  return core.registers().flags[from][to][id % kFlagIds];
}

// Consecutive cores of one kind.
struct Peers {
  bool are_cubes;
  uint32_t first;
  uint32_t end;
};

Peers all_of_kind(const Core& core, bool cubes) {
  return {cubes, 0, core.launch().layout().count(cubes)};
}

// Counts down, because the last core to start is the likeliest to be missing.
template <typename Test>
bool holds_for_all(const Core& core, std::span<Signals> signals, const Peers& peers, Test test) {
  for (uint32_t index = peers.end; index-- > peers.first;) {
    if (!test(signals[core.launch().layout().slot_of(peers.are_cubes, index)])) return false;
  }
  return true;
}

void meet(Core& core, Signals::Barrier barrier, const Peers& peers, const Peers& more_peers = {}) {
  const auto signals = core.launch().signals();
  core.account(0);
  core.publish();
  const uint32_t round = ++signals[core.slot()].arrivals[barrier];
  const Channel channel = {
      Channel::kBarrier,
      (uint64_t{peers.first} * 2 + (peers.are_cubes ? 1 : 0)) * Signals::kBarrierCount + barrier,
      round};
  announce_signal(core, channel);
  core.launch().note_progress();
  const auto has_arrived = [&](const Signals& peer) { return peer.arrivals[barrier] >= round; };
  core.wait(barrier == Signals::kPartners ? "IterateAll" : "SyncAll", [&] {
    return holds_for_all(core, signals, peers, has_arrived) &&
           holds_for_all(core, signals, more_peers, has_arrived);
  });
  announce_taken(core, channel);
}

// Whose sets end a wait: all of the core's kind, both vector cores of its group, or the other kind
// in its group.
Peers cross_core_peers(const Core& core, uint32_t mode) {
  const ow_core_info& info = core.info();
  const CoreLayout& layout = core.launch().layout();
  const bool is_cube = info.is_cube != 0;
  const uint32_t block = info.index / info.cores_in_block;
  if (mode == 0) return all_of_kind(core, is_cube);
  if (mode == 1 && is_cube) return {};
  if (mode == 1 && layout.count(true) == 0) {
    return {false, info.index & ~1U, std::min((info.index | 1U) + 1, layout.count(false))};
  }
  const bool wants_cubes = mode == 2 && !is_cube;
  const uint32_t in_block = layout.count(wants_cubes) / info.blocks;
  return {wants_cubes, block * in_block, (block + 1) * in_block};
}

}  // namespace

const char* pipe_name(uint32_t pipe) {
  constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[std::min<uint32_t>(pipe, OW_PIPE_ALL)];
}

void set_flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id) {
  uint16_t& sets = flag(core, from, to, id);
  if (sets < UINT16_MAX) ++sets;
}

void wait_flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id) {
  uint16_t& sets = flag(core, from, to, id);
  if (sets == 0) {
    fail(OW_HAZARD_DEADLOCK,
         "deadlock: it waits for flag {}_{} with id {}, which no SetFlag has set", pipe_name(from),
         pipe_name(to), id);
  }
  if (sets < UINT16_MAX) --sets;
  // The scalar unit may now overwrite what was copied in, through a pointer that we do not see.
  if (to == OW_PIPE_S) core.deferred().settle_unretired();
}

void pipe_barrier(Core& core, ow_pipe pipe) {
  if (pipe == OW_PIPE_ALL) core.deferred().settle_unretired();
}

void sync_all(Core& core, bool includes_both_kinds) {
  if (includes_both_kinds) {
    meet(core, Signals::kBothKinds, all_of_kind(core, true), all_of_kind(core, false));
  } else if (core.info().is_cube == 0 || core.launch().layout().count(false) == 0) {
    meet(core, Signals::kOwnKind, all_of_kind(core, core.info().is_cube != 0));
  }
}

void sync_through(Core& core, const ow_span& workspace, uint32_t cores) {
  Peers peers = all_of_kind(core, core.info().is_cube != 0);
  if (cores > peers.end) {
    fail(OW_HAZARD_DEADLOCK, "deadlock: it waits for {} cores, but the launch has {}", cores,
         peers.end);
  }
  if (cores != 0) peers.end = cores;
  core.global().check("the workspace", workspace, peers.end * isa::kBlockBytes, true);
  meet(core, Signals::kThroughMemory, peers);
}

void meet_partner(Core& core) {
  const ow_core_info& info = core.info();
  const uint32_t first = info.index - info.index_in_block;
  meet(core, Signals::kPartners, {info.is_cube != 0, first, first + info.cores_in_block});
}

void cross_core_set(Core& core, uint32_t mode, ow_pipe pipe, uint32_t id) {
  if (mode >= Signals::kCrossModes)
    fail(OW_HAZARD_INVALID_ARGUMENT, "the mode is {}, but must be 0, 1 or 2", mode);
  core.publish();
  const uint32_t round =
      ++core.launch().signals()[core.slot()].cross_sets[mode][id % Signals::kIds];
  announce_signal(core, cross_flag(core.slot(), mode, id, round), pipe);
  core.launch().note_progress();
}

void cross_core_wait(Core& core, uint32_t id) {
  id %= Signals::kIds;
  const auto signals = core.launch().signals();
  auto& waits = signals[core.slot()].cross_waits;
  const auto ready_mode = [&] {
    uint32_t mode = 0;
    for (; mode < Signals::kCrossModes; ++mode) {
      const Peers peers = cross_core_peers(core, mode);
      const auto has_set = [&](const Signals& peer) {
        return peer.cross_sets[mode][id] > waits[mode][id];
      };
      if (peers.first < peers.end && holds_for_all(core, signals, peers, has_set)) break;
    }
    return mode;
  };
  core.account(0);
  // A report outlives the core's stack.
  static const auto* const kNames = [] {
    auto* names = new std::vector<std::string>;
    for (uint32_t each = 0; each < Signals::kIds; ++each)
      names->push_back(fmt::format("CrossCoreWaitFlag({})", each));
    return names;
  }();
  core.wait((*kNames)[id].c_str(), [&] { return ready_mode() < Signals::kCrossModes; });
  const uint32_t mode = ready_mode();
  const uint32_t round = ++waits[mode][id];
  if (core.observer() == nullptr) return;
  const Peers peers = cross_core_peers(core, mode);
  for (uint32_t index = peers.first; index < peers.end; ++index)
    announce_taken(
        core, cross_flag(core.launch().layout().slot_of(peers.are_cubes, index), mode, id, round));
}

void turn_mailbox(Core& core, uint32_t owner, uint32_t id, bool fills) {
  const Peers peers = all_of_kind(core, core.info().is_cube != 0);
  if (owner >= peers.end || id >= Signals::kIds) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "it names core {} and event {}, but the launch has {} cores and {} events", owner, id,
         peers.end, Signals::kIds);
  }
  auto& is_full =
      core.launch().signals()[core.launch().layout().slot_of(peers.are_cubes, owner)].mailboxes[id];
  core.account(0);
  core.publish();
  do {
    core.wait(fills ? "IBSet" : "IBWait", [&] { return is_full != fills; });
  } while (is_full.exchange(fills) == fills);
  const Channel channel = {Channel::kMailbox, reinterpret_cast<uintptr_t>(&is_full), 0};
  if (fills) {
    announce_signal(core, channel);
  } else {
    announce_taken(core, channel);
  }
  core.launch().note_progress();
}

void raise_counter(Core& core, const void* name) {
  core.publish();
  announce_signal(
      core, {Channel::kCounter, reinterpret_cast<uintptr_t>(name), ++core.launch().counter(name)});
  core.launch().note_progress();
}

void await_counter(Core& core, const void* name, uint32_t value) {
  const std::atomic<uint32_t>& counter = core.launch().counter(name);
  core.account(0);
  core.wait("GroupBarrier::Wait", [&] { return counter >= value; });
  announce_taken(core, {Channel::kCounter, reinterpret_cast<uintptr_t>(name), value});
}

}  // namespace opwright::aicore
