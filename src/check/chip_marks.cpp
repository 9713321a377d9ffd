#include "check/chip_marks.h"

#include <cstring>

#include "base/pages.h"
#include "isa/lanes.h"

namespace opwright::check {
namespace {

using isa::kBlockBytes;

// The first that is not zero, or `end`.
const uint8_t* first_set(const uint8_t* at, const uint8_t* end) {
  for (uint64_t words[4]; end - at >= static_cast<ptrdiff_t>(sizeof words); at += sizeof words) {
    std::memcpy(words, at, sizeof words);
    if ((words[0] | words[1] | words[2] | words[3]) != 0) break;
  }
  while (at < end && *at == 0) ++at;
  return at;
}

}  // namespace

ChipMarks::ChipMarks(Range memory)
    : memory_(memory),
      states_(memory.bytes() / kBlockBytes, kUnwritten),
      origins_(states_.size()),
      is_exposed_(states_.size()),
      marks_(new isa::Byte[memory.bytes()]) {}

size_t ChipMarks::block_of(uintptr_t address) const {
  return (address - memory_.begin) / kBlockBytes;
}

void ChipMarks::spell_out(size_t block) {
  if (states_[block] == kSpelledOut) return;
  std::memset(&marks_[block * kBlockBytes], states_[block] == kClean ? 0 : kGarbage, kBlockBytes);
  states_[block] = kSpelledOut;
}

uintptr_t ChipMarks::find(Range range) const {
  const uint8_t* const end = states_.data() + block_of(range.end - 1) + 1;
  for (const uint8_t* state = &states_[block_of(range.begin)];
       (state = first_set(state, end)) != end; ++state) {
    const uintptr_t begin = memory_.begin + (state - states_.data()) * kBlockBytes;
    const Range part = range.within({begin, begin + kBlockBytes});
    if (*state == kUnwritten) return part.begin;
    const uint8_t* mark = first_set(marks_of(part.begin), marks_of(part.end));
    if (mark != marks_of(part.end)) return part.begin + (mark - marks_of(part.begin));
  }
  return 0;
}

void ChipMarks::clear(Range range) {
  const Range whole = {round_up(range.begin, kBlockBytes), range.end / kBlockBytes * kBlockBytes};
  if (whole.begin < whole.end)
    std::memset(&states_[block_of(whole.begin)], kClean, whole.bytes() / kBlockBytes);
  for (const Range edge :
       {range.within({0, whole.begin}), range.within({whole.end, UINTPTR_MAX})}) {
    if (edge.begin >= edge.end || states_[block_of(edge.begin)] == kClean) continue;
    spell_out(block_of(edge.begin));
    std::memset(marks_of(edge.begin), 0, edge.bytes());
  }
}

void ChipMarks::expose(Range range) {
  range = range.within(memory_);
  if (range.begin >= range.end) return;
  const size_t first = block_of(range.begin);
  const size_t end = block_of(range.end - 1) + 1;
  std::fill(states_.begin() + first, states_.begin() + end, kClean);
  std::fill(is_exposed_.begin() + first, is_exposed_.begin() + end, true);
}

void ChipMarks::open(Range range) {
  for (size_t block = block_of(range.begin); block <= block_of(range.end - 1); ++block)
    spell_out(block);
}

void ChipMarks::close(Range range, OriginId origin) {
  for (size_t block = block_of(range.begin); block <= block_of(range.end - 1); ++block) {
    const uintptr_t begin = memory_.begin + block * kBlockBytes;
    const Range part = range.within({begin, begin + kBlockBytes});
    const auto has_mark = [&](Range bytes) {
      return first_set(marks_of(bytes.begin), marks_of(bytes.end)) != marks_of(bytes.end);
    };
    if (states_[block] != kSpelledOut) continue;
    if (is_exposed_[block] || !has_mark({begin, begin + kBlockBytes})) {
      states_[block] = kClean;
    } else if (has_mark(part)) {
      origins_[block] = origin;
    }
  }
}

}  // namespace opwright::check
