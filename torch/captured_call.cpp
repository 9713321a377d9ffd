#include "captured_call.h"

#include <ATen/EmptyTensor.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <c10/core/DeviceGuard.h>

#include "memory.h"

namespace opwright::bridge {
namespace {

// Shapes are all that Meta needs, and so each tensor gets a storage of its own.
at::Tensor meta_like(const at::Tensor& tensor) {
  if (tensor.is_cpu() && tensor.dim() == 0) return tensor;
  return at::detail::empty_strided_meta(tensor.sizes(), tensor.strides(), tensor.scalar_type());
}

c10::Stack meta_arguments(Arguments arguments) {
  c10::Stack stack;
  for (const c10::IValue& value : arguments) {
    if (value.isDevice()) {
      stack.emplace_back(c10::Device(c10::kMeta));
    } else {
      stack.push_back(value.isGenerator() ? c10::IValue() : map_tensors(value, meta_like));
    }
  }
  return stack;
}

c10::Stack meta_results(const c10::OperatorHandle& op, c10::Stack stack, ow_stream* stream) {
  try {
    call_on(c10::DispatchKey::Meta, op, stack);
    return stack;
  } catch (const std::exception&) {
    if (op.hasTag(at::Tag::dynamic_output_shape)) {
      refuse_capture(stream, op.schema().name(),
                     "the shape of its result depends on data, so the host would have to wait; "
                     "keep the shapes fixed, as torch.where does, or move it out of the graph");
    }
    if (op.hasTag(at::Tag::data_dependent_output)) {
      refuse_capture(
          stream, op.schema().name(),
          "it gives the host a value; keep that in a tensor, and read it after the replay");
    }
    TORCH_CHECK_NOT_IMPLEMENTED(op.hasKernelForDispatchKey(c10::DispatchKey::Meta) ||
                                    !op.hasKernelForDispatchKey(c10::DispatchKey::CPU),
                                "opwright cannot capture ", op.schema().name(),
                                ", as PyTorch has no Meta kernel for it; move it out of the graph");
    throw;
  }
}

bool only_updates(const c10::FunctionSchema& schema) {
  const auto is_out = [](const c10::Argument& argument) { return argument.is_out(); };
  return schema.is_mutable() &&
         std::none_of(schema.arguments().begin(), schema.arguments().end(), is_out) &&
         std::all_of(schema.returns().begin(), schema.returns().end(), is_written);
}

const c10::IValue& argument_behind(const c10::Argument& result, const c10::FunctionSchema& schema,
                                   Arguments arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const c10::AliasInfo* alias = schema.arguments()[i].alias_info();
    if (alias != nullptr && *alias == *result.alias_info()) return arguments[i];
  }
  C10_THROW_ERROR(NotImplementedError, schema.name() + " cannot be captured by opwright");
}

void resize_outs(const c10::FunctionSchema& schema, Arguments arguments, Arguments meta) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!is_written(schema.arguments()[i])) continue;
    const std::vector<at::Tensor> given = tensors_in(arguments[i]);
    const std::vector<at::Tensor> shaped = tensors_in(meta[i]);
    for (size_t k = 0; k < given.size(); ++k) {
      if (given[k].sizes() != shaped[k].sizes()) given[k].resize_(shaped[k].sizes());
    }
  }
}

// Meta and the CPU may disagree on results that the call has no use for, and leaves empty.
void store(const c10::IValue& result, const c10::IValue& place) {
  if (place.isTensorList()) {
    for (size_t i = 0; i < place.toListRef().size(); ++i)
      store(result.toListRef()[i], place.toListRef()[i]);
  } else if (place.isTensor() && place.toTensor().numel() > 0 && result.toTensor().numel() > 0) {
    place.toTensor().copy_(result.toTensor().reshape(place.toTensor().sizes()));
  }
}

struct CapturedCall {
  c10::OperatorHandle op;
  c10::Stack arguments;
  c10::Stack results;

  void operator()(ow_stream* stream) const {
    check(ow_turn_await(stream));
    c10::Stack stack = arguments;
    const DeviceScratch scratch(stream);
    call_on(c10::DispatchKey::CPU, op, stack);
    const at::AutoDispatchBelowADInplaceOrView guard;
    for (size_t i = 0; i < results.size(); ++i) {
      if (op.schema().returns()[i].alias_info() == nullptr) store(stack[i], results[i]);
    }
    announce(stream, op.schema(), arguments, results);
    // Within a graph nothing overtakes.
    check(ow_queue_drain());
  }
};

}  // namespace

c10::Stack capture_call(Graph& graph, const c10::OperatorHandle& op, Arguments arguments,
                        c10::Device device) {
  const c10::FunctionSchema& schema = op.schema();
  const c10::DeviceGuard guard(device);
  c10::Stack results(schema.returns().size());
  if (!only_updates(schema)) {
    const c10::Stack meta = meta_arguments(arguments);
    results = meta_results(op, meta, current_stream(device));
    resize_outs(schema, arguments, meta);
  }
  const auto allocate = [](const at::Tensor& meta) -> at::Tensor {
    return at::detail::empty_strided_generic(meta.sizes(), meta.strides(), device_allocator(),
                                             c10::DispatchKeySet(c10::DispatchKey::PrivateUse1),
                                             meta.scalar_type());
  };
  for (size_t i = 0; i < results.size(); ++i) {
    const c10::Argument& result = schema.returns()[i];
    results[i] = result.alias_info() != nullptr ? argument_behind(result, schema, arguments)
                                                : map_tensors(results[i], allocate);
  }

  Aliases aliases(&graph);
  // On the device a number of the host becomes part of the launch.
  const auto freeze = [](const at::Tensor& tensor) {
    const bool is_number = tensor.is_cpu() && tensor.dim() == 0 && !is_pinned(tensor.data_ptr());
    return is_number && !tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor.clone()
                                                                           : tensor;
  };
  c10::Stack frozen;
  for (const c10::IValue& value : arguments) frozen.push_back(map_tensors(value, freeze));
  CapturedCall call{op, host_arguments(schema, frozen, device, aliases), {}};
  for (const c10::IValue& result : results) {
    call.results.push_back(
        map_tensors(result, [&](const at::Tensor& tensor) { return aliases.to_host(tensor); }));
  }
  graph.add(std::move(call));
  return results;
}

}  // namespace opwright::bridge
