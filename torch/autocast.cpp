#include "autocast.h"

#include <ATen/core/dispatch/Dispatcher.h>

#include <set>
#include <sstream>

#include "streams.h"
#include "values.h"

// Their header brings in every operator, and would double the time of the build.
namespace at::autocast {
TORCH_API at::ScalarType get_autocast_dtype(at::DeviceType device_type);
TORCH_API Tensor cached_cast(at::ScalarType to_type, const Tensor& arg,
                             c10::DeviceType device_type);
}  // namespace at::autocast

namespace opwright::bridge {
namespace {

enum class Precision { kLow, kFull, kFullUnlessAsked, kWidest };

constexpr const char* kInLowPrecision =
    "_convolution addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc "
    "conv_transpose1d conv_transpose2d conv_transpose3d convolution einsum gru_cell "
    "linalg_multi_dot linalg_vecdot linear lstm_cell matmul mm mv prelu rnn_relu_cell "
    "rnn_tanh_cell scaled_dot_product_attention _thnn_fused_gru_cell _thnn_fused_lstm_cell";
constexpr const char* kInFullPrecision =
    "acos asin binary_cross_entropy binary_cross_entropy_with_logits cdist cosh "
    "cosine_embedding_loss cosine_similarity dist erfinv exp expm1 frobenius_norm group_norm "
    "hinge_embedding_loss huber_loss kl_div l1_loss layer_norm log log10 log1p log2 logsumexp "
    "margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss native_layer_norm "
    "nll_loss nll_loss2d nuclear_norm pdist poisson_nll_loss pow reciprocal renorm rms_norm rsqrt "
    "sinh smooth_l1_loss soft_margin_loss softplus tan triplet_margin_loss upsample_bicubic2d "
    "upsample_bilinear2d upsample_linear1d upsample_nearest1d upsample_nearest2d "
    "upsample_nearest3d upsample_trilinear3d";
constexpr const char* kInFullPrecisionUnlessAsked =
    "cumprod cumsum linalg_matrix_norm linalg_vector_norm log_softmax norm prod softmax sum";
constexpr const char* kInWidestPrecision =
    "addcdiv addcmul atan2 bilinear cross dot grid_sampler index_put scatter_add tensordot vdot";

template <Precision kPrecision>
void cast_and_call(const c10::OperatorHandle& op, c10::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard guard(c10::DispatchKey::AutocastPrivateUse1);
  const size_t count = op.schema().arguments().size();
  const auto first = stack->end() - static_cast<ptrdiff_t>(count);
  at::ScalarType dtype = at::kFloat;
  if (kPrecision == Precision::kLow) dtype = at::autocast::get_autocast_dtype(kNpu);
  if (kPrecision == Precision::kWidest) {
    const at::ScalarType low = dtype = at::autocast::get_autocast_dtype(kNpu);
    for (const at::Tensor& tensor : tensors_in(torch::jit::last(*stack, count))) {
      if (tensor.is_privateuseone() && tensor.is_floating_point() && tensor.scalar_type() != low &&
          tensor.scalar_type() != at::kDouble) {
        dtype = at::kFloat;
      }
    }
  }
  const std::optional<int> asked = op.schema().argumentIndexWithName("dtype");
  if (kPrecision != Precision::kFullUnlessAsked || !asked || first[*asked].isNone()) {
    for (auto value = first; value != stack->end(); ++value) {
      *value = map_tensors(*value, [&](const at::Tensor& tensor) {
        return at::autocast::cached_cast(dtype, tensor, kNpu);
      });
    }
  }
  op.callBoxed(stack);
}

template <Precision kPrecision>
void apply_to(const char* names, torch::Library& aten) {
  std::set<std::string> wanted;
  std::istringstream words(names);
  for (std::string word; words >> word;) wanted.insert("aten::" + word);
  for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
    if (wanted.count(name.name) == 0) continue;
    const auto op = c10::Dispatcher::singleton().findSchema(name);
    if (!op || op->schema().is_mutable()) continue;
    aten.impl(c10::toString(name).c_str(),
              torch::CppFunction::makeFromBoxedFunction<cast_and_call<kPrecision>>());
  }
}

}  // namespace

void register_autocast(torch::Library& aten, torch::Library& others) {
  apply_to<Precision::kLow>(kInLowPrecision, aten);
  apply_to<Precision::kFull>(kInFullPrecision, aten);
  apply_to<Precision::kFullUnlessAsked>(kInFullPrecisionUnlessAsked, aten);
  apply_to<Precision::kWidest>(kInWidestPrecision, aten);
  others.fallback(torch::CppFunction::makeFallthrough());
}

}  // namespace opwright::bridge
