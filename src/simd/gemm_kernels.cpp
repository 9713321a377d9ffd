#include <algorithm>
#include <utility>

#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/gemm_kernels.cpp"
#include <hwy/foreach_target.h>
#include "simd/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

// As many sums as the registers hold beside one row of B and one element of A.
constexpr size_t kTileVectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 2 : 4;
constexpr size_t kTileColumns = kTileVectors * kFloatLanes;
static_assert(kTileColumns <= kGemmMaxTileColumns);

template <typename T>
struct SmallInteger {
  using Stored = T;
  static HWY_INLINE Floats load(const T* from) {
    const auto narrow = hn::LoadU(hn::Rebind<T, FloatTag>(), from);
    return hn::ConvertTo(FloatTag(), hn::PromoteTo(IntTag(), narrow));
  }
};

// Reads vectors along the rows of a matrix, with zeros behind its last column.
template <typename Codec, bool kIsInt4 = false>
class RowReader {
 public:
  using Stored = typename Codec::Stored;

  HWY_INLINE RowReader(const isa::Matrix& matrix, size_t column, size_t columns)
      : matrix_(matrix),
        column_(column),
        count_(column < columns ? std::min(kFloatLanes, columns - column) : 0),
        is_whole_(!kIsInt4 && count_ == kFloatLanes &&
                  isa::run_along(matrix.columns, column) >= kFloatLanes),
        whole_(is_whole_ ? elements() + isa::offset_along(matrix.columns, column) : nullptr) {}

  bool is_whole() const { return is_whole_; }
  HWY_INLINE Floats whole(size_t row_offset) const { return Codec::load(whole_ + row_offset); }
  HWY_INLINE void prefetch(size_t row_offset) const { __builtin_prefetch(whole_ + row_offset); }
  HWY_INLINE Floats any(size_t row_offset) const {
    if (is_whole_) return whole(row_offset);
    Stored padded[kFloatLanes] = {};
    gather(padded, row_offset);
    return Codec::load(padded);
  }

 private:
  const Stored* elements() const { return reinterpret_cast<const Stored*>(matrix_.data); }

  HWY_NOINLINE void gather(Stored* padded, size_t row_offset) const {
    for (size_t i = 0; i < count_; ++i) {
      const size_t offset = row_offset + isa::offset_along(matrix_.columns, column_ + i);
      if constexpr (kIsInt4) {
        padded[i] = static_cast<Stored>(
            isa::integer_value(OW_INT4, isa::load_bits(matrix_.data, 4 * offset, 4)));
      } else {
        std::memcpy(padded + i, elements() + offset, sizeof(Stored));
      }
    }
  }

  const isa::Matrix& matrix_;
  size_t column_;
  size_t count_;
  bool is_whole_;
  const Stored* whole_;
};

// Rows of kRowPitch floats, in panels of kPanelColumns columns.
template <size_t kRowPitch, size_t kPanelColumns>
struct Packed {
  float* data;
  size_t panel_pitch;

  HWY_INLINE float* at(size_t row, size_t column) const {
    return data + column / kPanelColumns * panel_pitch + row * kRowPitch + column % kPanelColumns;
  }
};

// Several rows at a time, so that their cache misses overlap.
template <typename Reader, typename Destination>
void pack_by_rows(Destination dst, const isa::Matrix& src, size_t rows, size_t columns,
                  size_t padded_columns) {
  constexpr size_t kTogether = 8;
  for (size_t row = 0; row < rows; row += kTogether) {
    const size_t count = std::min(kTogether, rows - row);
    size_t offsets[kTogether];
    for (size_t i = 0; i < kTogether; ++i) offsets[i] = isa::offset_along(src.rows, row + i);
    const size_t ahead = isa::offset_along(src.rows, row + kTogether) - offsets[0];
    for (size_t column = 0; column < padded_columns; column += kFloatLanes) {
      const Reader reader(src, column, columns);
      if (reader.is_whole() && count == kTogether) {
        for (size_t i = 0; i < kTogether; ++i) {
          reader.prefetch(offsets[i] + ahead);
          hn::Store(reader.whole(offsets[i]), FloatTag(), dst.at(row + i, column));
        }
      } else {
        for (size_t i = 0; i < count; ++i)
          hn::Store(reader.any(offsets[i]), FloatTag(), dst.at(row + i, column));
      }
    }
  }
}

