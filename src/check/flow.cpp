#include "check/flow.h"

#include <cstring>
#include <deque>

#include "isa/blocks.h"
#include "isa/compare.h"
#include "isa/fractal.h"
#include "isa/matrix.h"
#include "isa/reduce.h"
#include "isa/rows.h"
#include "isa/sort.h"

namespace opwright::check {
namespace {

using announced::Lanewise;
using isa::Byte;
using isa::Lanes;

constexpr uint64_t kAll = ~uint64_t{0};

// An element with only some bits marked is a mask whose last lanes are padding.
bool is_garbage(uint64_t marks, uint32_t bits) { return marks == isa::low_bits(bits); }

class Follower {
 public:
  Follower(aicore::Core& core, const Footprint& print, const MarksOf& marks_of)
      : core_(core), print_(print), marks_of_(marks_of) {}

  // For the shapes that have no rule of their own.
  template <typename Shape>
  void operator()(const Shape& /*instruction*/) {
    mark_results(has_source_of_garbage());
  }

  void operator()(const Lanewise& instruction) {
    const ow_vector& real = *instruction.vector;
    ow_vector vector = real;
    for (ow_operand* operand : {&vector.dst, &vector.src0, &vector.src1})
      operand->span = shadow(operand->span);
    const Lanes lanes = lanes_of(core_, real.lanes, isa::lanes_per_repeat(real));
    if (instruction.form == Lanewise::kCompare) return compare(vector, lanes);
    if (instruction.form == Lanewise::kSelect) return select(vector, lanes, instruction.bits);
    if (instruction.form == Lanewise::kMap) return map(instruction, vector, lanes);
    if (instruction.form == Lanewise::kCopyLanes && !core_.registers().mask.counts)
      return map(instruction, vector, lanes);
    if (instruction.form == Lanewise::kCopyLanes || overwrites(*real.src1.span))
      return mark_results(false);
    vector.src1.span = real.src1.span;
    if (instruction.form == Lanewise::kGather) isa::gather(vector, lanes);
    if (instruction.form == Lanewise::kScatter) isa::scatter(vector, lanes);
    if (instruction.form == Lanewise::kGatherBlocks) isa::gather_blocks(vector);
  }

  void operator()(const ow_reduction* real) {
    ow_reduction reduction = *real;
    reduction.dst.span = shadow(real->dst.span);
    reduction.src.span = shadow(real->src.span);
    const uint32_t bits = isa::bit_width(static_cast<ow_type>(real->type));
    const Lanes lanes = lanes_of(core_, real->lanes, isa::lanes_per_repeat(bits));
    const isa::Strided src(reduction.src, bits);
    const isa::ReductionOutput output(reduction, lanes);
    const uint32_t group = output.lanes_per_result();
    uint64_t any = 0;
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      uint64_t marks[isa::kMaxLanes] = {};
      isa::for_each_lane(lanes, repeat, [&](uint32_t lane) {
        if (is_garbage(src.load(repeat, lane), bits))
          any = marks[lane / group] = isa::low_bits(bits);
      });
      for (uint32_t i = 0; real->scope != OW_ALL_REPEATS && i * group < lanes.width; ++i) {
        if (isa::has_active_lane(lanes, repeat, i * group, group))
          output.store(repeat, i, marks[i], marks[i] != 0 ? kAll : 0);
      }
    }
    if (real->scope == OW_ALL_REPEATS) output.store(0, 0, any, any != 0 ? kAll : 0);
  }

  void operator()(const announced::Compression& instruction) {
    ow_compression compression = *instruction.compression;
    if (compression.pattern.span != nullptr && overwrites(*compression.pattern.span))
      return mark_results(false);
    if (instruction.kept == 0) return;
    compression.dst = shadow(compression.dst);
    compression.src.span = shadow(compression.src.span);
    isa::compress(compression);
  }

  void operator()(const ow_rearrangement* real) {
    const ow_rearrangement moved = between_marks(*real);
    const uint64_t bytes = isa::rearrangement_reach(moved, moved.src_steps, moved.src_offset);
    const std::vector<Byte> source(moved.src->data, moved.src->data + bytes);
    isa::rearrange(moved, source.data());
  }

