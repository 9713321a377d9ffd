#include "kernels.h"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/core/DeviceGuard.h>

#include "aliases.h"
#include "memory.h"

namespace opwright::bridge {
namespace {

using at::Tensor;
using std::optional;

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

c10::Device device_for(optional<c10::Device> device, optional<bool> pins) {
  TORCH_CHECK(!pins.value_or(false), "Only dense CPU tensors can be pinned");
  return resolve(device.value_or(current_device()));
}

Tensor empty(c10::IntArrayRef sizes, optional<c10::ScalarType> dtype,
             optional<c10::Layout> /*layout*/, optional<c10::Device> device, optional<bool> pins,
             optional<c10::MemoryFormat> format) {
  const c10::DeviceGuard guard(device_for(device, pins));
  return at::detail::empty_generic(sizes, device_allocator(), kKeys, c10::dtype_or_default(dtype),
                                   format);
}

Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                     optional<c10::ScalarType> dtype, optional<c10::Layout> /*layout*/,
                     optional<c10::Device> device, optional<bool> pins) {
  const c10::DeviceGuard guard(device_for(device, pins));
  return at::detail::empty_strided_generic(sizes, strides, device_allocator(), kKeys,
                                           c10::dtype_or_default(dtype));
}

Tensor& set_empty(Tensor& tensor) { return tensor.set_(tensor.new_empty({0})); }

void record_stream(Tensor& tensor, c10::Stream stream) {
  check(ow_cache_use_on(tensor.storage().mutable_data(), handle_of(stream)));
}

// The CPU's kernel takes no generator. This draws the numbers that dropout draws there.
std::tuple<Tensor, Tensor> dropout(const Tensor& input, double rate, optional<bool> trains) {
  Tensor mask = at::empty_like(input, input.options().dtype(at::kBool));
  if (!trains.value_or(true)) return {input.clone(), mask.fill_(true)};
  mask.bernoulli_(1 - rate);
  return {input.mul(mask).mul_(rate == 1 ? 0 : 1 / (1 - rate)), mask};
}

Tensor with_bias(const Tensor& gates, const optional<Tensor>& bias) {
  return bias && bias->defined() ? gates.add(*bias) : gates;
}

// Recurrent layers ask every accelerator for these two. The last result serves only a fused
// backward pass.
std::tuple<Tensor, Tensor, Tensor> lstm_cell(const Tensor& from_input, const Tensor& from_hidden,
                                             const Tensor& cell, const optional<Tensor>& input_bias,
                                             const optional<Tensor>& hidden_bias) {
  const Tensor gates = with_bias(from_input, input_bias).add(with_bias(from_hidden, hidden_bias));
  const std::vector<Tensor> parts = gates.chunk(4, 1);
  const Tensor next = parts[1].sigmoid().mul(cell).add(parts[0].sigmoid().mul(parts[2].tanh()));
  return {parts[3].sigmoid().mul(next.tanh()), next, gates};
}

std::tuple<Tensor, Tensor> gru_cell(const Tensor& from_input, const Tensor& from_hidden,
                                    const Tensor& hidden, const optional<Tensor>& input_bias,
                                    const optional<Tensor>& hidden_bias) {
  const std::vector<Tensor> inputs = with_bias(from_input, input_bias).chunk(3, 1);
  const std::vector<Tensor> hiddens = with_bias(from_hidden, hidden_bias).chunk(3, 1);
  const Tensor reset = inputs[0].add(hiddens[0]).sigmoid();
  const Tensor update = inputs[1].add(hiddens[1]).sigmoid();
  const Tensor candidate = inputs[2].add(reset.mul(hiddens[2])).tanh();
  return {hidden.sub(candidate).mul(update).add(candidate), candidate};
}

}  // namespace

void register_kernels(torch::Library& aten, torch::Library& autograd) {
  aten.impl("empty.memory_format", TORCH_FN(empty));
  aten.impl("empty_strided", TORCH_FN(empty_strided));
  aten.impl("set_", TORCH_FN(set_empty));
  aten.impl("record_stream", TORCH_FN(record_stream));
  aten.impl("native_dropout", TORCH_FN(dropout));
  for (torch::Library* library : {&aten, &autograd}) {
    library->impl("_thnn_fused_lstm_cell", TORCH_FN(lstm_cell));
    library->impl("_thnn_fused_gru_cell", TORCH_FN(gru_cell));
  }
}

Tensor on_host(const Tensor& tensor) {
  ow_stream* stream = current_stream(tensor.device());
  refuse_capture(stream, "a collective, or a graph of the opwright backend",
                 "here those run on the host, so move them out of the captured graph");
  synchronize(stream);
  return Aliases().to_host(tensor);
}

}  // namespace opwright::bridge
