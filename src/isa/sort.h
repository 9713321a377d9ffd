// The references of sorting and merging. Both are descending and stable, with NaN first.
#pragma once

#include "opwright/isa/elements.h"

namespace opwright::isa {

inline constexpr uint64_t kRecordBytes = 8;

inline bool goes_before(ow_type type, uint64_t record, uint64_t other) {
  const float score = real_value(type, record);
  const float other_score = real_value(type, other);
  return __builtin_isnan(other_score) == 0 && !(score <= other_score);
}

inline uint64_t make_record(const ow_sorting& instruction, uint64_t element) {
  const uint32_t bits = bit_width(static_cast<ow_type>(instruction.type));
  return load_bits(instruction.scores->data, element * bits, bits) |
         load_bits(instruction.indices->data, element * 32, 32) << 32;
}

inline void sort(const ow_sorting& instruction) {
  const auto type = static_cast<ow_type>(instruction.type);
  for (uint64_t run = 0; run < instruction.runs; ++run) {
    const uint64_t first = run * instruction.run_length;
    Byte* records = instruction.dst->data + first * kRecordBytes;
    for (uint64_t count = 0; count < instruction.run_length; ++count) {
      const uint64_t record = make_record(instruction, first + count);
      uint64_t place = count;
      for (; place > 0; --place) {
        const uint64_t above = load_bits(records, 64 * (place - 1), 64);
        if (!goes_before(type, record, above)) break;
        store_bits(records, 64 * place, 64, above);
      }
      store_bits(records, 64 * place, 64, record);
    }
  }
}

inline uint64_t records_per_merge(const ow_merging& instruction) {
  uint64_t records = 0;
  for (int list = 0; list < 4; ++list) {
    if (instruction.lists[list] != nullptr) records += instruction.lengths[list];
  }
  return records;
}

// `taken` gets the number of records that the last repeat took from each list.
inline void merge(const ow_merging& instruction, uint32_t (&taken)[4]) {
  const auto type = static_cast<ow_type>(instruction.type);
  const uint64_t records = records_per_merge(instruction);
  for (uint64_t repeat = 0; repeat < instruction.repeats; ++repeat) {
    const uint64_t first = repeat * records;
    taken[0] = taken[1] = taken[2] = taken[3] = 0;
    for (uint64_t written = 0; written < records; ++written) {
      int best = -1;
      uint64_t best_record = 0;
      for (int list = 0; list < 4; ++list) {
        const ow_span* span = instruction.lists[list];
        if (span == nullptr || taken[list] == instruction.lengths[list]) continue;
        const uint64_t record = load_bits(span->data, 64 * (first + taken[list]), 64);
        if (best >= 0 && !goes_before(type, record, best_record)) continue;
        best = list;
        best_record = record;
      }
      if (best < 0) break;
      store_bits(instruction.dst->data, 64 * (first + written), 64, best_record);
      const bool is_exhausted = ++taken[best] == instruction.lengths[best];
      if (is_exhausted && instruction.stops_when_exhausted != 0) break;
    }
  }
}

}  // namespace opwright::isa