  void operator()(const ow_block_transpose* real) {
    ow_block_transpose moved = *real;
    for (int i = 0; i < 16; ++i) {
      moved.dst[i] = marks_of_(&real->dst[i]);
      moved.src[i] = marks_of_(&real->src[i]);
    }
    isa::transpose_blocks(moved);
  }

  // A score can land anywhere in its run. The indices of padding often have no value.
  void operator()(const ow_sorting* real) {
    const uint64_t score_bytes =
        uint64_t{real->run_length} * isa::bit_width(static_cast<ow_type>(real->type)) / 8;
    const uint64_t record_bytes = real->run_length * isa::kRecordBytes;
    const Byte* scores = marks_of_(real->scores).data;
    for (uint64_t run = 0; run < real->runs; ++run) {
      const bool has_garbage =
          std::memchr(scores + run * score_bytes, 0xFF, score_bytes) != nullptr;
      std::memset(marks_of_(real->dst).data + run * record_bytes, has_garbage ? 0xFF : 0,
                  record_bytes);
    }
  }

  void operator()(const ow_transfer* real) {
    ow_transfer moved = between_marks(*real);
    moved.filler = print_.pads_with_garbage ? kAll : 0;
    isa::transfer(moved, {print_.is_atomic, OW_MAXIMUM, OW_UINT8});
  }

  void operator()(const ow_fractal_copy* real) { isa::copy_to_fractals(between_marks(*real)); }

  void operator()(const ow_fractal_load* real) {
    isa::load_fractals(between_marks(*real), isa::transposer_for(real->transposed_bits));
  }

  void operator()(const ow_patch_load* real) {
    ow_patch_load moved = between_marks(*real);
    moved.filler = 0;
    isa::Patches(moved).load(isa::transposer_for(real->element_bits));
  }

  // A row of A spoils a row of the result, and a column of B a column.
  void operator()(const announced::Matrices& instruction) {
    const auto& [product, sums, output, rows, columns, accumulates] = instruction;
    const ow_matrix* result = output != nullptr ? &output->dst : sums;
    if (result == nullptr) return;
    std::vector<bool> bad_rows(rows);
    std::vector<bool> bad_columns(columns);
    if (product != nullptr) {
      mark_rows(bad_rows, product->a, false, product->k);
      mark_rows(bad_columns, product->b, true, product->k);
      mark_rows(bad_columns, product->bias, true, 1);
    }
    const isa::Matrix dst = view(*result);
    const std::optional<isa::Matrix> src =
        product == nullptr && sums != nullptr ? std::optional(view(*sums)) : std::nullopt;
    for (uint64_t row = 0; row < rows; ++row) {
      for (uint64_t column = 0; column < columns; ++column) {
        const bool is_bad = bad_rows[row] || bad_columns[column] ||
                            (src && src->load(row, column) != 0) ||
                            ((accumulates || print_.is_atomic) && dst.load(row, column) != 0);
        dst.store(row, column, is_bad ? kAll : 0);
      }
    }
  }

  void operator()(const ow_softmax_rows* real) {
    by_rows({real->src}, real->rows, real->columns, real->dst, real->columns,
            {real->max, real->sum, real->rescale});
  }

  void operator()(const ow_softmax_gradient_rows* real) {
    by_rows({real->output, real->gradient}, real->rows, real->columns, real->dst, real->columns,
            {real->dot});
  }

  void operator()(const ow_normalization* real) {
    by_rows({real->src}, uint64_t{real->groups} * real->rows_in_group, real->columns, real->dst,
            real->columns, {});
  }

  void operator()(const ow_ranking* real) {
    by_rows({real->src}, real->rows, real->columns, real->values, real->k, {});
  }

  void operator()(const ow_axis_reduction* real) {
    if (real->is_vertical == 0)
      return by_rows({real->src}, real->rows, real->columns, {real->dst.span, 1, real->dst.type}, 1,
                     {});
    by_elements({real->src}, real->rows, real->columns, {real->dst.span, 0, real->dst.type});
  }

