// The reference of matrix products, and of what happens to their sums on the way out.
#pragma once

#include "opwright/isa/convert.h"
#include "opwright/isa/cube.h"

namespace opwright::isa {

constexpr ow_axis strided(uint64_t step) { return {step, 0, 0, 0}; }

constexpr uint64_t offset_along(const ow_axis& axis, uint64_t index) {
  const uint64_t place = axis.first + index;
  return (place >> axis.group_bits) * axis.group_step +
         (place & low_bits(axis.group_bits)) * axis.step;
}

// How many elements from `index` on are neighbours in memory.
constexpr uint64_t run_along(const ow_axis& axis, uint64_t index) {
  if (axis.group_bits == 0) return axis.group_step == 1 ? UINT32_MAX : 1;
  if (axis.step != 1) return 1;
  return (uint64_t{1} << axis.group_bits) - ((axis.first + index) & low_bits(axis.group_bits));
}

constexpr bool has_runs(const ow_axis& axis) {
  return (axis.group_bits == 0 ? axis.group_step : axis.step) == 1;
}

// No offset of the first `count` is greater. Groups may overlap, so the last need not be farthest.
constexpr uint64_t farthest_along(const ow_axis& axis, uint64_t count) {
  const uint64_t last = offset_along(axis, count - 1);
  const uint64_t in_last_group = ((axis.first + count - 1) & low_bits(axis.group_bits)) + 1;
  const uint64_t before = in_last_group < count ? offset_along(axis, count - 1 - in_last_group) : 0;
  return last > before ? last : before;
}

// A view. Whoever takes it as an input writes nothing through it.
struct Matrix {
  Byte* data;
  ow_type type;
  ow_axis rows;
  ow_axis columns;

  static Matrix row_major(const void* data, ow_type type, uint64_t row_step) {
    return {static_cast<Byte*>(const_cast<void*>(data)), type, strided(row_step), strided(1)};
  }

  Matrix transposed() const { return {data, type, columns, rows}; }

  Matrix from(uint64_t row, uint64_t column) const {
    Matrix rest = *this;
    rest.rows.first += static_cast<uint32_t>(row);
    rest.columns.first += static_cast<uint32_t>(column);
    return rest;
  }

  uint64_t offset(uint64_t row, uint64_t column) const {
    return offset_along(rows, row) + offset_along(columns, column);
  }
  Byte* address(uint64_t row, uint64_t column) const {
    return data + offset(row, column) * bit_width(type) / 8;
  }
  uint64_t load(uint64_t row, uint64_t column) const {
    return load_bits(data, offset(row, column) * bit_width(type), bit_width(type));
  }
  void store(uint64_t row, uint64_t column, uint64_t bits) const {
    store_bits(data, offset(row, column) * bit_width(type), bit_width(type), bits);
  }
};

constexpr ow_type sum_type(ow_type factor) { return is_real(factor) ? OW_FLOAT32 : OW_INT32; }

// sums = (sums, or the bias, or zero) + a * b.
struct Product {
  Matrix a;
  Matrix b;
  Matrix sums;
  uint64_t m;
  uint64_t n;
  uint64_t k;
  const void* bias = nullptr;  // n neighbours of the sums' type
  bool accumulates = false;    // then the bias is not read
};

// Each sum takes its terms in the order of k, with one rounding for each. Integers wrap.
inline void multiply(const Product& product) {
  const Matrix& a = product.a;
  const Matrix& b = product.b;
  for (uint64_t row = 0; row < product.m; ++row) {
    for (uint64_t column = 0; column < product.n; ++column) {
      uint64_t sum = 0;
      if (product.accumulates) {
        sum = product.sums.load(row, column);
      } else if (product.bias != nullptr) {
        sum = load_bits(static_cast<const Byte*>(product.bias), 32 * column, 32);
      }
      for (uint64_t i = 0; i < product.k; ++i) {
        const uint64_t left = a.load(row, i);
        const uint64_t right = b.load(i, column);
        if (is_real(a.type)) {
          sum = real_bits(OW_FLOAT32,
                          __builtin_fmaf(real_value(a.type, left), real_value(b.type, right),
                                         real_value(OW_FLOAT32, sum)));
        } else {
          sum += static_cast<uint64_t>(integer_value(a.type, left) * integer_value(b.type, right));
        }
      }
      product.sums.store(row, column, sum);
    }
  }
}

// One element on its way to `output`.
inline uint64_t finish(const ow_output& output, ow_type src_type, uint64_t bits, uint64_t scale) {
  const auto dst_type = static_cast<ow_type>(output.dst.type);
  const bool is_negative =
      is_real(src_type) ? real_value(src_type, bits) < 0 : integer_value(src_type, bits) < 0;
  if (output.rectifies != 0 && is_negative) bits = 0;
  if (output.is_scaled == 0) {
    return dst_type == src_type ? bits : convert(dst_type, src_type, OW_ROUND_NEAREST_EVEN, bits);
  }
  const float value = is_real(src_type) ? real_value(src_type, bits)
                                        : static_cast<float>(integer_value(src_type, bits));
  const float scaled = value * real_value(OW_FLOAT32, scale & 0xFFFFE000);
  if (is_real(dst_type)) return real_bits(dst_type, scaled);
  const int64_t offset = static_cast<int64_t>(scale << 18) >> 55;
  const uint64_t whole =
      convert(OW_INT16, OW_FLOAT32, OW_ROUND_NEAREST_EVEN, real_bits(OW_FLOAT32, scaled));
  return convert(dst_type, OW_INT32, OW_ROUND_NONE,
                 static_cast<uint64_t>(integer_value(OW_INT16, whole) + offset));
}

}  // namespace opwright::isa
