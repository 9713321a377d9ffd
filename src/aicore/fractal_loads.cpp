#include <algorithm>

#include "aicore/copy_unit.h"
#include "aicore/cube_unit.h"
#include "isa/fractal.h"

namespace opwright::aicore {
namespace {

using isa::kFractalBytes;

bool is_l1(const ow_span& span) { return span.memory == OW_L1 || span.memory == OW_TSCM; }
bool is_l0_input(const ow_span& span) { return span.memory == OW_L0A || span.memory == OW_L0B; }

void require(bool holds, const char* role, const ow_span& span, const char* accepted) {
  if (holds || span.memory == OW_NO_MEMORY) return;  // which has a better message of its own
  fail(OW_HAZARD_INVALID_ARGUMENT, "{} is in {}, but must be in {}", role, memory_name(span.memory),
       accepted);
}

uint64_t alignment_of(const ow_span& span) {
  return is_l0_input(span) ? kFractalBytes : isa::kFractalRowBytes;
}

isa::Transposer transposer(const Core& core, uint32_t bits) {
  const isa::Transposer fast = core.simd().gemm.transpose_fractal;
  return bits == 16 && fast != nullptr ? fast : isa::transposer_for(bits);
}

void check_window(const char* direction, const ow_window& window) {
  if (window.size == 0 || window.filter == 0 || window.stride == 0 || window.dilation == 0) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "in {}, the feature map has size {} and the filter has size {}, stride {} and dilation "
         "{}, but none may be 0",
         direction, window.size, window.filter, window.stride, window.dilation);
  }
  if (isa::window_places(window) == 0) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "in {}, a filter of {} with dilation {} exceeds the padded map of {}", direction,
         window.filter, window.dilation, window.size + window.pad_before + window.pad_after);
  }
}

}  // namespace

void copy_to_fractals(Core& core, const ow_fractal_copy& copy) {
  if (!core.runs_move(copy.dst->memory, copy.src->memory)) return;
  if (copy.matrices == 0 || copy.rows == 0 || copy.row_bytes == 0) return core.account(0);
  require(is_l1(*copy.dst) || copy.dst->memory == OW_UB, "the destination", *copy.dst, "L1 or UB");
  const uint64_t pieces = isa::divide_up(copy.row_bytes, isa::kFractalRowBytes);
  prepare_read(core, "the source", *copy.src,
               (copy.matrices - 1) * copy.src_matrix_pitch + (copy.rows - 1) * copy.src_row_pitch +
                   copy.row_bytes);
  prepare_write(core, "the destination", *copy.dst,
                (copy.matrices - 1) * copy.dst_matrix_pitch + (copy.rows - 1) * copy.dst_row_pitch +
                    (pieces - 1) * copy.dst_piece_pitch + isa::kFractalRowBytes);
  core.account(uint64_t{copy.matrices} * copy.rows * copy.row_bytes);
  isa::copy_to_fractals(copy);
}

void load_fractals(Core& core, const ow_fractal_load& load) {
  if (!core.has_cube_unit()) return;
  if (load.repeats == 0) return core.account(0);
  if (load.src->memory == OW_GLOBAL) {
    require(is_l1(*load.dst) || is_l0_input(*load.dst), "the destination", *load.dst,
            "L1, L0A or L0B");
    if (load.transposed_bits != 0)
      fail(OW_HAZARD_INVALID_ARGUMENT, "only a load from L1 can transpose");
  } else {
    require(is_l1(*load.src), "the source", *load.src, "L1 or global memory");
    require(is_l0_input(*load.dst), "the destination", *load.dst, "L0A or L0B");
  }
  const uint64_t each = isa::fractals_per_repeat(load);
  const uint64_t further = load.repeats - 1;
  const int64_t first = load.src_first;
  const int64_t last = first + static_cast<int64_t>(further) * load.src_step;
  if (std::min(first, last) < 0)
    fail(OW_HAZARD_OUT_OF_BOUNDS, "it counts down to fractal {} of the source",
         std::min(first, last));
  prepare_read(core, "the source", *load.src, (std::max(first, last) + each) * kFractalBytes);
  prepare_write(
      core, "the destination", *load.dst,
      (further * load.dst_step + (each - 1) * load.dst_step_in_square + 1) * kFractalBytes,
      alignment_of(*load.dst));
  core.account(load.repeats * each * kFractalBytes);
  isa::load_fractals(load, transposer(core, load.transposed_bits));
}

void load_patches(Core& core, const ow_patch_load& load) {
  if (!core.has_cube_unit()) return;
  if (load.rows == 0 || load.columns == 0) return core.account(0);
  require(is_l1(*load.src), "the source", *load.src, "L1");
  require(is_l0_input(*load.dst), "the destination", *load.dst, "L0A or L0B");
  check_window("height", load.height);
  check_window("width", load.width);
  const uint32_t group = isa::Square{load.element_bits}.fractal_columns();
  const uint32_t rest = load.channels % group;
  if (load.channels == 0 || rest % 4 != 0 || (rest != 0 && group % rest != 0)) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "channelSize is {}, but must be whole groups of {}, and at most one more of a power of "
         "two from 4",
         load.channels, group);
  }
  if (load.first_column % group != 0) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "kStartPt is {}, but must be a multiple of {}",
         load.first_column, group);
  }
  const isa::Patches patches(load);
  const uint64_t written = patches.dst_fractals() * kFractalBytes;
  prepare_read(core, "the source", *load.src, patches.src_bytes());
  prepare_write(core, "the destination", *load.dst, written, kFractalBytes);
  core.account(written);
  patches.load(transposer(core, load.element_bits));
}

void fill_fractals(Core& core, const ow_transfer& fill) {
  if (!core.runs_move(fill.dst->memory, fill.dst->memory)) return;
  if (fill.bursts == 0 || fill.burst_bytes == 0) return core.account(0);
  require(is_l1(*fill.dst) || is_l0_input(*fill.dst), "the destination", *fill.dst,
          "L1, L0A or L0B");
  prepare_write(core, "the destination", *fill.dst,
                (fill.bursts - 1) * fill.dst_pitch + fill.burst_bytes, alignment_of(*fill.dst));
  core.account(uint64_t{fill.bursts} * fill.burst_bytes);
  for (uint64_t burst = 0; burst < fill.bursts; ++burst)
    isa::fill_bytes(fill.dst->data + burst * fill.dst_pitch, fill.burst_bytes, fill.filler);
}

}  // namespace opwright::aicore