  void operator()(const ow_running_sum* real) {
    by_elements({real->src}, real->rows, real->columns, real->dst);
  }
  void operator()(const ow_rescaling* real) {
    by_elements({real->src}, real->rows, real->columns, real->dst);
  }
  void operator()(const ow_gating* real) {
    by_elements({real->value, real->gate}, 1, real->count, real->dst);
  }

 private:
  const ow_span* shadow(const ow_span* span) {
    return span != nullptr ? &spans_.emplace_back(marks_of_(span)) : nullptr;
  }

  template <typename Move>
  Move between_marks(Move move) {
    move.dst = &spans_.emplace_back(marks_of_(move.dst));
    // A transfer without a source is a fill.
    if (!std::is_same_v<Move, ow_transfer> || move.src != nullptr)
      move.src = &spans_.emplace_back(marks_of_(move.src));
    return move;
  }

  isa::Matrix view(const ow_matrix& matrix) const {
    return {marks_of_(matrix.span).data, static_cast<ow_type>(matrix.type), matrix.rows,
            matrix.columns};
  }
  isa::Rows view(const ow_rows& rows) const { return {rows, marks_of_(rows.span).data}; }

  Byte* marks_at(const Access& access, uintptr_t address) const {
    return marks_of_(access.span).data + (address - address_of(access.span->data));
  }

  // Then its values are gone, and cannot steer the marks.
  bool overwrites(const ow_span& span) const {
    const Access& dst = print_.accesses().back();
    return std::ranges::any_of(print_.accesses(), [&](const Access& access) {
      return access.span == &span && dst.writes() && access.extent().overlaps(dst.extent());
    });
  }

  bool has_source_of_garbage() const {
    return std::ranges::any_of(print_.accesses(), [&](const Access& access) {
      return access.reads() && std::ranges::all_of(access.ranges(), [&](const Range& range) {
               const Byte* marks = marks_at(access, range.begin);
               return std::all_of(marks, marks + range.bytes(),
                                  [](Byte each) { return each == 0xFF; });
             });
    });
  }

  void mark_results(bool is_bad) const {
    for (const Access& access : print_.accesses()) {
      if (!access.writes()) continue;
      for (const Range& range : access.ranges())
        std::memset(marks_at(access, range.begin), is_bad ? 0xFF : 0, range.bytes());
    }
  }

