#pragma once

#include "aicore/core.h"
#include "isa/matrix.h"

namespace opwright::aicore {

// Checks a matrix of at least one element, and makes it good to read, or to write, in place.
isa::Matrix readable(Core& core, const char* role, const ow_matrix& matrix, uint64_t rows,
                     uint64_t columns);
isa::Matrix writable(Core& core, const char* role, const ow_matrix& matrix, uint64_t rows,
                     uint64_t columns);

// Delivers elements as an ow_output asks. Owns nothing.
class MatrixWriter {
 public:
  // Throws unless the output can take `rows` by `columns` elements of `src_type`.
  MatrixWriter(Core& core, const ow_output& output, ow_type src_type, uint64_t rows,
               uint64_t columns);

  // The first element of `src` goes to `row` and `column`.
  void write(const isa::Matrix& src, uint64_t row, uint64_t column, uint64_t rows,
             uint64_t columns) const;

 private:
  // Returns where the finished elements lie: at `elements`, or else at `spare`.
  const Byte* finish(const Byte* elements, Byte* spare, uint64_t column, uint64_t count) const;
  void scatter(const Byte* elements, uint64_t row, uint64_t column, uint64_t count) const;

  Core& core_;
  const ow_output& output_;
  ow_type src_type_;
  isa::Matrix dst_;
  isa::AtomicMode atomic_;
};

}  // namespace opwright::aicore
