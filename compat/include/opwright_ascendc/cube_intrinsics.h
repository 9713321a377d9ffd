// The compiler's intrinsics for the cube unit, in their forms with one argument for each field.
#pragma once

#include "opwright_ascendc/fixpipe.h"
#include "opwright_ascendc/fractal_copy.h"
#include "opwright_ascendc/mmad.h"
#include "opwright_ascendc/patches.h"

// The chip's `dec` is missing, since it would clash with std::dec in host code.
enum addr_cal_mode_t : uint8_t { inc };
enum pad_t { PAD_NONE };

namespace opwright::ascendc {

// Kernels make a pointer into any on-chip memory from a number, by a cast or by get_imm, which
// points into UB. Only the instruction says which memory is meant.
inline ow_span operand_in(ow_memory memory, const void* pointer) {
  ow_span span;
  ow_chip_locate(&span, pointer);
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (memory == OW_GLOBAL) return span;
  if (span.memory == OW_UB) address -= reinterpret_cast<uintptr_t>(span.begin);
  if (address > AscendC::TOTAL_L1_SIZE) return span;
  ow_chip_span(&span, memory, address, 0);
  ow_chip_locate(&span, span.data);
  return span;
}

}  // namespace opwright::ascendc

#define OW_OPERANDS(to, from) \
  opwright::ascendc::operand_in(to, dst), opwright::ascendc::operand_in(from, src)

#define OW_ND_TO_NZ(name)                                                                     \
  template <typename T>                                                                       \
  void name(T* dst, const T* src, uint8_t /*stream_id*/, uint16_t matrices, uint16_t rows,    \
            uint16_t columns, uint16_t src_matrix_stride, uint16_t src_row_stride,            \
            uint16_t dst_strip_stride, uint16_t dst_row_stride, uint16_t dst_matrix_stride) { \
    opwright::ascendc::copy_to_fractals<T>(                                                   \
        #name, OW_OPERANDS(OW_L1, OW_GLOBAL),                                                 \
        {matrices, rows, columns, src_matrix_stride, src_row_stride, dst_strip_stride,        \
         dst_row_stride, dst_matrix_stride});                                                 \
  }
OW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8)
OW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16)
OW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s)
#undef OW_ND_TO_NZ

#define OW_BLOCK_COPY(name, to, from)                                                       \
  inline void name(void* dst, const void* src, uint8_t /*stream_id*/, uint16_t bursts,      \
                   uint16_t blocks, uint16_t src_gap, uint16_t dst_gap, pad_t = PAD_NONE) { \
    opwright::ascendc::copy_blocks(#name, OW_OPERANDS(to, from),                            \
                                   {bursts, blocks, src_gap, dst_gap});                     \
  }
OW_BLOCK_COPY(copy_gm_to_cbuf, OW_L1, OW_GLOBAL)
OW_BLOCK_COPY(copy_cbuf_to_gm, OW_GLOBAL, OW_L1)
#undef OW_BLOCK_COPY

#define OW_LOADS(buffer, memory)                                                                 \
  template <typename T>                                                                          \
  void load_cbuf_to_##buffer(T* dst, const T* src, uint16_t first, uint8_t repeats,              \
                             uint16_t src_stride, uint16_t dst_gap, uint8_t stream_id,           \
                             bool transposes, addr_cal_mode_t direction) {                       \
    opwright::ascendc::load_fractals<T>(                                                         \
        "load_cbuf_to_" #buffer, OW_OPERANDS(memory, OW_L1),                                     \
        {first, repeats, src_stride, stream_id, dst_gap, transposes, direction != inc});         \
  }                                                                                              \
  template <typename T>                                                                          \
  void load_cbuf_to_##buffer(T* dst, const T* src, uint16_t first, uint8_t repeats,              \
                             uint16_t src_stride, uint8_t stream_id, bool transposes) {          \
    load_cbuf_to_##buffer(dst, src, first, repeats, src_stride, 0, stream_id, transposes, inc);  \
  }                                                                                              \
  template <typename T>                                                                          \
  void load_cbuf_to_##buffer##_transpose(T* dst, const T* src, uint16_t first, uint8_t repeats,  \
                                         uint16_t src_stride, uint16_t dst_gap, bool goes_back,  \
                                         uint16_t gap_in_square) {                               \
    opwright::ascendc::load_squares<T>(                                                          \
        "load_cbuf_to_" #buffer "_transpose", OW_OPERANDS(memory, OW_L1),                        \
        {first, repeats, src_stride, dst_gap, gap_in_square, goes_back});                        \
  }                                                                                              \
  template <typename T>                                                                          \
  void img2colv2_cbuf_to_##buffer(                                                               \
      T* dst, const T* src, uint16_t columns, uint16_t rows, uint16_t first_column,              \
      uint16_t first_row, uint8_t stride_across, uint8_t stride_down, uint8_t filter_width,      \
      uint8_t filter_height, uint8_t dilation_across, uint8_t dilation_down, bool is_wide,       \
      bool is_tall, bool transposes, bool uses_right_map, uint16_t channels) {                   \
    const uint8_t unused[4] = {};                                                                \
    opwright::ascendc::load_patches<T>("img2colv2_cbuf_to_" #buffer, OW_OPERANDS(memory, OW_L1), \
                                       opwright::ascendc::packed<T>({unused,                     \
                                                                     0,                          \
                                                                     0,                          \
                                                                     channels,                   \
                                                                     columns,                    \
                                                                     rows,                       \
                                                                     first_column,               \
                                                                     first_row,                  \
                                                                     stride_across,              \
                                                                     stride_down,                \
                                                                     filter_width,               \
                                                                     filter_height,              \
                                                                     dilation_across,            \
                                                                     dilation_down,              \
                                                                     transposes,                 \
                                                                     false,                      \
                                                                     0,                          \
                                                                     is_wide,                    \
                                                                     is_tall,                    \
                                                                     uses_right_map}));          \
  }