  void map(const Lanewise& instruction, const ow_vector& marks, const Lanes& lanes) const {
    const ow_vector& real = *instruction.vector;
    const ow_op op = instruction.op;
    const bool has_two = real.src1.span != nullptr;
    const bool cancels = has_two && real.src0.span->data == real.src1.span->data;
    const bool is_integer = !isa::is_real(static_cast<ow_type>(real.src_type));
    if ((is_integer && op == OW_OP_MUL && !has_two && real.scalar == 0) ||
        (is_integer && cancels && (op == OW_OP_SUB || op == OW_OP_BIT_XOR))) {
      return mark_results(false);
    }
    const isa::VectorOperands v(marks);
    const uint32_t bits = v.src0.element_bits();
    const isa::VectorOperands values(real);
    const bool keeps_first = has_two && !overwrites(*real.src0.span);
    const bool keeps_second = has_two && !overwrites(*real.src1.span);
    const bool is_bitwise = op == OW_OP_BIT_AND || op == OW_OP_BIT_OR;
    const bool keeps_bits =
        op == OW_OP_BIT_NOT || (op == OW_OP_IDENTITY && real.dst_type == real.src_type);
    isa::write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
      const uint64_t first = v.first(repeat, lane);
      const uint64_t second = has_two ? v.second(repeat, lane) : 0;
      // The other operand may be just what settles those bits.
      if (is_bitwise) return first & second;
      if (keeps_bits) return first | second;
      if (is_integer && op == OW_OP_MUL && has_two &&
          ((first == 0 && keeps_first && values.first(repeat, lane) == 0) ||
           (second == 0 && keeps_second && values.second(repeat, lane) == 0))) {
        return uint64_t{0};
      }
      const bool was_bad =
          isa::reads_destination(op) && is_garbage(v.dst.load(repeat, lane), v.dst.element_bits());
      return was_bad || is_garbage(first, bits) || is_garbage(second, bits) ? kAll : 0;
    });
  }

  void compare(const ow_vector& marks, const Lanes& lanes) const {
    if (marks.dst.span == nullptr) return;
    const isa::VectorOperands v(marks);
    std::vector<Byte> bits((lanes.count() + 7) / 8);
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      isa::for_each_lane(lanes, repeat, [&](uint32_t lane) {
        const uint64_t both =
            v.first(repeat, lane) | (v.src1.exists() ? v.second(repeat, lane) : 0);
        isa::store_bits(bits.data(), repeat * lanes.width + lane, 1, both != 0 ? 1 : 0);
      });
    }
    std::ranges::copy(bits, marks.dst.span->data);
  }

  void select(ow_vector marks, const Lanes& lanes, const ow_span* bits) const {
    if (bits != nullptr && overwrites(*bits)) return mark_results(false);
    marks.scalar = 0;
    isa::select(marks, lanes, bits != nullptr ? bits->data : core_.registers().compare);
    if (bits == nullptr) return;
    const isa::VectorOperands v(marks);
    const Byte* undecided = marks_of_(bits).data;
    const uint64_t step = isa::selection_bits_per_repeat(marks, lanes);
    isa::write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
      return isa::load_bits(undecided, repeat * step + lane, 1) != 0 ? kAll
                                                                     : v.dst.load(repeat, lane);
    });
  }

  void mark_rows(std::vector<bool>& bad, const ow_matrix& matrix, bool transposes,
                 uint64_t length) const {
    if (matrix.span == nullptr || matrix.span->memory == OW_STAGING || length == 0) return;
    const isa::Matrix marks = transposes ? view(matrix).transposed() : view(matrix);
    for (uint64_t row = 0; row < bad.size(); ++row) {
      for (uint64_t i = 0; i < length && !bad[row]; ++i) bad[row] = marks.load(row, i) != 0;
    }
  }

  // One byte for each element.
  std::vector<Byte> bad_elements(std::initializer_list<ow_rows> sources, uint64_t rows,
                                 uint64_t columns) const {
    std::vector<Byte> bad(rows * columns);
    for (const ow_rows& source : sources) {
      const isa::Rows marks = view(source);
      for (uint64_t i = 0; i < bad.size(); ++i)
        bad[i] |= marks.bits(i / columns, i % columns) != 0 ? 1 : 0;
    }
    return bad;
  }

  void by_elements(std::initializer_list<ow_rows> sources, uint64_t rows, uint64_t columns,
                   const ow_rows& dst) const {
    const std::vector<Byte> bad = bad_elements(sources, rows, columns);
    mark_results(has_source_of_garbage());
    const isa::Rows marks = view(dst);
    for (uint64_t i = 0; i < bad.size(); ++i) {
      if (bad[i] != 0) marks.set_bits(i / columns, i % columns, kAll);
    }
  }

  void by_rows(std::initializer_list<ow_rows> sources, uint64_t rows, uint64_t columns,
               const ow_rows& dst, uint64_t dst_columns,
               std::initializer_list<ow_rows> statistics) const {
    const std::vector<Byte> bad = bad_elements(sources, rows, columns);
    mark_results(has_source_of_garbage());
    const auto mark = [&](const ow_rows& result, uint64_t row, uint64_t count) {
      if (result.span != nullptr)
        std::memset(view(result).at(row), 0xFF, view(result).bytes_of(count));
    };
    for (uint64_t row = 0; row < rows; ++row) {
      if (std::memchr(&bad[row * columns], 1, columns) == nullptr) continue;
      mark(dst, row, dst_columns);
      for (const ow_rows& statistic : statistics) mark(statistic, row, statistic.pitch);
    }
  }

  aicore::Core& core_;
  const Footprint& print_;
  const MarksOf& marks_of_;
  std::deque<ow_span> spans_;
};

}  // namespace

void follow(aicore::Core& core, const aicore::Announced& instruction, const Footprint& print,
            const MarksOf& marks_of) {
  std::visit(Follower(core, print, marks_of), instruction);
}

}  // namespace opwright::check
