// y = softmax(scale * q * k') * v, a tile of keys at a time, so that no whole row of scores is ever
// stored. Each tile raises the rows' running maximum, and what was summed before shrinks to match.
#include "flash_attention_tiling.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

namespace {

template <typename T>
__aicore__ inline GlobalTensor<T> global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

__aicore__ inline int32_t smaller(int32_t a, int32_t b) { return a < b ? a : b; }

template <typename T>
class Attention {
 public:
  using Factor = MatmulType<TPosition::GM, CubeFormat::ND, T>;
  using Transposed = MatmulType<TPosition::GM, CubeFormat::ND, T, true>;
  using Result = MatmulType<TPosition::GM, CubeFormat::ND, float>;
  Matmul<Factor, Transposed, Result> scores;
  Matmul<Factor, Factor, Result> values;

  __aicore__ inline explicit Attention(const FlashAttentionTiling& plan) : plan_(plan) {}

  __aicore__ inline void prepare(TPipe& pipe, GM_ADDR workspace) {
    pipe_ = &pipe;
    GM_ADDR own = workspace + GetBlockIdx() * kCoreWorkspaceBytes;
    product_ = global<float>(own);
    weights_ = global<T>(own + kProductBytes);
    pipe.InitBuffer(incoming_, 1, kProductBytes);
    pipe.InitBuffer(outgoing_, 1, sizeof(T) * kTile * kMaxDepth);
    pipe.InitBuffer(state_, kProductBytes + sizeof(float) * 3 * kStatistic);
    max_ = state_.Get<float>();
    sum_ = max_[kStatistic];
    shrink_ = sum_[kStatistic];
    total_ = shrink_[kStatistic];
  }

  // For the queries of one head from `first` on. The tensors start at that head.
  __aicore__ inline void attend(const GlobalTensor<T>& q, const GlobalTensor<T>& k,
                                const GlobalTensor<T>& v, const GlobalTensor<T>& y, int32_t first) {
    const uint64_t depth = plan_.depth;
    rows_ = smaller(kTile, plan_.queries - first);
    const int32_t end = plan_.is_causal != 0 ? smaller(plan_.keys, first + rows_) : plan_.keys;
    for (int32_t key = 0; key < end; key += kTile) {
      const int32_t columns = smaller(kTile, end - key);
      scores.SetTensorA(q[first * depth]);
      scores.SetTensorB(k[key * depth], true);
      scores.SetTail(rows_, columns, plan_.depth);
      scores.IterateAll(product_);
      scores.End();
      weigh(columns, plan_.is_causal != 0 ? first - key + 1 : columns, key == 0);

      values.SetTensorA(weights_);
      values.SetTensorB(v[key * depth]);
      values.SetTail(rows_, plan_.depth, columns);
      values.IterateAll(product_);
      values.End();
      accumulate(key == 0);
    }
    for_each_strip([&](int32_t start, uint64_t lanes, const BinaryRepeatParams& strides) {
      Div(total_[start], total_[start], sum_, lanes, rows_, strides);
    });
    store(y[first * depth], total_, rows_ * plan_.depth);
  }

 private:
  static constexpr int32_t kFloatsPerBlock = 8;
  static constexpr int32_t kStatistic = kTile * kFloatsPerBlock;  // a block for each row
  static constexpr float kHidden = -3e38F;

  // Row r sees `diagonal` + r keys, and `columns` at most.
  __aicore__ inline void weigh(int32_t columns, int32_t diagonal, bool is_first) {
    const LocalTensor<float> tile = load_product(rows_ * kTile);
    Muls(tile, tile, plan_.scale, rows_ * kTile);
    PipeBarrier<PIPE_V>();
    for (int32_t row = 0; row < rows_; ++row) {
      const int32_t seen = smaller(columns, diagonal + row);
      if (seen == kTile) break;
      uint64_t unseen[] = {~uint64_t{0} << seen, 0};
      Duplicate(tile[row * kTile], kHidden, unseen, 1, 1, kFloatsPerBlock);
    }
    PipeBarrier<PIPE_V>();
    const auto rows = static_cast<uint32_t>(rows_);
    const SoftMaxShapeInfo shape = {rows, kTile, rows, kTile};
    if (is_first) {
      SoftmaxFlashV2<float, false>(tile, sum_, max_, tile, shrink_, sum_, max_, plan_.softmax,
                                   shape);
    } else {
      SoftmaxFlashV2<float, true>(tile, sum_, max_, tile, shrink_, sum_, max_, plan_.softmax,
                                  shape);
    }
    PipeBarrier<PIPE_V>();
    store(weights_, tile, rows_ * kTile);
    incoming_.FreeTensor(tile);
    // The cube unit may read the weights only when they have arrived.
    const TEventID event = pipe_->FetchEventID(HardEvent::MTE3_S);
    SetFlag<HardEvent::MTE3_S>(event);
    WaitFlag<HardEvent::MTE3_S>(event);
  }

