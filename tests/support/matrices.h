// Matrices of small whole numbers, whose products are exact in every type.
#pragma once

#include <vector>

#include "support/kernel.h"
#include "support/random.h"

namespace opwright::testing {

struct Table {
  Table(uint32_t rows, uint32_t columns)
      : rows(rows), columns(columns), values(size_t{rows} * columns) {}
  Table(uint32_t rows, uint32_t columns, Random& random) : Table(rows, columns) {
    for (double& value : values) value = static_cast<int>(random.below(15)) - 7;
  }

  double& at(size_t row, size_t column) { return values[row * columns + column]; }
  double at(size_t row, size_t column) const { return values[row * columns + column]; }

  template <typename Element>
  static Table of(uint32_t rows, uint32_t columns, Element element) {
    Table table(rows, columns);
    for (size_t i = 0; i < table.values.size(); ++i)
      table.values[i] = element(i / columns, i % columns);
    return table;
  }

  Table transposed() const {
    return of(columns, rows, [&](size_t y, size_t x) { return at(x, y); });
  }

  Table part(size_t row, size_t column, uint32_t height, uint32_t width) const {
    return of(height, width, [&](size_t y, size_t x) { return at(row + y, column + x); });
  }

  Table operator*(const Table& other) const {
    return of(rows, other.columns, [&](size_t y, size_t x) {
      double sum = 0;
      for (size_t i = 0; i < columns; ++i) sum += at(y, i) * other.at(i, x);
      return sum;
    });
  }

  Table with_bias(const Table& bias) const {
    return of(rows, columns, [&](size_t y, size_t x) { return at(y, x) + bias.at(0, x); });
  }

  // Strip after strip, padded with zeros to whole fractals.
  Numbers as_nz(uint32_t width) const {
    Numbers strips;
    for (size_t first = 0; first < columns; first += width) {
      for (size_t y = 0; y < size_t{rows + 15} / 16 * 16; ++y) {
        for (size_t x = first; x < first + width; ++x)
          strips.push_back(y < rows && x < columns ? at(y, x) : 0);
      }
    }
    return strips;
  }

  uint32_t rows;
  uint32_t columns;
  Numbers values;
};

}  // namespace opwright::testing
