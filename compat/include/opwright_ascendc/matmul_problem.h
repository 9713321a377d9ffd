// The operands and shapes of a Matmul object, and the instructions' operands that follow from them.
#pragma once

#include "kernel_tiling/cube_tiling.h"
#include "opwright_ascendc/matmul_config.h"

namespace opwright::ascendc {

struct MatmulOperand {
  template <typename Type>
  static MatmulOperand of(uint32_t strip_columns) {
    return {kTypeOf<typename Type::T>, kBitsOf<typename Type::T>, strip_columns, Type::format,
            Type::layout};
  }

  bool is_set() const { return span.memory != OW_NO_MEMORY; }
  int64_t bytes(uint64_t elements) const { return static_cast<int64_t>(elements * bits / 8); }

  // The elements between the starts of two rows, or of two strips.
  uint64_t stride(uint64_t rows, uint64_t columns) const {
    if (format == CubeFormat::NZ) return whole_fractal_rows(rows) * strip_columns;
    const uint64_t unit = format == CubeFormat::ND_ALIGN ? 256 / bits : 1;
    return (columns + unit - 1) / unit * unit;
  }

  // As a part of a matrix that is stored with so many rows and columns.
  ow_matrix within(uint64_t rows, uint64_t columns) const {
    return format == CubeFormat::NZ ? nz_matrix(span, type, strip_columns, stride(rows, columns))
                                    : nd_matrix(span, type, stride(rows, columns));
  }

  uint64_t elements(uint64_t rows, uint64_t columns) const {
    const uint64_t strips = (columns + strip_columns - 1) / strip_columns;
    return stride(rows, columns) * (format == CubeFormat::NZ ? strips : rows);
  }

  ow_type type;
  uint32_t bits;
  uint32_t strip_columns;
  CubeFormat format;
  LayoutMode layout;
  bool is_transposed = false;
  ow_span span = {};
};

// The base tiles of a result, in the order of Iterate.
struct MatmulTiles {
  struct Tile {
    uint32_t row;
    uint32_t column;
    uint32_t rows;
    uint32_t columns;
  };

  uint32_t down() const { return (m + base_m - 1) / base_m; }
  uint32_t across() const { return (n + base_n - 1) / base_n; }
  uint32_t count() const { return down() * across(); }

  Tile operator[](uint32_t index) const {
    const uint32_t row = (goes_across ? index / across() : index % down()) * base_m;
    const uint32_t column = (goes_across ? index % across() : index / down()) * base_n;
    return {row, column, m - row < base_m ? m - row : base_m,
            n - column < base_n ? n - column : base_n};
  }

  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t base_m = 1;
  uint32_t base_n = 1;
  bool goes_across = false;
};

// How a batch's matrices lie in one operand.
struct MatmulBatch {
  // `heads` and `batches` are the N * G and the B of the tiling's layout.
  MatmulBatch(const MatmulOperand& operand, uint64_t rows, uint64_t columns, uint64_t batches,
              uint64_t heads, uint64_t head_columns, uint64_t given_step)
      : step(operand.elements(rows, columns)), row_stride(columns) {
    if (operand.layout == LayoutMode::BSNGD || operand.layout == LayoutMode::SBNGD) {
      if (heads * head_columns == 0) fail("IterateBatch: the tiling has no layout for an operand");
      step = head_columns;
      row_stride = heads * head_columns * (operand.layout == LayoutMode::SBNGD ? batches : 1);
    }
    if (given_step != 0) step = given_step;
  }

  uint64_t step;
  uint64_t row_stride;
};

struct MatmulProblem {
  // An operand on the chip holds only this core's part, unless SetOrgShape has said otherwise.
  bool is_whole(const MatmulOperand& operand) const {
    return operand.span.memory == OW_GLOBAL ||
           (has_own_strides && operand.format != CubeFormat::NZ);
  }

  ow_matrix input(const MatmulOperand& operand, uint64_t rows, uint64_t columns,
                  uint64_t whole_rows, uint64_t whole_columns) const {
    if (is_whole(operand)) {
      rows = whole_rows;
      columns = whole_columns;
    }
    return operand.is_transposed ? transposed(operand.within(columns, rows))
                                 : operand.within(rows, columns);
  }

  ow_product product(const char* name) const {
    if (!is_initialised) fail("%s: the object has no tiling: use REGIST_MATMUL_OBJ or Init", name);
    if (!a.is_set() || !b.is_set())
      fail("%s: SetTensor%c was not called", name, a.is_set() ? 'B' : 'A');
    if ((m | n | k | tiling.M | tiling.N | tiling.Ka | tiling.Kb | result_columns) < 0) {
      fail("%s: a size is negative: the shape is %d by %d by %d, within %d by %d by %d", name, m, n,
           k, tiling.M, tiling.N, tiling.Ka);
    }
    return {name,
            input(a, m, k, tiling.M, tiling.Ka),
            input(b, k, n, tiling.Kb, tiling.N),
            {bias.is_set() ? &bias.span : nullptr, every(0), every(1), bias.type},
            static_cast<uint32_t>(m),
            static_cast<uint32_t>(n),
            static_cast<uint32_t>(k)};
  }

  // The result of `rows` by `columns`, at its place in c.
  ow_matrix result(uint64_t rows, uint64_t columns) const {
    if (c.span.memory == OW_GLOBAL) {
      rows = tiling.M;
      columns = tiling.N;
    }
    return c.within(rows, result_columns > 0 ? result_columns : columns);
  }

  ow_output output(const char* name, const ow_matrix& dst, uint8_t atomic,
                   uint32_t first_column) const {
    if (atomic > 3) fail("%s: enAtomic is %u, but must be from 0 to 3", name, atomic);
    if (needs_scale && !has_scale)
      fail("%s: a result of this type needs SetQuantScalar or SetQuantVector", name);
    // A client's results leave through the cube core, which has an atomic mode of its own.
    const bool follows_core = atomic == 0 && !is_client;
    return {name,
            dst,
            scales.memory != OW_NO_MEMORY ? &scales : nullptr,
            scale,
            first_column,
            needs_scale,
            0,
            static_cast<uint8_t>(follows_core ? OW_MERGE_BY_REGISTER : OW_MERGE_REPLACE + atomic)};
  }

  // A size of 0 counts as one base tile, since the chip always computes a first one.
  MatmulTiles tiles(const char* name) const {
    if (tiling.baseM <= 0 || tiling.baseN <= 0)
      fail("%s: the tiling's baseM and baseN are %d and %d", name, tiling.baseM, tiling.baseN);
    return {static_cast<uint32_t>(m > 0 ? m : tiling.baseM),
            static_cast<uint32_t>(n > 0 ? n : tiling.baseN), static_cast<uint32_t>(tiling.baseM),
            static_cast<uint32_t>(tiling.baseN), tiling.iterateOrder == 1};
  }

  MatmulOperand a;
  MatmulOperand b;
  MatmulOperand c;
  MatmulOperand bias;
  bool needs_scale;
  bool is_client;

  TCubeTiling tiling = {};  // its M, N, Ka and Kb follow SetOrgShape
  int32_t m = 0;            // this core's part
  int32_t n = 0;
  int32_t k = 0;
  int32_t result_columns = 0;  // where they differ from B's
  bool is_initialised = false;
  bool has_own_strides = false;
  bool has_scale = false;
  uint64_t scale = 0;
  ow_span scales = {};
};

}  // namespace opwright::ascendc
