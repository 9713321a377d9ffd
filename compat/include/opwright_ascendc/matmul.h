// The Matmul object, which vector cores call, and MatmulImpl, which runs on the cube core.
#pragma once

#include "opwright_ascendc/matmul_engine.h"
#include "opwright_ascendc/mmad.h"

namespace opwright::ascendc {

template <bool kIsClient, typename A, typename B, typename C, typename Bias, const auto& kConfig,
          typename Copies>
class MatmulObject : public MatmulEngine {
  using Left = typename A::T;
  using Right = typename B::T;
  using Result = typename C::T;
  using GlobalResult = AscendC::GlobalTensor<Result>;
  using LocalResult = AscendC::LocalTensor<Result>;

  static constexpr bool is_plain(CubeFormat format) {
    return format != CubeFormat::ZN && format != CubeFormat::ZZ && format != CubeFormat::NN &&
           format != CubeFormat::SCALAR;
  }
  static_assert(
      kAreFactors<Left, Right>,
      "Matmul: on this chip A and B are both half, bfloat16_t, float, int8_t or int4b_t.");
  static_assert(is_plain(A::format) && is_plain(B::format) && is_plain(C::format),
                "Matmul: it takes the formats ND, ND_ALIGN, NZ and VECTOR only.");

 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;

  MatmulObject()
      : MatmulEngine({MatmulOperand::of<A>(kFractalColumns<Left>),
                      MatmulOperand::of<B>(kFractalColumns<Right>),
                      MatmulOperand::of<C>(kResultColumns<Result>), MatmulOperand::of<Bias>(1),
                      is_scaled(quant_mode<Result, SumOf<Left>>()), kIsClient},
                     {Copies::DataCopyOutPtr, Copies::CopyA1Ptr, Copies::CopyB1Ptr}) {}

  void Init(const TCubeTiling* tiling, AscendC::TPipe* /*pipe*/ = nullptr) {
    constexpr MatmulApiStaticTiling kFixed = static_tiling(kConfig);
    note_cube_work<Left>();
    initialise(tiling, kFixed);
  }

  void SetTensorA(const TensorView<Left>& a, bool is_transposed = false) {
    set_a(a.span(), is_transposed);
  }

  void SetTensorB(const TensorView<Right>& b, bool is_transposed = false) {
    set_b(b.span(), is_transposed);
  }

  void SetBias(const TensorView<typename Bias::T>& bias) { set_bias(bias.span()); }

  template <bool kIsSynchronous = true>
  void GetTensorC(const TensorView<Result>& dst, uint8_t atomic = 0, bool is_sequential = false) {
    deliver("GetTensorC", dst.span(), atomic, is_sequential);
    advance();
  }

  template <bool kIsSynchronous = true>
  void GetTensorC(const GlobalResult& global, const LocalResult& local, uint8_t atomic = 0,
                  bool is_sequential = false) {
    deliver("GetTensorC", global.span(), atomic, is_sequential);
    GetTensorC(local, 0, is_sequential);
  }

  template <bool kIsSynchronous = true>
  GlobalResult GetTensorC(uint8_t atomic = 0, bool is_sequential = false) {
    return tensor_at(deliver_to_workspace(atomic, is_sequential));
  }

  // With `is_empty` a core only keeps step with the other vector core of its block.
  template <bool kIsSynchronous = true>
  void IterateAll(const TensorView<Result>& dst, uint8_t atomic = 0, bool is_sequential = false,
                  bool /*will_wait*/ = false, bool is_empty = false) {
    if constexpr (kIsClient && A::ibShare && B::ibShare) {
      iterate_all_shared(dst.span(), atomic, is_sequential);
    } else if (!is_empty) {
      iterate_all(dst.span(), atomic, is_sequential);
    }
  }

  template <bool kIsSynchronous = true, bool kWillWait = false>
  void IterateBatch(const TensorView<Result>& dst, uint32_t of_a, uint32_t of_b, bool is_sequential,
                    uint32_t stride_a = 0, uint32_t stride_b = 0, uint32_t stride_c = 0,
                    bool adds_to_last = false, uint8_t atomic = 0) {
    static_assert(kIsClient,
                  "IterateBatch: opwright supports it on the vector cores' Matmul only.");
    if (adds_to_last) refuse("IterateBatch: opwright does not support partial sums of batches yet");
    iterate_batch(dst.span(), {of_a, of_b, is_sequential, stride_a, stride_b, stride_c}, atomic);
  }

