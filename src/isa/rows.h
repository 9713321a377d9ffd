// The matrices that the library's instructions work on.
#pragma once

#include "opwright/isa/convert.h"
#include "opwright/isa/library.h"

namespace opwright::isa {

class Rows {
 public:
  Rows(const ow_rows& rows) : Rows(rows, rows.span != nullptr ? rows.span->data : nullptr) {}
  // The same layout at another address.
  Rows(const ow_rows& rows, const Byte* data)
      : data_(const_cast<Byte*>(data)),
        pitch_(rows.pitch),
        type_(static_cast<ow_type>(rows.type)),
        bits_(bit_width(type_)) {}

  bool exists() const { return data_ != nullptr; }
  ow_type type() const { return type_; }
  uint64_t pitch() const { return pitch_; }
  uint64_t bytes_of(uint64_t elements) const { return (elements * bits_ + 7) / 8; }
  Byte* at(uint64_t row, uint64_t column = 0) const { return data_ + place(row, column) / 8; }

  // Bytes from the start to the end of the last row. It saturates far above any memory's size.
  uint64_t reach(uint64_t rows, uint64_t columns) const {
    if (rows == 0 || columns == 0) return 0;
    constexpr uint64_t kTooMany = uint64_t{1} << 48;
    uint64_t before = 0;
    if (__builtin_mul_overflow(rows - 1, pitch_, &before) || before > kTooMany) before = kTooMany;
    return bytes_of(before + columns);
  }

  uint64_t bits(uint64_t row, uint64_t column) const {
    return exists() ? load_bits(data_, place(row, column), bits_) : 0;
  }

  void set_bits(uint64_t row, uint64_t column, uint64_t bits) const {
    store_bits(data_, place(row, column), bits_, bits);
  }

  float get(uint64_t row, uint64_t column = 0) const {
    const uint64_t stored = bits(row, column);
    if (is_real(type_) || type_ == OW_UINT64) return real_value(type_, stored);
    return static_cast<float>(integer_value(type_, stored));
  }

  void set(uint64_t row, uint64_t column, float value) const {
    set_bits(row, column, encode(value));
  }

  // From `column` up to the pitch.
  void fill(uint64_t row, uint64_t column, uint64_t bits) const {
    for (; column < pitch_; ++column) set_bits(row, column, bits);
  }

  void set_statistic(uint64_t row, float value) const {
    if (exists()) fill(row, 0, encode(value));
  }

  uint64_t encode(float value) const {
    if (is_real(type_)) return real_bits(type_, value);
    return convert(type_, OW_FLOAT32, OW_ROUND_NEAREST_EVEN, bit_cast<uint32_t>(value));
  }

 private:
  uint64_t place(uint64_t row, uint64_t column) const { return (row * pitch_ + column) * bits_; }

  Byte* data_;
  uint64_t pitch_;
  ow_type type_;
  uint32_t bits_;
};

}  // namespace opwright::isa
