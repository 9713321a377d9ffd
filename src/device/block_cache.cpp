#include "device/block_cache.h"

#include <algorithm>
#include <bit>

#include "base/pages.h"
#include "device/device.h"
#include "device/memory.h"
#include "device/task_queue.h"

namespace opwright::device {
namespace {

constexpr size_t kGrainBytes = 512;
// A copy of a ragged tail writes on to the end of its 32 bytes.
constexpr size_t kTailBytes = 32;
constexpr size_t kLargestSharingBytes = size_t{64} << 10;
constexpr size_t kSharedSegmentBytes = size_t{1} << 20;
// Extensions fill such a block with tiling data by a copy that waits for no stream. The chip is
// quick enough to get away with that, but here its last kernel may not have started.
constexpr size_t kLargestTilingBytes = 4096;

// Four sizes for each power of two.
size_t capacity_for(size_t bytes) {
  if (bytes > physical_bytes() * 16) fail(OW_OUT_OF_MEMORY, "cannot allocate {} bytes", bytes);
  return round_up(bytes + kTailBytes, std::max(kGrainBytes, std::bit_floor(bytes) / 4));
}

}  // namespace

BlockCache& BlockCache::instance() {
  static auto* const cache = new BlockCache;
  return *cache;
}

void* BlockCache::allocate(size_t bytes, std::shared_ptr<Stream> stream, bool is_scratch) {
  const std::shared_ptr<Capture> capture = stream->capture();
  Shelf shelf{capture ? capture->pool() : 0, std::move(stream),
              current_observer != nullptr ? bytes : capacity_for(bytes)};
  const std::lock_guard lock(mutex_);
  collect_caught_up();
  Block block{take(shelf), std::move(shelf), bytes};
  void* address = block.place.address;
  if (current_observer != nullptr) {
    const QueuedScope scope;
    current_observer->on_purpose(address, bytes, Purpose::kDeviceOnly, {});
    current_observer->on_reuse(block.shelf.stream.get(), bytes);
  }
  if (!is_scratch) count(block);
  blocks_.emplace(address, std::move(block));
  return address;
}

BlockCache::Place BlockCache::take(const Shelf& shelf) {
  auto found = shelves_.find(shelf);
  if (found == shelves_.end() || found->second.empty()) {
    // The system would sooner end the process than refuse it memory.
    if (figures_.reserved_bytes > figures_.allocated_bytes + physical_bytes() / 4) release_idle();
    stock(shelf);
    found = shelves_.find(shelf);
  }
  Place place = std::move(found->second.back());
  found->second.pop_back();
  if (current_observer != nullptr) shelves_.erase(found);
  ++place.segment->busy_blocks;
  return place;
}

void BlockCache::stock(const Shelf& shelf) {
  const bool shares = shelf.capacity <= kLargestSharingBytes && current_observer == nullptr;
  const size_t bytes = shares ? kSharedSegmentBytes : shelf.capacity;
  const auto segment = std::make_shared<Segment>(Segment{device::allocate(bytes), bytes});
  std::vector<Place>& places = shelves_[shelf];
  for (size_t i = bytes / shelf.capacity; i-- > 0;)
    places.push_back({static_cast<char*>(segment->address) + i * shelf.capacity, segment});
  ++figures_.segments;
  figures_.reserved_bytes += round_up(bytes, kGrainBytes);
  figures_.peak_reserved_bytes = std::max(figures_.peak_reserved_bytes, figures_.reserved_bytes);
}

void BlockCache::count(Block& block) {
  if (std::exchange(block.is_counted, true)) return;
  ++figures_.blocks;
  figures_.allocated_bytes += round_up(block.bytes, kGrainBytes);
  figures_.peak_allocated_bytes = std::max(figures_.peak_allocated_bytes, figures_.allocated_bytes);
}

bool BlockCache::claim(void* address) {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(address);
  if (found != blocks_.end()) count(found->second);
  return found != blocks_.end();
}

bool BlockCache::free(void* address) {
  std::unique_lock lock(mutex_);
  auto node = blocks_.extract(address);
  if (node.empty()) return false;
  Block& block = node.mapped();
  if (block.is_counted) {
    --figures_.blocks;
    figures_.allocated_bytes -= round_up(block.bytes, kGrainBytes);
  }
  if (!block.users.empty() || current_observer != nullptr) {
    lock.unlock();
    // Their steps are counted only once the queue has passed them on. An observer must have heard
    // of all the uses so far.
    current_observer != nullptr ? Device::instance().settle() : TaskQueue::instance().wait();
    lock.lock();
  }
  const bool is_private = holders_.contains(block.shelf.pool);
  if (current_observer != nullptr) {
    is_private ? postponed_[block.shelf.pool].push_back(std::move(block)) : release_observed(block);
    return true;
  }
  if (block.bytes <= kLargestTilingBytes && !is_private && block.shelf.stream->has_work())
    block.users.push_back({block.shelf.stream});
  for (User& user : block.users) user.steps = user.stream->submitted_steps();
  block.users.empty() ? shelve(std::move(block)) : awaiting_users_.push_back(std::move(block));
  return true;
}

void BlockCache::release_observed(const Block& block) {
  std::vector<const void*> users;
  users.reserve(block.users.size());
  for (const User& user : block.users) users.push_back(user.stream.get());
  // Replays on any stream use a capture's blocks, and its end has waited for them.
  const void* owner = block.shelf.pool == 0 ? block.shelf.stream.get() : nullptr;
  current_observer->on_recycle(block.place.address, owner, users);
  release(block.place.address);
  --figures_.segments;
  figures_.reserved_bytes -= round_up(block.bytes, kGrainBytes);
}

void BlockCache::collect_caught_up() {
  const auto has_caught_up = [](const User& user) { return user.stream->has_finished(user.steps); };
  while (!awaiting_users_.empty() &&
         std::ranges::all_of(awaiting_users_.front().users, has_caught_up)) {
    shelve(std::move(awaiting_users_.front()));
    awaiting_users_.pop_front();
  }
}

void BlockCache::shelve(Block block) {
  if (!holders_.contains(block.shelf.pool)) block.shelf.pool = 0;
  --block.place.segment->busy_blocks;
  shelves_[block.shelf].push_back(std::move(block.place));
}

void BlockCache::use_on(void* address, std::shared_ptr<Stream> stream) {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(address);
  if (found == blocks_.end() || found->second.shelf.stream == stream) return;
  std::vector<User>& users = found->second.users;
  if (std::ranges::find(users, stream, &User::stream) == users.end())
    users.push_back({std::move(stream)});
}

void BlockCache::empty() {
  TaskQueue::instance().wait();
  Device::instance().settle();
  const std::lock_guard lock(mutex_);
  collect_caught_up();
  release_idle();
}

void BlockCache::release_idle() {
  // Entries of the task queue hold addresses that no stream knows of yet.
  if (TaskQueue::instance().has_entries()) return;
  for (auto& [shelf, places] : shelves_) {
    if (shelf.pool != 0) continue;
    std::erase_if(places, [this](const Place& place) {
      Segment& segment = *place.segment;
      if (segment.busy_blocks > 0) return false;
      if (segment.address == nullptr) return true;
      Device::instance().free(std::exchange(segment.address, nullptr));
      --figures_.segments;
      figures_.reserved_bytes -= segment.bytes;
      return true;
    });
  }
}

void BlockCache::hold_pool(uint64_t pool) {
  const std::lock_guard lock(mutex_);
  ++holders_[pool];
}

void BlockCache::drop_pool(uint64_t pool) {
  const std::lock_guard lock(mutex_);
  if (--holders_[pool] > 0) return;
  holders_.erase(pool);
  for (const Block& block : postponed_[pool]) release_observed(block);
  postponed_.erase(pool);
  auto next = shelves_.lower_bound({pool, nullptr, 0});
  while (next != shelves_.end() && next->first.pool == pool) {
    std::vector<Place>& ordinary = shelves_[{0, next->first.stream, next->first.capacity}];
    ordinary.insert(ordinary.end(), next->second.begin(), next->second.end());
    next = shelves_.erase(next);
  }
}

ow_cache_figures BlockCache::figures() {
  const std::lock_guard lock(mutex_);
  return figures_;
}

void BlockCache::reset_peaks() {
  const std::lock_guard lock(mutex_);
  figures_.peak_allocated_bytes = figures_.allocated_bytes;
  figures_.peak_reserved_bytes = figures_.reserved_bytes;
}

}  // namespace opwright::device