  template <bool kIsSynchronous = true, bool kWillWait = false>
  void IterateNBatch(uint32_t rounds, uint32_t of_a, uint32_t of_b, bool is_sequential,
                     uint32_t stride_a = 0, uint32_t stride_b = 0, uint32_t stride_c = 0) {
    iterate_batches(rounds, {of_a, of_b, is_sequential, stride_a, stride_b, stride_c}, 0);
  }

  template <bool kIsSynchronous = true>
  GlobalResult GetBatchTensorC(uint32_t of_a, uint32_t of_b, bool /*is_sequential*/ = false) {
    return tensor_at(next_batch(of_a > of_b ? of_a : of_b));
  }

  template <bool kIsSynchronous = true>
  void GetBatchTensorC(const LocalResult& dst, uint32_t of_a, uint32_t of_b,
                       bool /*is_sequential*/ = false) {
    const uint32_t count = of_a > of_b ? of_a : of_b;
    const ow_span src = next_batch(count);
    const ow_matrix row = nd_matrix(src, kTypeOf<Result>, 0);
    const ow_output output = {
        "GetBatchTensorC", nd_matrix(dst.span(), kTypeOf<Result>, 0), nullptr, 0, 0, 0, 0, 0};
    ow_move_matrix(&output, &row, 1, static_cast<uint32_t>(result_elements(count)));
  }

  template <bool kIsSynchronous = true, typename... Arguments>
  auto GetBatchC(const Arguments&... arguments) {
    return GetBatchTensorC(arguments...);
  }

 private:
  static GlobalResult tensor_at(const ow_span& span) {
    GlobalResult tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<Result*>(span.data));
    return tensor;
  }
};

inline void register_matmuls(AscendC::TPipe* /*pipe*/) {}

// Each object may be followed by its tiling.
template <typename Object>
void register_matmuls(AscendC::TPipe* pipe, Object& object) {
  object.Init(nullptr, pipe);
}

template <typename Object, typename Next, typename... Rest>
void register_matmuls(AscendC::TPipe* pipe, Object& object, Next&& next, Rest&&... rest) {
  if constexpr (std::is_base_of_v<MatmulEngine, std::decay_t<Next>>) {
    object.Init(nullptr, pipe);
    register_matmuls(pipe, next, rest...);
  } else {
    object.Init(next, pipe);
    register_matmuls(pipe, rest...);
  }
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_MATMUL_PARAMETERS                                                             \
  typename A, typename B, typename C, typename Bias = C, const auto& kConfig = CFG_NORM, \
                                               typename Copies = MatmulCallBackFunc<>

template <OW_MATMUL_PARAMETERS>
class MatmulImpl : public lowering::MatmulObject<false, A, B, C, Bias, kConfig, Copies> {};

template <OW_MATMUL_PARAMETERS>
class MatmulClient : public lowering::MatmulObject<true, A, B, C, Bias, kConfig, Copies> {};

template <OW_MATMUL_PARAMETERS>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A, B, C, Bias, kConfig, Copies>;
#else
using Matmul = MatmulClient<A, B, C, Bias, kConfig, Copies>;
#endif

#undef OW_MATMUL_PARAMETERS

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}

// The rewriter knows the two names that these declare. On the chip the cube core serves its block's
// clients from here on, and leaves the kernel when they have.
#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                  \
  {                                                                              \
    ::AscendC::TPipe* const opwright_matmul_on_cube = (pipe);                    \
    static_cast<void>(workspace);                                                \
    ::opwright::ascendc::register_matmuls(opwright_matmul_on_cube, __VA_ARGS__); \
  }
#else
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                 \
  {                                                                             \
    ::AscendC::TPipe* const opwright_matmul_client = (pipe);                    \
    static_cast<void>(workspace);                                               \
    if (ow_has_vector_unit() == 0) return;                                      \
    ::opwright::ascendc::register_matmuls(opwright_matmul_client, __VA_ARGS__); \
  }
#endif
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
