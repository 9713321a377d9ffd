// The reference of the instructions that make and move fractals.
#pragma once

#include "isa/transfer.h"
#include "opwright/isa/cube.h"

namespace opwright::isa {

inline constexpr uint32_t kFractalRows = 16;
inline constexpr uint32_t kFractalRowBytes = 32;
inline constexpr uint32_t kFractalBytes = kFractalRows * kFractalRowBytes;

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }

// Goes down a few rows before it goes across, so that it writes whole cache lines.
inline void copy_to_fractals(const ow_fractal_copy& copy) {
  constexpr uint64_t kTogether = 8;
  const uint64_t src_pitch = copy.src_row_pitch;
  const uint64_t dst_pitch = copy.dst_row_pitch;
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (uint64_t row = 0; row < copy.rows; row += kTogether) {
      const uint64_t rows = copy.rows - row < kTogether ? copy.rows - row : kTogether;
      const Byte* src = copy.src->data + matrix * copy.src_matrix_pitch + row * src_pitch;
      Byte* dst = copy.dst->data + matrix * copy.dst_matrix_pitch + row * dst_pitch;
      uint64_t left = copy.row_bytes;
      for (; left >= kFractalRowBytes; left -= kFractalRowBytes) {
        for (uint64_t i = 0; i < rows; ++i) {
          Byte piece[kFractalRowBytes];
          __builtin_prefetch(src + (i + kTogether) * src_pitch);
          __builtin_memcpy(piece, src + i * src_pitch, sizeof piece);
          __builtin_memcpy(dst + i * dst_pitch, piece, sizeof piece);
        }
        src += kFractalRowBytes;
        dst += copy.dst_piece_pitch;
      }
      for (uint64_t i = 0; i < rows && left > 0; ++i) {
        __builtin_memmove(dst + i * dst_pitch, src + i * src_pitch, left);
        __builtin_memset(dst + i * dst_pitch + left, 0, kFractalRowBytes - left);
      }
    }
  }
}

// The fewest fractals that hold as many rows as columns. Those of narrow elements lie below each
// other, and those of 32-bit elements side by side.
struct Square {
  static constexpr uint32_t kMaxBytes = 4 * kFractalBytes;

  uint32_t bits;

  constexpr uint32_t fractal_columns() const { return 8 * kFractalRowBytes / bits; }
  constexpr uint32_t side() const { return bits < 16 ? fractal_columns() : kFractalRows; }
  constexpr uint32_t down() const { return side() / kFractalRows; }
  constexpr uint32_t across() const { return side() / fractal_columns(); }
  constexpr uint32_t fractals() const { return down() * across(); }
  constexpr uint64_t bit_offset(uint64_t row, uint64_t column) const {
    const uint64_t width = fractal_columns();
    return ((column / width * side() + row) * width + column % width) * bits;
  }
};

// Between squares that do not overlap.
using Transposer = void (*)(Byte* dst, const Byte* src);

template <uint32_t kBits>
void transpose_square(Byte* dst, const Byte* src) {
  constexpr Square kSquare = {kBits};
  for (uint64_t down = 0; down < kSquare.side(); ++down) {
    for (uint64_t across = 0; across < kSquare.side(); ++across) {
      store_bits(dst, kSquare.bit_offset(down, across), kBits,
                 load_bits(src, kSquare.bit_offset(across, down), kBits));
    }
  }
}

constexpr Transposer transposer_for(uint32_t bits) {
  if (bits <= 8) return bits == 4 ? &transpose_square<4> : &transpose_square<8>;
  return bits == 16 ? &transpose_square<16> : &transpose_square<32>;
}

constexpr uint64_t fractals_per_repeat(const ow_fractal_load& load) {
  return load.transposed_bits == 0 ? 1 : Square{load.transposed_bits}.fractals();
}

inline void load_fractals(const ow_fractal_load& load, Transposer transpose) {
  Byte turned[Square::kMaxBytes] = {};
  const uint64_t fractals = fractals_per_repeat(load);
  for (int64_t repeat = 0; repeat < load.repeats; ++repeat) {
    const Byte* src = load.src->data + (load.src_first + repeat * load.src_step) * kFractalBytes;
    if (load.transposed_bits != 0) {
      transpose(turned, src);
      src = turned;
    }
    for (uint64_t i = 0; i < fractals; ++i) {
      const uint64_t place = repeat * load.dst_step + i * load.dst_step_in_square;
      __builtin_memmove(load.dst->data + place * kFractalBytes, src + i * kFractalBytes,
                        kFractalBytes);
    }
  }
}

// Zero where the filter does not fit.
constexpr uint64_t window_places(const ow_window& window) {
  const uint64_t padded = uint64_t{window.size} + window.pad_before + window.pad_after;
  const uint64_t covered = uint64_t{window.dilation} * (window.filter - 1) + 1;
  return padded < covered ? 0 : (padded - covered) / window.stride + 1;
}

