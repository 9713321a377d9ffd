// It knows the lengths only from its tiling, and never reads that input.
#include "decode_attention_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

namespace {

template <bool kHasSeveralTiles>
class Decoder {
 public:
  __aicore__ inline Decoder(const DecodeAttentionTiling& plan, GM_ADDR q, GM_ADDR k, GM_ADDR v,
                            GM_ADDR y)
      : plan_(plan) {
    q_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(q));
    k_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(k));
    v_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(v));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
    pipe_.InitBuffer(queries_, 1, sizeof(float) * kMaxHeadDepth);
    pipe_.InitBuffer(tiles_, 2, sizeof(float) * kTileKeys * kMaxHeadDepth);
    pipe_.InitBuffer(results_, 1, sizeof(float) * kMaxHeadDepth);
    pipe_.InitBuffer(scratch_, sizeof(float) * 2 * kTileKeys);
  }

  __aicore__ inline void run() {
    const int64_t block = GetBlockIdx();
    for (int64_t task = plan_.first_tasks[block]; task < plan_.first_tasks[block + 1]; ++task)
      attend(task);
  }

 private:
  using InQueue = TQue<TPosition::VECIN, 1>;

  __aicore__ inline void attend(int64_t task) {
    const int32_t depth = plan_.depth;
    const int32_t length = plan_.lengths[task / plan_.heads];
    const LocalTensor<float> query = load(queries_, q_[task * depth], depth);
    LocalTensor<float> result = results_.AllocTensor<float>();
    Duplicate(result, 0.0F, depth);
    largest_ = -3e38F;
    total_ = 0;
    for (int32_t first = 0; first < (kHasSeveralTiles ? length : 1); first += kTileKeys)
      add_tile(result, query, (task * plan_.capacity + first) * depth,
               length - first < kTileKeys ? length - first : kTileKeys);
    Muls(result, result, 1 / total_, depth);
    queries_.FreeTensor(query);
    results_.EnQue(result);
    result = results_.DeQue<float>();
    DataCopy(y_[task * depth], result, depth);
    results_.FreeTensor(result);
  }

  __aicore__ inline void add_tile(const LocalTensor<float>& result, const LocalTensor<float>& query,
                                  int64_t offset, int32_t keys) {
    const int32_t depth = plan_.depth;
    const auto row_blocks = static_cast<uint8_t>(depth / 8);
    const LocalTensor<float> weights = scratch_.Get<float>();
    const LocalTensor<float> single = weights[kTileKeys];
    const LocalTensor<float> products = load(tiles_, k_[offset], keys * depth);
    Mul(products, products, query, depth, keys,
        BinaryRepeatParams(1, 1, 1, row_blocks, row_blocks, 0));
    WholeReduceSum(weights, products, depth, keys, 1, 1, row_blocks);
    tiles_.FreeTensor(products);
    Muls(weights, weights, plan_.scale, keys);

    ReduceMax(single, weights, single, keys);
    const float before = largest_;
    largest_ = single.GetValue(0) > before ? single.GetValue(0) : before;
    if (kHasSeveralTiles) {
      // What was summed under the old maximum shrinks to match the new one.
      Duplicate(single, before - largest_, 1);
      Exp(single, single, 1);
      total_ *= single.GetValue(0);
      Muls(result, result, single.GetValue(0), depth);
    }
    Adds(weights, weights, -largest_, keys);
    Exp(weights, weights, keys);

    const LocalTensor<float> values = load(tiles_, v_[offset], keys * depth);
    for (int32_t key = 0; key < keys; ++key) {
      const float weight = weights.GetValue(key);
      total_ += weight;
      Axpy(result, values[key * depth], weight, depth);
    }
    tiles_.FreeTensor(values);
  }

  __aicore__ inline static LocalTensor<float> load(InQueue& queue, const GlobalTensor<float>& from,
                                                   int32_t count) {
    const LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, from, count);
    queue.EnQue(tile);
    return queue.DeQue<float>();
  }

  const DecodeAttentionTiling& plan_;
  GlobalTensor<float> q_, k_, v_, y_;
  TPipe pipe_;
  InQueue queries_, tiles_;
  TQue<TPosition::VECOUT, 1> results_;
  TBuf<TPosition::VECCALC> scratch_;
  float largest_ = 0;
  float total_ = 0;
};

}  // namespace

extern "C" __global__ __aicore__ void decode_attention(GM_ADDR q, GM_ADDR k, GM_ADDR v,
                                                       GM_ADDR /*lengths*/, GM_ADDR y,
                                                       GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(DecodeAttentionTiling);
  GET_TILING_DATA_WITH_STRUCT(DecodeAttentionTiling, plan, tiling);
  if (TILING_KEY_IS(KEY_ONE_TILE)) {
    Decoder<false>(plan, q, k, v, y).run();
  } else if (TILING_KEY_IS(KEY_SEVERAL_TILES)) {
    Decoder<true>(plan, q, k, v, y).run();
  }
}
