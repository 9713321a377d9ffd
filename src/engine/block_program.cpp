#include "engine/block_program.h"

#include <algorithm>
#include <utility>

#include "ir/node_call.h"

namespace opwright::engine {
namespace {

// With a little more, so that the slots do not all fall into the same sets of the cache.
constexpr size_t kSlotBytes = kBlockElements * sizeof(double) + 320;
constexpr size_t kLineBytes = 64;
constexpr size_t kLongestChain = 16;
constexpr size_t kStreamedElements = size_t{1} << 18;
constexpr size_t kStreamedBlock = 2 * simd::kChainElements;
constexpr size_t kFetchedAhead = 4 * kStreamedBlock;

bool is_result_of(const Operand& operand, size_t instruction) {
  return operand.place == Operand::kSlot && operand.index == instruction;
}

// An instruction whose result only the next one reads goes into that one's chain, and is left
// empty.
void join_chains(std::vector<Instruction>& all) {
  std::vector<size_t> readers(all.size());
  for (const Instruction& each : all) {
    for (const Operand& source : each.sources) {
      if (source.place == Operand::kSlot) ++readers[source.index];
    }
  }
  for (size_t i = 0; i + 1 < all.size(); ++i) {
    Instruction& chain = all[i];
    Instruction& next = all[i + 1];
    if (chain.links.empty() || next.links.empty() || chain.links.size() == kLongestChain) continue;
    const auto uses = std::ranges::count_if(
        next.sources, [&](const Operand& source) { return is_result_of(source, i); });
    // One with a single operand has it twice.
    const bool is_unary = next.links[0].second == simd::kScalar && uses == 2;
    if (readers[i] != static_cast<size_t>(uses) || (uses != 1 && !is_unary)) continue;
    const bool is_reversed = !is_result_of(next.sources[0], i);
    chain.links.emplace_back(next.links[0]).is_reversed = is_reversed;
    chain.sources.push_back(is_unary ? chain.sources[0] : next.sources[is_reversed ? 0 : 1]);
    chain.dst = next.dst;
    next = std::exchange(chain, {{Operand::kDense}});
  }
}

// Returns the number of slots.
size_t share_slots(std::vector<Instruction>& all) {
  std::vector<size_t> last_reader(all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    for (const Operand& source : all[i].sources) {
      if (source.place == Operand::kSlot) last_reader[source.index] = i;
    }
  }
  std::vector<size_t> taken_until;
  for (size_t i = 0; i < all.size(); ++i) {
    for (Operand& source : all[i].sources) {
      if (source.place == Operand::kSlot) source.index = all[source.index].dst.index;
    }
    if (all[i].dst.place != Operand::kSlot) continue;
    auto slot = std::ranges::find_if(taken_until, [&](size_t until) { return until < i; });
    if (slot == taken_until.end()) slot = taken_until.emplace(slot);
    *slot = last_reader[i];
    all[i].dst.index = slot - taken_until.begin();
  }
  std::erase_if(all, [](const Instruction& each) { return each.sources.empty(); });
  return taken_until.size();
}

struct Block {
  char* at(const Operand& operand) const {
    if (operand.place == Operand::kSlot) return scratch + operand.index * kSlotBytes;
    return static_cast<char*>(data[operand.index]) +
           (operand.place == Operand::kDense ? first * operand.width : 0);
  }

  void run(const Instruction& each) const {
    const std::vector<Operand>& sources = each.sources;
    if (each.links.size() > 1) return run_chain(each);
    if (each.map != nullptr) return each.map(at(each.dst), at(sources[0]), at(sources[1]), count);
    if (each.choose != nullptr)
      return each.choose(at(each.dst), at(sources[0]), at(sources[1]), at(sources[2]), count);
    if (each.broadcast) return each.broadcast->read(at(each.dst), at(sources[0]), first, count);
    run_reference(each);
  }

  void run_chain(const Instruction& each) const {
    static const simd::Chain chain = simd::routines().chain;
    simd::Link links[kLongestChain];
    for (size_t i = 0; i < each.links.size(); ++i) {
      links[i] = each.links[i];
      links[i].operand = at(each.sources[i + 1]);
    }
    chain(at(each.dst), at(each.sources[0]), links, each.links.size(), count);
  }

  void run_reference(const Instruction& each) const {
    const ir::Node& node = *each.reference;
    const auto size = static_cast<int64_t>(count);
    std::vector<ow_tensor> tensors;
    for (size_t i = 0; i <= node.inputs.size(); ++i) {
      const Operand& operand = i < node.inputs.size() ? each.sources[i] : each.dst;
      tensors.push_back({.data = at(operand), .dtype = operand.dtype, .rank = 1, .dims = &size});
    }
    node.op->reference(ir::NodeCall(node, std::move(tensors)).call());
  }

  void* const* data;
  char* scratch;
  size_t first;
  size_t count;
};

}  // namespace

BlockProgram::BlockProgram(std::vector<Instruction> instructions, size_t count,
                           std::span<const Operand> dense)
    : plain_(std::move(instructions)) {
  if (count >= kBlockElements) {
    chained_ = plain_;
    join_chains(chained_);
    slots_ = share_slots(chained_);
  }
  slots_ = std::max(slots_, share_slots(plain_));
  if (count >= kStreamedElements && chained_.size() > 1) fetch_ahead(dense);
}

// A large tensor is touched only in bursts, which the CPU's own prefetcher does not overlap with
// the other instructions. So each of those fetches a share of a later block.
void BlockProgram::fetch_ahead(std::span<const Operand> dense) {
  block_ = kStreamedBlock;
  fetches_.resize(chained_.size());
  size_t next = 0;
  for (const Operand& whole : dense) {
    for (size_t offset = 0; offset < block_ * whole.width; offset += kLineBytes)
      fetches_[next++ % fetches_.size()].push_back(
          {whole.index, whole.width, static_cast<uint16_t>(offset)});
  }
}

void BlockProgram::run(void* const* data, size_t first, size_t end) const {
  thread_local std::vector<char> memory;
  if (memory.size() < (slots_ + 1) * kSlotBytes) memory.resize((slots_ + 1) * kSlotBytes);
  Block block = {data, memory.data() + -reinterpret_cast<uintptr_t>(memory.data()) % kLineBytes,
                 first, block_};
  for (; block.first + block_ <= end; block.first += block_) {
    for (size_t i = 0; i < chained_.size(); ++i) {
      for (const Fetch& fetch : fetches_.empty() ? std::span<const Fetch>() : fetches_[i]) {
        const size_t ahead = (block.first + kFetchedAhead) * fetch.width + fetch.offset;
        __builtin_prefetch(
            reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data[fetch.tensor]) + ahead));
      }
      block.run(chained_[i]);
    }
  }
  block.count = end - block.first;
  if (block.count == 0) return;
  for (const Instruction& each : plain_) block.run(each);
}

}  // namespace opwright::engine
