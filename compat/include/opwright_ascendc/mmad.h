// The cube unit's product, of a ZZ matrix in L0A and a ZN matrix in L0B into an NZ matrix in L0C.
#pragma once

#include "opwright_ascendc/layouts.h"

namespace AscendC {

struct MmadParams {
  MmadParams() = default;
  MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag,
             bool starts_from_bias, bool starts_from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(starts_from_bias),
        cmatrixInitVal(starts_from_zero) {}
  MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulates, int32_t offset,
             bool is_sparse, bool is_winograd_a, bool is_winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(is_sparse),
        enWinogradA(is_winograd_a),
        enWinogradB(is_winograd_b) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;  // the old way to ask for accumulation
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;  // orders Mmad and Fixpipe
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_ZERO, NEAREST_EVEN };

// These let the chip trade the last bits of float inputs for speed. Here they keep all of them.
inline void SetHF32Mode(bool /*is_on*/) {}
inline void SetHF32Mode(HF32Mode /*mode*/) {}
inline void SetHF32TransMode(bool /*mode*/) {}
inline void SetHF32TransMode(HF32TransMode /*mode*/) {}

// The order in which the chip computes fractals, which changes no value.
inline void SetMMLayoutTransform(bool /*is_by_rows*/) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

}  // namespace AscendC

namespace opwright::ascendc {

template <typename Left, typename Right>
constexpr bool kAreFactors = is_in<Left>(kAllReals | kInt8 | kInt4) &&
                             (kTypeOf<Left> == kTypeOf<Right>);

template <typename Factor>
using SumOf = std::conditional_t<is_in<Factor>(kAllReals), float, int32_t>;

// A null `bias` with cmatrixSource is the start of the bias table.
template <typename Sum, typename Left, typename Right>
void mmad(const char* name, const ow_span& dst, const ow_span& a, const ow_span& b,
          const ow_span* bias, const AscendC::MmadParams& params) {
  static_assert(kAreFactors<Left, Right> && std::is_same_v<Sum, SumOf<Left>>,
                "Mmad: on this chip it multiplies half, bfloat16_t or float into float, and int8_t "
                "or int4b_t into int32_t.");
  note_cube_work<Sum>();
  if (params.enSsparse || params.enWinogradA || params.enWinogradB || params.fmOffset != 0)
    fail("%s: this chip has no enSsparse, enWinogradA, enWinogradB or fmOffset", name);
  ow_span table;
  if (bias == nullptr && params.cmatrixSource && !params.cmatrixInitVal) {
    ow_chip_span(&table, OW_BIAS_TABLE, 0, params.n * sizeof(Sum));
    bias = &table;
  }
  constexpr uint32_t kWidth = kFractalColumns<Left>;
  const uint64_t unit = params.kDirectionAlign && kWidth < kFractalRows ? kFractalRows : kWidth;
  const uint64_t depth = (params.k + unit - 1) / unit * unit;
  const ow_matrix left = {&a, in_groups(kFractalRows, kWidth, depth * kFractalRows),
                          in_groups(kWidth, 1, kFractalRows * kWidth), kTypeOf<Left>};
  const ow_product product = {
      name,
      // A single row is a plain vector.
      params.m == 1 ? nd_matrix(a, kTypeOf<Left>, 0) : left,
      transposed(nz_matrix(b, kTypeOf<Right>, kWidth, whole_fractal_rows(params.n) * kWidth)),
      {bias, every(0), every(1), kTypeOf<Sum>},
      params.m,
      params.n,
      params.k};
  const ow_matrix sums = nz_matrix(dst, kTypeOf<Sum>, 16, whole_fractal_rows(params.m) * 16);
  if (params.unitFlag != 0 && ow_observed != 0) ow_announce_order(OW_PIPE_FIX, OW_PIPE_M);
  ow_mmad(&product, &sums, bias == nullptr && (params.isBias || !params.cmatrixInitVal));
}

}  // namespace opwright::ascendc

namespace AscendC {

template <typename Sum, typename Left, typename Right>
void Mmad(const LocalTensor<Sum>& dst, const LocalTensor<Left>& a, const LocalTensor<Right>& b,
          const MmadParams& params) {
  lowering::mmad<Sum, Left, Right>("Mmad", dst.span(), a.span(), b.span(), nullptr, params);
}

// A bias in L0C must be the destination, and asks for accumulation.
template <typename Sum, typename Left, typename Right, typename Bias>
void Mmad(const LocalTensor<Sum>& dst, const LocalTensor<Left>& a, const LocalTensor<Right>& b,
          const LocalTensor<Bias>& bias, const MmadParams& params) {
  const bool is_dst = bias.span().data == dst.span().data;
  MmadParams own = params;
  own.cmatrixSource = !is_dst;
  const bool reads_bias = !is_dst && !params.cmatrixInitVal;
  lowering::mmad<Sum, Left, Right>("Mmad", dst.span(), a.span(), b.span(),
                                   reads_bias ? &bias.span() : nullptr, own);
}

}  // namespace AscendC
