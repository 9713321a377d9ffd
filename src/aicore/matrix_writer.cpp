#include "aicore/matrix_writer.h"

#include <algorithm>
#include <cstring>

#include "aicore/copy_unit.h"
#include "aicore/cube_unit.h"

namespace opwright::aicore {
namespace {

// So many elements of a row are finished at a time.
constexpr uint64_t kPiece = 256;
constexpr uint64_t kMaxElementBytes = 8;
constexpr uint64_t kScaleBytes = 8;

uint64_t reach_of(const char* role, const ow_matrix& matrix, uint64_t rows, uint64_t columns) {
  // No memory is that large, and below it nothing overflows.
  constexpr double kTooFar = 0x1p48;
  const auto roughly = [](const ow_axis& axis, uint64_t count) {
    return static_cast<double>(axis.group_step) * static_cast<double>(axis.first + count - 1);
  };
  if (roughly(matrix.rows, rows) + roughly(matrix.columns, columns) > kTooFar)
    fail(OW_HAZARD_OUT_OF_BOUNDS, "{} is out of bounds: its strides reach beyond any memory", role);
  const uint64_t elements =
      isa::farthest_along(matrix.rows, rows) + isa::farthest_along(matrix.columns, columns) + 1;
  return (elements * isa::bit_width(static_cast<ow_type>(matrix.type)) + 7) / 8;
}

isa::Matrix view_of(const ow_matrix& matrix) {
  return {matrix.span->data, static_cast<ow_type>(matrix.type), matrix.rows, matrix.columns};
}

isa::AtomicMode atomic_mode(Core& core, const ow_output& output) {
  if (output.dst.span->memory != OW_GLOBAL || output.merge == OW_MERGE_REPLACE) return {};
  if (output.merge == OW_MERGE_BY_REGISTER) return core.registers().atomic;
  return {true, static_cast<ow_reducer>(output.merge - OW_MERGE_ADD),
          static_cast<ow_type>(output.dst.type)};
}

// The runs of fractals are short, and a call would cost more than the copy.
void copy_run(Byte* dst, const Byte* src, uint64_t bytes) {
  constexpr uint64_t kRowOfSums = 64;
  if (bytes == kRowOfSums) {
    std::memcpy(dst, src, kRowOfSums);
  } else {
    std::memmove(dst, src, bytes);
  }
}

}  // namespace

isa::Matrix readable(Core& core, const char* role, const ow_matrix& matrix, uint64_t rows,
                     uint64_t columns) {
  const ow_span& span = *matrix.span;
  const uint64_t bytes = reach_of(role, matrix, rows, columns);
  if (span.memory != OW_STAGING) {
    prepare_read(core, role, span, bytes);
  } else if (const auto size = static_cast<uint64_t>(span.end - span.data); bytes > size) {
    fail(OW_HAZARD_OUT_OF_BOUNDS, "{} covers {} bytes, but its tensor in UB has {}", role, bytes,
         size);
  }
  return view_of(matrix);
}

isa::Matrix writable(Core& core, const char* role, const ow_matrix& matrix, uint64_t rows,
                     uint64_t columns) {
  prepare_write(core, role, *matrix.span, reach_of(role, matrix, rows, columns));
  return view_of(matrix);
}

MatrixWriter::MatrixWriter(Core& core, const ow_output& output, ow_type src_type, uint64_t rows,
                           uint64_t columns)
    : core_(core),
      output_(output),
      src_type_(src_type),
      dst_(writable(core, "the destination", output.dst, rows, columns)),
      atomic_(atomic_mode(core, output)) {
  if (isa::bit_width(dst_.type) < 8) fail(OW_UNSUPPORTED, "results of int4 are not supported yet");
  if (output.is_scaled != 0 && output.scales != nullptr)
    prepare_read(core, "the scales", *output.scales, (output.first_scale + columns) * kScaleBytes);
}

void MatrixWriter::write(const isa::Matrix& src, uint64_t row, uint64_t column, uint64_t rows,
                         uint64_t columns) const {
  const uint64_t size = isa::bit_width(src_type_) / 8;
  alignas(64) Byte gathered[kPiece * kMaxElementBytes];
  alignas(64) Byte spare[kPiece * kMaxElementBytes];
  for (uint64_t i = 0; i < rows; ++i) {
    for (uint64_t first = 0; first < columns; first += kPiece) {
      const uint64_t count = std::min(kPiece, columns - first);
      const Byte* elements = src.address(i, first);
      if (isa::run_along(src.columns, first) < count) {
        for (uint64_t done = 0, run = 0; done < count; done += run) {
          run = std::min(count - done, isa::run_along(src.columns, first + done));
          copy_run(gathered + done * size, src.address(i, first + done), run * size);
        }
        elements = gathered;
      }
      scatter(finish(elements, spare, column + first, count), row + i, column + first, count);
    }
  }
}

const Byte* MatrixWriter::finish(const Byte* elements, Byte* spare, uint64_t column,
                                 uint64_t count) const {
  if (output_.is_scaled == 0 && output_.rectifies == 0) {
    if (dst_.type == src_type_) return elements;
    if (const simd::Map convert = core_.simd().convert[dst_.type][src_type_][OW_ROUND_NONE]) {
      convert(spare, elements, nullptr, count);
      return spare;
    }
  }
  const uint32_t src_bits = isa::bit_width(src_type_);
  const uint32_t dst_bits = isa::bit_width(dst_.type);
  const bool has_scales = output_.is_scaled != 0 && output_.scales != nullptr;
  std::memset(spare, 0, count * kMaxElementBytes);
  for (uint64_t i = 0; i < count; ++i) {
    uint64_t scale = output_.scale;
    if (has_scales) {
      std::memcpy(&scale, output_.scales->data + (output_.first_scale + column + i) * kScaleBytes,
                  sizeof scale);
    }
    const uint64_t bits = isa::load_bits(elements, i * src_bits, src_bits);
    isa::store_bits(spare, i * dst_bits, dst_bits, isa::finish(output_, src_type_, bits, scale));
  }
  return spare;
}

void MatrixWriter::scatter(const Byte* elements, uint64_t row, uint64_t column,
                           uint64_t count) const {
  const uint64_t size = isa::bit_width(dst_.type) / 8;
  for (uint64_t done = 0, run = 0; done < count; done += run) {
    run = std::min(count - done, isa::run_along(dst_.columns, column + done));
    Byte* to = dst_.address(row, column + done);
    if (atomic_.is_on) {
      combine(core_, atomic_, to, elements + done * size, run * size);
    } else {
      copy_run(to, elements + done * size, run * size);
    }
  }
}

void move_matrix(Core& core, const ow_output& output, const ow_matrix& src, uint32_t rows,
                 uint32_t columns) {
  if (!core.runs_move(output.dst.span->memory, src.span->memory)) return;
  if (rows == 0 || columns == 0) return core.account(0);
  const isa::Matrix elements = readable(core, "the source", src, rows, columns);
  const MatrixWriter writer(core, output, elements.type, rows, columns);
  core.account(uint64_t{rows} * columns * isa::bit_width(elements.type) / 8);
  writer.write(elements, 0, 0, rows, columns);
}

}  // namespace opwright::aicore
