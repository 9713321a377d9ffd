// Elementwise nodes as a short program that runs on one block after another. Only its inputs and
// its output are ever in memory as a whole.
#pragma once

#include <array>
#include <cstring>

#include "engine/block_routines.h"
#include "ops/arguments.h"

namespace opwright::engine {

// Reads a tensor as one of a wider shape.
class Broadcast {
 public:
  Broadcast(const ow_tensor& input, const ow_tensor& output) : width_(width_of(input.dtype)) {
    const ir::Dims strides = ops::broadcast_strides(dims_of(input), output.rank);
    for (size_t axis = output.rank; axis-- > 0;) {
      const auto size = static_cast<size_t>(output.dims[axis]);
      const auto stride = static_cast<size_t>(strides[axis]);
      if (size == 1) continue;
      if (!axes_.empty() && axes_.back().stride * axes_.back().size == stride) {
        axes_.back().size *= size;
      } else {
        axes_.push_back({size, stride});
      }
    }
  }

  void read(char* dst, const char* src, size_t first, size_t count) const {
    const Axis& inner = axes_.front();
    for (size_t at = first, run = 0; at < first + count; at += run, dst += run * width_) {
      size_t offset = 0;
      for (size_t rest = at; const Axis& axis : axes_) {
        offset += rest % axis.size * axis.stride;
        rest /= axis.size;
      }
      run = std::min(inner.size - at % inner.size, first + count - at);
      if (inner.stride == 0) {
        fill_block(dst, src + offset * width_, width_, run);
      } else {
        std::memcpy(dst, src + offset * width_, run * width_);
      }
    }
  }

 private:
  struct Axis {
    size_t size;
    size_t stride;
  };

  size_t width_;
  std::vector<Axis> axes_;  // the innermost first
};

struct Operand {
  enum Place : uint8_t { kDense, kSingle, kSlot };

  Place place = kSlot;
  uint8_t width = 0;
  uint32_t index = 0;  // of the tensor, or of the slot
  int32_t dtype = OW_DTYPE_UNDEFINED;
};

// Its result goes to the slot with its own number, until the program shares the slots out.
struct Instruction {
  Operand dst;
  std::vector<Operand> sources;
  // One of these.
  simd::Map map = nullptr;
  Choose choose = nullptr;
  const ir::Node* reference = nullptr;
  std::shared_ptr<const Broadcast> broadcast;
  // Beside `map`, if it could be a chain. Each takes the source behind that of the one before.
  std::vector<simd::Link> links;
};

class BlockProgram {
 public:
  // `dense` are the tensors that have all `count` elements.
  BlockProgram(std::vector<Instruction> instructions, size_t count, std::span<const Operand> dense);

  // Thread-safe.
  void run(void* const* data, size_t first, size_t end) const;

 private:
  // One cache line of a later block.
  struct Fetch {
    uint32_t tensor;
    uint16_t width;
    uint16_t offset;
  };

  void fetch_ahead(std::span<const Operand> dense);

  std::vector<Instruction> plain_;
  std::vector<Instruction> chained_;         // the same, for whole blocks
  std::vector<std::vector<Fetch>> fetches_;  // for each of those, if the tensors are large
  size_t slots_ = 0;
  size_t block_ = kBlockElements;
};

}  // namespace opwright::engine