#if HWY_TARGET != HWY_SCALAR
// Treats the vectors as lanes of T, and interleaves them within each block of 16 bytes.
template <typename T, typename Vector>
HWY_INLINE void interleave(Vector& low, Vector& high) {
  const hn::DFromV<Vector> tag;
  const hn::Repartition<T, hn::DFromV<Vector>> as;
  const auto a = hn::BitCast(as, low);
  const auto b = hn::BitCast(as, high);
  low = hn::BitCast(tag, hn::InterleaveLower(as, a, b));
  high = hn::BitCast(tag, hn::InterleaveUpper(as, a, b));
}

// Where each block of a vector belongs four rows below the one before.
template <typename Vector, typename Destination>
HWY_INLINE void store_blocks(Vector blocks, Destination dst, size_t row, size_t column) {
  const hn::DFromV<Vector> tag;
  constexpr size_t kLanes = hn::MaxLanes(hn::DFromV<Vector>());
  if constexpr (kLanes == 4) {
    hn::Store(blocks, tag, dst.at(row, column));
  } else {
    const hn::Half<hn::DFromV<Vector>> half;
    store_blocks(hn::LowerHalf(half, blocks), dst, row, column);
    store_blocks(hn::UpperHalf(half, blocks), dst, row + kLanes / 2, column);
  }
}

// For a source whose columns lie in runs. `rows` is a multiple of the lanes.
template <typename Reader, typename Destination>
void pack_by_columns(Destination dst, const isa::Matrix& src, size_t rows, size_t columns,
                     size_t padded_columns) {
  const isa::Matrix turned = src.transposed();
  for (size_t column = 0; column < padded_columns; column += 4) {
    size_t offsets[4];
    for (size_t i = 0; i < 4; ++i) offsets[i] = isa::offset_along(src.columns, column + i);
    for (size_t row = 0; row < rows; row += kFloatLanes) {
      const Reader reader(turned, row, rows);
      Floats v[4];
      if (reader.is_whole() && column + 4 <= columns) {
        for (size_t i = 0; i < 4; ++i) v[i] = reader.whole(offsets[i]);
      } else {
        for (size_t i = 0; i < 4; ++i)
          v[i] = column + i < columns ? reader.any(offsets[i]) : hn::Zero(FloatTag());
      }
      interleave<uint32_t>(v[0], v[1]);
      interleave<uint32_t>(v[2], v[3]);
      interleave<uint64_t>(v[0], v[2]);
      interleave<uint64_t>(v[1], v[3]);
      store_blocks(v[0], dst, row, column);
      store_blocks(v[2], dst, row + 1, column);
      store_blocks(v[1], dst, row + 2, column);
      store_blocks(v[3], dst, row + 3, column);
    }
  }
}

void transpose_fractal(isa::Byte* dst, const isa::Byte* src) {
  const hn::Full128<uint8_t> tag;
  constexpr size_t kRowBytes = 32;
  for (size_t down = 0; down < 2; ++down) {
    for (size_t across = 0; across < 2; ++across) {
      hn::Vec<hn::Full128<uint8_t>> v[8];
      for (size_t i = 0; i < 8; ++i)
        v[i] = hn::LoadU(tag, src + (8 * down + i) * kRowBytes + 16 * across);
      for (size_t i = 0; i < 8; i += 2) interleave<uint16_t>(v[i], v[i + 1]);
      for (size_t i = 0; i < 4; ++i) interleave<uint32_t>(v[i + (i & 2)], v[i + (i & 2) + 2]);
      for (size_t i = 0; i < 4; ++i) interleave<uint64_t>(v[i], v[i + 4]);
      constexpr size_t kHolders[8] = {0, 4, 2, 6, 1, 5, 3, 7};
      for (size_t i = 0; i < 8; ++i)
        hn::StoreU(v[kHolders[i]], tag, dst + (8 * across + i) * kRowBytes + 16 * down);
    }
  }
}
#endif

template <typename Reader, typename Destination>
void pack(Destination dst, const isa::Matrix& src, size_t rows, size_t columns, size_t unit) {
  const size_t padded_columns = (columns + unit - 1) / unit * unit;
  size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  if (!isa::has_runs(src.columns)) {
    done = rows / kFloatLanes * kFloatLanes;
    pack_by_columns<Reader>(dst, src, done, columns, padded_columns);
  }
#endif
  dst.data = dst.at(done, 0);
  pack_by_rows<Reader>(dst, src.from(done, 0), rows - done, columns, padded_columns);
}

template <typename Reader>
void pack_a(float* packed, const isa::Matrix& a, size_t rows, size_t depth) {
  pack<Reader>(Packed<kGemmRowPitch, kGemmDepth>{packed, 0}, a, rows, depth, kFloatLanes);
}

