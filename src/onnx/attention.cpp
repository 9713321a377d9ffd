#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

// [batch, tokens, heads * width] becomes [batch, tokens, heads, width], and back.
Value split_heads(const Value& x, int64_t heads) {
  if (x.rank() != 3 || heads < 1)
    refuse("{} does not split into {} heads", describe(x.type()), heads);
  return reshape(x, joined(sizes_of(x, 0, 2), {heads, size_of(x, 2) / x.list({heads})}));
}

Value join_heads(const Value& x) {
  return reshape(x, joined(sizes_of(x, 0, 2), {count_of(x, 2, 4)}));
}

Value with_heads(const Value& x, int64_t axis, int64_t heads) {
  const int64_t own = x.fixed_size(axis);
  if (own < 1 || heads % own != 0) refuse("{} heads cannot share {}", heads, own);
  return repeat(x, axis, heads / own);
}

// What is added to the scores, or nothing.
Value bias_of(const Call& call, const Value& q, const Value& k) {
  const auto barring = [&](const Value& is_seen) { return where(is_seen, q.like(0), -INFINITY); };
  Value bias;
  const auto add = [&](const Value& more) { bias = bias ? bias + more : more; };
  if (call.has(3)) {
    const Value mask =
        call[3].dtype() == OW_DTYPE_BOOL ? barring(call[3]) : cast(call[3], q.dtype());
    const bool is_whole =
        mask.rank() == 0 || (mask.size(-1) == k.size(2) && k.size(2) != ir::kUnknown);
    add(is_whole ? mask : pad(mask, -1, 0, size_of(k, 2) - size_of(mask, -1), -INFINITY));
  }
  const Value keys = indices_to(size_of(k, 2));
  Value queries = unsqueeze(indices_to(size_of(q, 2)), {1});
  if (call.has(4)) {
    queries = queries + size_of(call[4], 2);
  } else if (call.has(6)) {
    queries = queries + along(call[6] - size_of(q, 2), 0, 4);
  }
  if (call.has(6)) add(barring(keys < along(call[6], 0, 4)));
  const int64_t left = call.whole("left_window_size", -1);
  const int64_t right = call.flag("is_causal") ? 0 : call.whole("right_window_size", -1);
  if (left >= 0) add(barring(queries - keys <= q.list({left})));
  if (right >= 0) add(barring(keys - queries <= q.list({right})));
  return bias;
}

Outputs attention(const Call& call) {
  const bool is_flat = call[0].rank() == 3;
  const auto by_head = [&](size_t input, const char* heads) {
    return is_flat ? move_axis(split_heads(call[input], call.whole(heads)), 2, 1) : call[input];
  };
  const Value q = by_head(0, "q_num_heads");
  const Value k =
      call.has(4) ? concat({call[4], by_head(1, "kv_num_heads")}, 2) : by_head(1, "kv_num_heads");
  const Value v =
      call.has(5) ? concat({call[5], by_head(2, "kv_num_heads")}, 2) : by_head(2, "kv_num_heads");
  const int64_t heads = q.fixed_size(1);
  const double scale =
      call.sets("scale") ? call.real("scale") : 1 / std::sqrt(static_cast<double>(q.fixed_size(3)));
  Values stages = {matmul(widened(q), move_axis(widened(with_heads(k, 1, heads)), 3, 2)) * scale};
  const double cap = call.real("softcap", 0);
  stages.push_back(cap > 0 ? op("Tanh", {stages.back() / cap}) * cap : stages.back());
  const Value bias = bias_of(call, widened(q), k);
  stages.push_back(bias ? stages.back() + bias : stages.back());
  const Value weights = op("Softmax", {stages.back()});
  stages.push_back(bias ? where(op("NotEqual", {weights, weights}), 0, weights) : weights);
  const Value y = matmul(stages.back(), cast(with_heads(v, 1, heads), weights.dtype()));
  const auto shown = static_cast<size_t>(call.whole("qk_matmul_output_mode", 0));
  if (shown >= stages.size()) refuse("qk_matmul_output_mode is out of range");
  return {cast(is_flat ? join_heads(move_axis(y, 1, 2)) : y, q.dtype()), k, v,
          cast(stages[shown], q.dtype())};
}

