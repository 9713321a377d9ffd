// Which bits of one on-chip memory have no meaningful value.
#pragma once

#include <memory>
#include <vector>

#include "check/session.h"
#include "opwright/isa/elements.h"

namespace opwright::check {

// Most blocks are wholly one or the other, and only the others have their bits spelled out. Ranges
// are of the memory's real addresses.
class ChipMarks {
 public:
  static constexpr isa::Byte kGarbage = 0xFF;

  // All of it starts as garbage.
  explicit ChipMarks(Range memory);

  // The address of the first byte with a mark, or zero.
  uintptr_t find(Range range) const;
  // Of the block at that address. Zero if it was simply never written.
  OriginId origin_at(uintptr_t address) const { return origins_[block_of(address)]; }
  void clear(Range range);
  // It counts as written from now on.
  void expose(Range range);

  // A mark for each bit, to read and to change. Call close() for a range that was changed.
  void open(Range range);
  isa::Byte* marks_of(uintptr_t address) const { return marks_.get() + (address - memory_.begin); }
  void close(Range range, OriginId origin);

 private:
  enum State : uint8_t { kClean, kUnwritten, kSpelledOut };

  size_t block_of(uintptr_t address) const;
  void spell_out(size_t block);

  Range memory_;
  std::vector<uint8_t> states_;
  std::vector<OriginId> origins_;
  std::vector<bool> is_exposed_;
  std::unique_ptr<isa::Byte[]> marks_;  // good only for blocks that are spelled out
};

}  // namespace opwright::check