template <typename Reader>
void pack_b(float* packed, const isa::Matrix& b, size_t depth, size_t columns) {
  const Packed<kTileColumns, kTileColumns> dst = {packed, (depth + 1) * kTileColumns};
  pack<Reader>(dst, b, depth, columns, kTileColumns);
}

constexpr size_t sum_offset(size_t row, size_t vector, size_t row_step, size_t group_step) {
  const size_t column = vector * kFloatLanes;
  return row * row_step + column / kGemmGroup * group_step + column % kGemmGroup;
}

// The loops over rows and vectors must vanish, or the sums would live in memory.
template <typename Sum, size_t kRows>
void multiply(const GemmTile& tile) {
  constexpr bool kIsReal = std::is_same_v<Sum, float>;
  constexpr size_t kCount = kRows * kTileVectors;
  const auto* start = static_cast<const Sum*>(tile.start);
  const size_t start_row_step = tile.start_row_step;
  const size_t start_group_step = tile.start_group_step;
  const auto start_of = [&](size_t i) {
    return start + sum_offset(i / kTileVectors, i % kTileVectors, start_row_step, start_group_step);
  };

  Floats sums[kCount];
#pragma GCC unroll 24
  for (size_t i = 0; i < kCount; ++i) {
    sums[i] = hn::Zero(FloatTag());
    if constexpr (kIsReal) {
      if (start != nullptr) sums[i] = hn::LoadU(FloatTag(), start_of(i));
    }
  }

  const float* b = tile.b;
  const float* const end = tile.a + tile.depth;
#pragma GCC unroll 4
  for (const float* a = tile.a; a != end; ++a, b += kTileColumns) {
    Floats right[kTileVectors];
#pragma GCC unroll 4
    for (size_t v = 0; v < kTileVectors; ++v) right[v] = hn::Load(FloatTag(), b + v * kFloatLanes);
#pragma GCC unroll 6
    for (size_t row = 0; row < kRows; ++row) {
      const Floats left = splat(a[row * kGemmRowPitch]);
#pragma GCC unroll 4
      for (size_t v = 0; v < kTileVectors; ++v) {
        Floats& sum = sums[row * kTileVectors + v];
        sum = hn::MulAdd(left, right[v], sum);
      }
    }
  }

  auto* const out = static_cast<Sum*>(tile.sums);
  const size_t row_step = tile.row_step;
  const size_t group_step = tile.group_step;
#pragma GCC unroll 24
  for (size_t i = 0; i < kCount; ++i) {
    Sum* to = out + sum_offset(i / kTileVectors, i % kTileVectors, row_step, group_step);
    if constexpr (kIsReal) {
      hn::StoreU(sums[i], FloatTag(), to);
    } else {
      Words total = hn::BitCast(WordTag(), hn::ConvertTo(IntTag(), sums[i]));
      if (start != nullptr) total = hn::Add(total, hn::LoadU(WordTag(), start_of(i)));
      hn::StoreU(total, WordTag(), to);
    }
  }
}

template <typename Reader>
void add_type(GemmKernels& kernels, ow_type type) {
  kernels.pack_a[type] = &pack_a<Reader>;
  kernels.pack_b[type] = &pack_b<Reader>;
}

template <size_t... kIndices>
void add_tiles(GemmKernels& kernels, std::index_sequence<kIndices...> /*indices*/) {
  ((kernels.multiply_reals[kIndices] = &multiply<float, kIndices + 1>), ...);
  ((kernels.multiply_integers[kIndices] = &multiply<uint32_t, kIndices + 1>), ...);
}

void fill_table(Routines& table) {
  GemmKernels& kernels = table.gemm;
  kernels.tile_columns = kTileColumns;
  kernels.fuses = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 ||
                  (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON);
  add_type<RowReader<Float>>(kernels, OW_FLOAT32);
  add_type<RowReader<Half>>(kernels, OW_FLOAT16);
  add_type<RowReader<BFloat16>>(kernels, OW_BFLOAT16);
  add_type<RowReader<SmallInteger<int8_t>>>(kernels, OW_INT8);
  add_type<RowReader<SmallInteger<uint8_t>>>(kernels, OW_UINT8);
  add_type<RowReader<SmallInteger<int8_t>, true>>(kernels, OW_INT4);
  add_tiles(kernels, std::make_index_sequence<kGemmTileRows>());
#if HWY_TARGET != HWY_SCALAR
  kernels.transpose_fractal = &transpose_fractal;
#endif
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_gemm(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
