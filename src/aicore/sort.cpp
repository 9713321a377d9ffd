#include "isa/sort.h"

#include <algorithm>
#include <cstring>

#include "aicore/vector_unit.h"
#include "isa/axis.h"

namespace opwright::aicore {

void sort(Core& core, const ow_sorting& instruction) {
  const auto type = static_cast<ow_type>(instruction.type);
  const uint64_t count = uint64_t{instruction.runs} * instruction.run_length;
  if (count == 0) return;
  account_for_work(core, count * isa::kRecordBytes);
  Byte* dst = core.local("the destination", *instruction.dst, count * isa::kRecordBytes);
  core.local("the scores", *instruction.scores, count * isa::bit_width(type) / 8);
  core.local("the indices", *instruction.indices, count * 4);

  // Each key holds a rank and the element's number, so a plain sort is stable.
  auto* keys = reinterpret_cast<uint64_t*>(core.scratch());
  uint64_t* records = keys + count;
  for (uint64_t element = 0; element < count; ++element) {
    records[element] = isa::make_record(instruction, element);
    keys[element] = isa::ranking_key(isa::real_value(type, records[element]), element, false);
  }
  for (uint64_t first = 0; first < count; first += instruction.run_length) {
    std::sort(keys + first, keys + first + instruction.run_length);
  }
  for (uint64_t place = 0; place < count; ++place) {
    std::memcpy(dst + place * isa::kRecordBytes, &records[keys[place] & UINT32_MAX],
                isa::kRecordBytes);
  }
}

void merge(Core& core, const ow_merging& instruction) {
  if (instruction.repeats == 0) return;
  const uint64_t bytes = isa::records_per_merge(instruction) * isa::kRecordBytes;
  account_for_work(core, instruction.repeats * bytes);
  core.local("the destination", *instruction.dst, instruction.repeats * bytes);
  for (int list = 0; list < 4; ++list) {
    if (instruction.lists[list] == nullptr || instruction.lengths[list] == 0) continue;
    core.local("a source list", *instruction.lists[list],
               (instruction.repeats - 1) * bytes + instruction.lengths[list] * isa::kRecordBytes,
               isa::kRecordBytes);
  }
  isa::merge(instruction, core.registers().merge_counts);
}

}  // namespace opwright::aicore