  __aicore__ inline void accumulate(bool is_first) {
    const int32_t count = rows_ * plan_.depth;
    const LocalTensor<float> tile = load_product(count);
    if (is_first) {
      Adds(total_, tile, 0.0F, count);
    } else {
      for_each_strip([&](int32_t start, uint64_t lanes, const BinaryRepeatParams& strides) {
        Mul(total_[start], total_[start], shrink_, lanes, rows_, strides);
      });
      Add(total_, total_, tile, count);
    }
    PipeBarrier<PIPE_V>();
    incoming_.FreeTensor(tile);
    // Nor may it write the next product before this one was read.
    const TEventID event = pipe_->FetchEventID(HardEvent::MTE2_S);
    SetFlag<HardEvent::MTE2_S>(event);
    WaitFlag<HardEvent::MTE2_S>(event);
  }

  // Pairs each row of the total with the row's statistic. A repeat covers up to 64 of its columns.
  template <typename Instruction>
  __aicore__ inline void for_each_strip(Instruction instruction) {
    const auto row_blocks = static_cast<uint8_t>(plan_.depth / kFloatsPerBlock);
    for (int32_t start = 0; start < plan_.depth; start += kTile) {
      instruction(start, smaller(kTile, plan_.depth - start),
                  BinaryRepeatParams(1, 1, 0, row_blocks, row_blocks, 1));
    }
    PipeBarrier<PIPE_V>();
  }

  __aicore__ inline LocalTensor<float> load_product(int32_t count) {
    const LocalTensor<float> tile = incoming_.AllocTensor<float>();
    DataCopy(tile, product_, count);
    incoming_.EnQue(tile);
    return incoming_.DeQue<float>();
  }

  __aicore__ inline void store(const GlobalTensor<T>& to, const LocalTensor<float>& from,
                               int32_t count) {
    LocalTensor<T> narrow = outgoing_.AllocTensor<T>();
    Cast(narrow, from, RoundMode::CAST_RINT, count);
    outgoing_.EnQue(narrow);
    narrow = outgoing_.DeQue<T>();
    DataCopy(to, narrow, count);
    outgoing_.FreeTensor(narrow);
  }

  const FlashAttentionTiling& plan_;
  TPipe* pipe_ = nullptr;
  int32_t rows_ = 0;
  GlobalTensor<float> product_;
  GlobalTensor<T> weights_;
  TQue<TPosition::VECIN, 1> incoming_;
  TQue<TPosition::VECOUT, 1> outgoing_;
  TBuf<TPosition::VECCALC> state_;
  LocalTensor<float> max_;
  LocalTensor<float> sum_;
  LocalTensor<float> shrink_;
  LocalTensor<float> total_;
};

}  // namespace

extern "C" __global__ __aicore__ void flash_attention(GM_ADDR q, GM_ADDR k, GM_ADDR v, GM_ADDR y,
                                                      GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(FlashAttentionTiling);
  GET_TILING_DATA_WITH_STRUCT(FlashAttentionTiling, plan, tiling);
  using T = DTYPE_Q;
  TPipe pipe;
  Attention<T> attention(plan);
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), attention.scores, &plan.scores, attention.values,
                    &plan.values);
  attention.prepare(pipe, GetUserWorkspace(workspace));

  const int64_t tiles = (plan.queries + kTile - 1) / kTile;
  for (int64_t task = GetBlockIdx(); task < plan.heads * tiles; task += 2 * GetBlockNum()) {
    const int64_t queries_before = task / tiles * plan.queries * plan.depth;
    const int64_t keys_before = task / tiles * plan.keys * plan.depth;
    attention.attend(global<T>(q)[queries_before], global<T>(k)[keys_before],
                     global<T>(v)[keys_before], global<T>(y)[queries_before],
                     static_cast<int32_t>(task % tiles * kTile));
  }
}