OW_LOADS(ca, OW_L0A)
OW_LOADS(cb, OW_L0B)
#undef OW_LOADS

template <typename T>
void copy_cbuf_to_bt(uint64_t address, const T* src, uint16_t widens_half, uint16_t bursts,
                     uint16_t length, uint16_t src_gap, uint16_t dst_gap) {
  namespace lowering = opwright::ascendc;
  ow_span table;
  ow_chip_span(&table, OW_BIAS_TABLE, address, 0);
  ow_chip_locate(&table, table.data);
  const ow_span from = lowering::operand_in(OW_L1, src);
  const AscendC::DataCopyParams params(bursts, length, src_gap, dst_gap);
  if (widens_half != 0) return lowering::copy_on_chip<float, half>(table, from, params, {});
  lowering::copy_on_chip<float, float>(table, from, params, {});
}

template <typename Sum, typename Left, typename Right>
void mad(Sum* c, const Left* a, const Right* b, uint16_t m, uint16_t k, uint16_t n,
         uint8_t unit_flag, bool aligns_k, bool starts_from_bias, bool starts_from_zero) {
  namespace lowering = opwright::ascendc;
  AscendC::MmadParams params(m, n, k, unit_flag, starts_from_bias, starts_from_zero);
  params.kDirectionAlign = aligns_k;
  lowering::mmad<Sum, Left, Right>("mad", lowering::operand_in(OW_L0C, c),
                                   lowering::operand_in(OW_L0A, a), lowering::operand_in(OW_L0B, b),
                                   nullptr, params);
}

template <typename Sum, typename Left, typename Right>
void mad(Sum* c, const Left* a, const Right* b, uint16_t m, uint16_t k, uint16_t n,
         bool starts_from_zero) {
  ::mad(c, a, b, m, k, n, 0, false, false, starts_from_zero);
}

#define OW_DRAIN(name, to)                                                                       \
  template <typename Result, typename Sum>                                                       \
  void name(Result* dst, const Sum* src, uint8_t /*stream_id*/, uint16_t columns, uint16_t rows, \
            uint32_t dst_stride, uint16_t src_stride, uint8_t unit_flag, uint64_t mode,          \
            uint8_t activation, bool splits, bool is_row_major) {                                \
    AscendC::DataCopyCO12DstParams params(columns, rows, dst_stride, src_stride,                 \
                                          static_cast<QuantMode_t>(mode), activation, splits,    \
                                          is_row_major);                                         \
    params.unitFlag = unit_flag;                                                                 \
    opwright::ascendc::drain<Result, Sum>(#name, OW_OPERANDS(to, OW_L0C), params);               \
  }
OW_DRAIN(copy_matrix_cc_to_gm, OW_GLOBAL)
OW_DRAIN(copy_matrix_cc_to_cbuf, OW_L1)
#undef OW_DRAIN
#undef OW_OPERANDS

inline void set_nd_para(uint64_t packed) { ow_cube()->matrices = packed; }
inline void set_quant_pre(uint64_t scale) { ow_cube()->scale = scale; }
inline void set_fmatrix(uint64_t packed) { ow_cube()->feature_maps[0] = packed; }
inline void set_fmatrix_b(uint64_t packed) { ow_cube()->feature_maps[1] = packed; }
// Its low 32 bits fill the padding of feature maps.
inline void set_padding(uint64_t bits) {
  ow_cube()->filler = opwright::ascendc::filler_of<uint32_t>(bits);
}

// The mode is in bits 4 and 5, and the flag's id in bits 8 to 11.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t packed) {
  ow_cross_core_set(packed >> 4 & 3, static_cast<ow_pipe>(pipe), packed >> 8 & 15);
}
inline void wait_flag_dev(int64_t id) { ow_cross_core_wait(static_cast<uint32_t>(id)); }
// Where the chip keeps those flags. Here the launch has them.
inline void set_ffts_base_addr(uint64_t /*address*/) {}