Outputs rotate(const Call& call) {
  const bool is_flat = call[0].rank() == 3;
  const Value x = is_flat ? split_heads(call[0], call.whole("num_heads")) : call[0];
  const int64_t given = call.whole("rotary_embedding_dim", 0);
  const int64_t width = given > 0 ? given : x.fixed_size(3);
  const auto angles = [&](size_t input) {
    return unsqueeze(
        slice(call.has(3) ? gather(call[input], call[3], 0) : call[input], -1, 0, width / 2),
        {is_flat ? 2 : 1});
  };
  const bool is_interleaved = call.flag("interleaved");
  const Value real = is_interleaved ? slice(x, 3, 0, width, 2) : slice(x, 3, 0, width / 2);
  const Value imaginary = is_interleaved ? slice(x, 3, 1, width, 2) : slice(x, 3, width / 2, width);
  Values turned = {angles(1) * real - angles(2) * imaginary,
                   angles(2) * real + angles(1) * imaginary};
  if (is_interleaved)
    turned = {reshape(concat({unsqueeze(turned[0], {4}), unsqueeze(turned[1], {4})}, 4),
                      joined(sizes_of(x, 0, 3), {width}))};
  if (width != x.size(3)) turned.push_back(slice(x, 3, width));
  return is_flat ? join_heads(concat(turned, 3)) : concat(turned, 3);
}

Outputs linear_attention(const Call& call) {
  const int64_t key_heads = call.whole("kv_num_heads");
  const int64_t heads = call.whole("v_num_heads", 0) > 0 ? call.whole("v_num_heads") : key_heads;
  const auto by_head = [&](size_t input, int64_t count) {
    return split_heads(cast(call[input], OW_DTYPE_FLOAT32), count);
  };
  const int64_t result_heads = std::max(heads, call.whole("q_num_heads"));
  const Value q = with_heads(by_head(0, call.whole("q_num_heads")), 2, result_heads);
  const Value k = with_heads(by_head(1, key_heads), 2, heads);
  const Value v = by_head(2, heads);
  const size_t rule = call.choice("update_rule", {"gated_delta", "gated", "delta", "linear"});
  const Value decay = rule <= 1 ? op("Exp", {by_head(4, heads)}) : Value();
  const Value rate = rule % 2 == 0 ? unsqueeze(cast(call[5], OW_DTYPE_FLOAT32), {3}) : Value();
  const double scale = call.real("scale", 0) != 0
                           ? call.real("scale")
                           : 1 / std::sqrt(static_cast<double>(q.fixed_size(3)));
  const Value first = call.has(3)
                          ? cast(call[3], OW_DTYPE_FLOAT32)
                          : filled(q.like(0), {size_of(q, 0), heads, size_of(k, 3), size_of(v, 3)});
  const Values results = loop(
      size_of(q, 1), {}, {first},
      [&](const Value& turn, const Value& goes_on, const Values& carried) {
        const auto row = [&](const Value& x) { return unsqueeze(gather(x, turn, 1), {2}); };
        const auto column = [&](const Value& x) { return unsqueeze(gather(x, turn, 1), {3}); };
        Value state = decay ? carried[0] * column(decay) : carried[0];
        state = state + column(k) * (rate ? row(rate) * (row(v) - matmul(row(k), state)) : row(v));
        Values all = {goes_on, state,
                      squeeze(matmul(row(q), with_heads(state, 1, result_heads)), {2}) * scale};
        if (call.wants(2)) all.push_back(state);
        return all;
      });
  const int32_t state_type = call[call.has(3) ? 3 : 0].dtype();
  return {cast(join_heads(move_axis(results[1], 0, 1)), call[0].dtype()),
          cast(results[0], state_type),
          call.wants(2) ? cast(move_axis(results[2], 0, 1), state_type) : Value()};
}

}  // namespace

Translations attention_translations() {
  return {{"Attention",
           "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode "
           "right_window_size scale softcap softmax_precision",
           attention, "computes on float32 or wider"},
          {"RotaryEmbedding", "interleaved num_heads rotary_embedding_dim", rotate},
          {"LinearAttention", "chunk_size kv_num_heads q_num_heads scale update_rule v_num_heads",
           linear_attention}};
}

}  // namespace opwright::onnx
