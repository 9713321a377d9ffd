// The bytes that an instruction reads and writes, and the pipe that it runs on.
#pragma once

#include <vector>

#include "aicore/announced.h"
#include "aicore/core.h"
#include "check/range_map.h"

namespace opwright::check {

struct Allocation;

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline Range buffer_of(const ow_span& span) {
  return {address_of(span.begin), address_of(span.end)};
}

class Access {
 public:
  enum Mode : uint8_t { kRead = 1, kWrite = 2, kUpdate = 3 };

  void start(const char* operand, const ow_span& tensor, Mode how);

  // Counts from the span's address. Pieces may come in any order, and overlap.
  void add(uint64_t offset, uint64_t bytes) {
    if (bytes == 0) return;
    const uintptr_t begin = address_of(span->data) + offset;
    if (!ranges_.empty() && begin <= ranges_.back().end) {
      if (begin >= ranges_.back().begin) {
        ranges_.back().end = std::max(ranges_.back().end, begin + bytes);
        return;
      }
      is_sorted_ = false;
    }
    ranges_.push_back({begin, begin + bytes});
  }
  void add_rows(uint64_t rows, uint64_t pitch, uint64_t bytes, uint64_t offset = 0);
  // Returns whether it has any byte.
  bool finish();

  bool reads() const { return (mode & kRead) != 0; }
  bool writes() const { return (mode & kWrite) != 0; }
  bool is_global() const { return span->memory == OW_GLOBAL; }
  Ranges ranges() const { return ranges_; }
  Range extent() const { return {ranges_.front().begin, ranges_.back().end}; }
  uint64_t bytes() const;

  const char* role = nullptr;
  const ow_span* span = nullptr;
  Mode mode = kRead;
  Allocation* allocation = nullptr;  // null on the chip, and for the host's own memory

 private:
  std::vector<Range> ranges_;
  bool is_sorted_ = true;
};

// A number that the instruction was given, in one of its narrow fields.
struct Field {
  const char* name;
  uint64_t value;
  bool is_size;  // so that zero is no ordinary value
};

// It keeps its storage from one instruction to the next.
class Footprint {
 public:
  // After the instruction has run. It points into the instruction.
  void read(aicore::Core& core, const aicore::Announced& instruction);

  // Good until the next one is added. Add those that read first.
  Access& add(const char* role, const ow_span& span, Access::Mode mode);
  // A load or a store of the scalar unit itself.
  bool is_scalar() const { return pipe == OW_PIPE_S && !orders_itself; }
  std::span<Access> accesses() { return {accesses_.data(), count_}; }
  std::span<const Access> accesses() const { return {accesses_.data(), count_}; }

  ow_pipe pipe = OW_PIPE_V;
  bool orders_itself = false;  // the call waits for whatever it depends on, and for its own end
  bool is_atomic = false;      // in global memory
  bool is_fill = false;        // of global memory, with one value
  bool is_small_product = false;
  bool pads_with_garbage = false;
  uint32_t excess_mask = 0;  // leading lanes that were asked for, where a repeat has fewer
  std::vector<Field> fields;

 private:
  std::vector<Access> accesses_;
  size_t count_ = 0;
};

namespace announced = aicore::announced;

// Each trace() adds one shape of instruction.
// footprint_vector.cpp
isa::Lanes lanes_of(aicore::Core& core, const ow_lanes& given, uint32_t width);
void trace(Footprint& print, aicore::Core& core, const announced::Lanewise& instruction);
void trace(Footprint& print, aicore::Core& core, const ow_reduction* instruction);
void trace(Footprint& print, aicore::Core& core, const announced::Compression& instruction);
void trace(Footprint& print, aicore::Core& core, const ow_rearrangement* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_block_transpose* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_sorting* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_merging* instruction);
// footprint_moves.cpp
// A ragged row can be stored by adding it atomically, with zeros up to a whole block. Those that
// fall behind the destination's end change nothing, and are left out.
ow_transfer without_added_zeros(aicore::Core& core, const ow_transfer& copy);
void trace(Footprint& print, aicore::Core& core, const ow_transfer* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_fractal_copy* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_fractal_load* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_patch_load* instruction);
void trace(Footprint& print, aicore::Core& core, const announced::Matrices& instruction);
// footprint_library.cpp
void trace(Footprint& print, aicore::Core& core, const ow_softmax_rows* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_softmax_gradient_rows* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_normalization* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_axis_reduction* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_running_sum* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_ranking* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_rescaling* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_masking* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_gating* instruction);
void trace(Footprint& print, aicore::Core& core, const ow_padding* instruction);

inline constexpr const char* kDestination = "the destination";
inline constexpr const char* kSource = "the source";
inline constexpr const char* kOffsets = "the offsets";

}  // namespace opwright::check
