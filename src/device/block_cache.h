#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "device/stream.h"
#include "opwright/framework.h"

namespace opwright::device {

// Memory that is reused in the order of its stream: see opwright/framework.h. Under an observer
// each block is an allocation of its exact size, and none is reused. Thread-safe, and never
// destroyed.
class BlockCache {
 public:
  static BlockCache& instance();

  void* allocate(size_t bytes, std::shared_ptr<Stream> stream, bool is_scratch);
  // These return false for an address that is no block's.
  bool claim(void* address);
  bool free(void* address);

  void use_on(void* address, std::shared_ptr<Stream> stream);
  void empty();

  // While a capture's pool is held, only captures get its blocks.
  void hold_pool(uint64_t pool);
  // No queued work may use its blocks any more.
  void drop_pool(uint64_t pool);

  ow_cache_figures figures();
  void reset_peaks();

 private:
  struct Segment {
    void* address;
    size_t bytes;
    size_t busy_blocks = 0;
  };

  struct Place {
    void* address;
    std::shared_ptr<Segment> segment;
  };

  // Blocks that can stand for each other. Pool 0 is the ordinary one.
  struct Shelf {
    uint64_t pool;
    std::shared_ptr<Stream> stream;
    size_t capacity;

    auto operator<=>(const Shelf&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  struct User {
    std::shared_ptr<Stream> stream;
    uint64_t steps = 0;  // that it must finish, once the block is freed
  };

  struct Block {
    Place place;
    Shelf shelf;
    size_t bytes;
    bool is_counted = false;
    std::vector<User> users;
  };

  Place take(const Shelf& shelf);
  void stock(const Shelf& shelf);
  void count(Block& block);
  void collect_caught_up();
  void shelve(Block block);
  void release_idle();
  void release_observed(const Block& block);

  std::mutex mutex_;
  std::unordered_map<void*, Block> blocks_;
  std::map<Shelf, std::vector<Place>> shelves_;
  std::deque<Block> awaiting_users_;
  std::map<uint64_t, size_t> holders_;                // by pool
  std::map<uint64_t, std::vector<Block>> postponed_;  // by pool, under an observer
  ow_cache_figures figures_{};
};

}  // namespace opwright::device