// The matrix of an ow_patch_load. Its columns run over channel groups, then the filter's rows and
// columns, then the group's channels. The last group may be narrower than a fractal.
class Patches {
 public:
  explicit Patches(const ow_patch_load& load)
      : load_(load),
        group_(Square{load.element_bits}.fractal_columns()),
        taps_(uint64_t{load.height.filter} * load.width.filter),
        pixels_(uint64_t{load.height.size} * load.width.size),
        across_(window_places(load.width)),
        rows_(across_ * window_places(load.height)) {}

  bool is_transposed() const { return load_.transposes != 0 || load_.dst->memory == OW_L0B; }
  uint64_t dst_fractals() const {
    return divide_up(dst_rows(), kFractalRows) * divide_up(dst_columns(), group_);
  }

  // The groups behind the last column that is loaded are not read.
  uint64_t src_bytes() const {
    const uint64_t reached =
        divide_up(uint64_t{load_.first_column} + load_.columns, taps_ * group_) * group_;
    return bytes(pixels_ * (reached < load_.channels ? reached : load_.channels));
  }

  void load(Transposer transpose) const {
    if (is_transposed()) return load_transposed(transpose);
    Byte* dst = load_.dst->data;
    for (uint64_t row = 0; row < load_.rows; row += kFractalRows) {
      for (uint64_t column = 0; column < load_.columns; column += group_, dst += kFractalBytes)
        gather(dst, row, column);
    }
  }

 private:
  uint64_t bytes(uint64_t elements) const { return elements * load_.element_bits / 8; }
  uint64_t dst_rows() const { return is_transposed() ? load_.columns : load_.rows; }
  uint64_t dst_columns() const { return is_transposed() ? load_.rows : load_.columns; }

  void load_transposed(Transposer transpose) const {
    const Square square = {load_.element_bits};
    const uint64_t down = divide_up(dst_rows(), kFractalRows);
    const uint64_t across = divide_up(dst_columns(), group_);
    Byte plain[Square::kMaxBytes];
    Byte turned[Square::kMaxBytes] = {};
    for (uint64_t row = 0; row < load_.rows; row += square.side()) {
      for (uint64_t column = 0; column < load_.columns; column += square.side()) {
        for (uint64_t i = 0; i < square.fractals(); ++i) {
          gather(plain + i * kFractalBytes, row + i % square.down() * kFractalRows,
                 column + i / square.down() * group_);
        }
        transpose(turned, plain);
        for (uint64_t i = 0; i < square.fractals(); ++i) {
          const uint64_t y = column / kFractalRows + i % square.down();
          const uint64_t x = row / group_ + i / square.down();
          if (y >= down || x >= across) continue;
          const uint64_t place = load_.dst->memory == OW_L0B ? x * down + y : y * across + x;
          __builtin_memcpy(load_.dst->data + place * kFractalBytes, turned + i * kFractalBytes,
                           kFractalBytes);
        }
      }
    }
  }

  // One fractal. What lies beyond the matrix, or beyond the part that is loaded, is zero.
  void gather(Byte* dst, uint64_t row, uint64_t column) const {
    __builtin_memset(dst, 0, kFractalBytes);
    for (uint64_t done = 0; done < group_ && column + done < load_.columns;) {
      const uint64_t place = load_.first_column + column + done;
      const uint64_t first_channel = place / (taps_ * group_) * group_;
      if (first_channel >= load_.channels) return;
      const uint64_t left = load_.channels - first_channel;
      const uint64_t width = left < group_ ? left : group_;
      const uint64_t tap = (place - first_channel * taps_) / width;
      if (tap >= taps_) return;
      gather_tap(dst + bytes(done), load_.src->data + bytes(first_channel * pixels_), bytes(width),
                 row, tap);
      done += width;
    }
  }

  void gather_tap(Byte* dst, const Byte* plane, uint64_t pixel_bytes, uint64_t row,
                  uint64_t tap) const {
    const ow_window& height = load_.height;
    const ow_window& width = load_.width;
    // These wrap around in the padding, which so lies beyond the size too.
    const uint64_t top = tap / width.filter * height.dilation - height.pad_before;
    const uint64_t left = tap % width.filter * width.dilation - width.pad_before;
    const uint64_t first = load_.first_row + row;
    uint64_t down = first / across_;
    uint64_t across = first % across_;
    for (uint64_t i = 0; i < kFractalRows && first + i < rows_ && row + i < load_.rows; ++i) {
      const uint64_t y = top + down * height.stride;
      const uint64_t x = left + across * width.stride;
      Byte* to = dst + i * kFractalRowBytes;
      if (y >= height.size || x >= width.size) {
        fill_bytes(to, pixel_bytes, load_.filler);
      } else if (pixel_bytes == kFractalRowBytes) {
        __builtin_memcpy(to, plane + (y * width.size + x) * kFractalRowBytes, kFractalRowBytes);
      } else {
        __builtin_memcpy(to, plane + (y * width.size + x) * pixel_bytes, pixel_bytes);
      }
      if (++across < across_) continue;
      across = 0;
      ++down;
    }
  }

  const ow_patch_load& load_;
  uint64_t group_;  // channels
  uint64_t taps_;
  uint64_t pixels_;
  uint64_t across_;  // places of the window
  uint64_t rows_;
};

}  // namespace opwright::isa
