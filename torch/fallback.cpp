#include "fallback.h"

#include <c10/core/DeviceGuard.h>

#include "captured_call.h"
#include "memory.h"

namespace opwright::bridge {
namespace {

// These have one kernel for all devices, which serves only those that PyTorch knows.
constexpr const char* kChoosers[] = {"convolution", "_convolution", "convolution_backward",
                                     "mode.values"};

// They touch no element, and their CPU kernels serve any device.
constexpr const char* kBookkeepers[] = {"set_.source_Storage", "set_.source_Storage_storage_offset",
                                        "set_.source_Tensor", "is_set_to"};

// As on other devices: numbers, indices, and the lengths of sequences.
bool may_be_on_host(const c10::Argument& argument, const c10::IValue& value,
                    const at::Tensor& tensor) {
  if (!tensor.is_cpu() || is_written(argument)) return false;
  return tensor.dim() == 0 || value.isOptionalTensorList() ||
         argument.name().find("_lengths") != std::string::npos;
}

c10::Device device_of(const c10::FunctionSchema& schema, Arguments arguments) {
  std::optional<c10::Device> found;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const c10::Argument& argument = schema.arguments()[i];
    if (arguments[i].isDevice() && !found) found = resolve(arguments[i].toDevice());
    for_each_tensor(arguments[i], [&](const at::Tensor& tensor) {
      if (may_be_on_host(argument, arguments[i], tensor)) return;
      if (!found) found = tensor.device();
      TORCH_CHECK(tensor.device() == *found,
                  "Expected all tensors to be on the same device, but found at least two devices, ",
                  *found, " and ", tensor.device(), "! (in the argument ", argument.name(), " of ",
                  schema.name(), ")");
    });
  }
  return found.value_or(current_device());
}

c10::Stack run_call(const c10::OperatorHandle& op, Arguments arguments, c10::Device device) {
  const c10::FunctionSchema& schema = op.schema();
  ow_stream* stream = current_stream(device);
  if (Graph* graph = Graph::capturing(stream)) return capture_call(*graph, op, arguments, device);
  note_script_line();
  check(ow_turn_await(stream));
  Aliases aliases;
  c10::Stack stack = host_arguments(schema, arguments, device, aliases);
  {
    const DeviceScratch scratch(stream);
    call_on(c10::DispatchKey::CPU, op, stack);
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!is_written(schema.arguments()[i])) continue;
    for_each_tensor(arguments[i], [&](const at::Tensor& tensor) { aliases.write_back(tensor); });
  }
  for (size_t i = 0; i < stack.size(); ++i) {
    const bool is_argument = schema.returns()[i].alias_info() != nullptr;
    stack[i] = map_tensors(stack[i], [&](const at::Tensor& result) {
      return is_argument ? aliases.original_of(result) : aliases.to_device(result, device);
    });
  }
  announce(stream, schema, arguments, stack);
  return stack;
}

Arguments arguments_of(const c10::OperatorHandle& op, const c10::Stack& stack) {
  return torch::jit::last(stack, op.schema().arguments().size());
}

void replace_arguments(const c10::OperatorHandle& op, c10::Stack& stack, c10::Stack results) {
  torch::jit::drop(stack, op.schema().arguments().size());
  for (c10::IValue& result : results) stack.push_back(std::move(result));
}

void fall_back(const c10::OperatorHandle& op, c10::Stack* stack) {
  const Arguments arguments = arguments_of(op, *stack);
  replace_arguments(op, *stack, run_call(op, arguments, device_of(op.schema(), arguments)));
}

// On the device the host must wait to learn the result, or its shape.
void fall_back_and_wait(const c10::OperatorHandle& op, c10::Stack* stack) {
  ow_stream* stream = current_stream(device_of(op.schema(), arguments_of(op, *stack)));
  fall_back(op, stack);
  if (ow_capture_of(stream) == nullptr) synchronize(stream);
}

void fall_back_if_possible(const c10::OperatorHandle& op, c10::Stack* stack) {
  TORCH_CHECK_NOT_IMPLEMENTED(op.hasKernelForDispatchKey(c10::DispatchKey::CPU), op.schema().name(),
                              " has no kernel for npu, and none for the CPU");
  fall_back(op, stack);
}

void read_number(const c10::OperatorHandle& op, c10::Stack* stack) {
  refuse_capture(current_stream(stack->back().toTensor().device()),
                 "reading a tensor's value (item, float, bool or print)",
                 "keep the value in a tensor, and read it after the replay");
  fall_back_and_wait(op, stack);
}

void copy(const c10::OperatorHandle& op, c10::Stack* stack) {
  const Arguments arguments = arguments_of(op, *stack);
  const at::Tensor& to = arguments[0].toTensor();
  const at::Tensor& from = arguments[1].toTensor();
  const at::Tensor& other = to.is_privateuseone() ? from : to;
  const c10::Device device = (to.is_privateuseone() ? to : from).device();
  const bool blocks = !other.is_privateuseone() && other.numel() > 0 &&
                      !(arguments[2].toBool() && is_pinned(other.const_data_ptr()));
  if (blocks) {
    refuse_capture(current_stream(device),
                   "a blocking copy between the host and the device (copy_, to, npu, cpu or "
                   "torch.tensor)",
                   "copy before the capture or after the replay, or use pinned memory with "
                   "non_blocking=True");
  }
  replace_arguments(op, *stack, run_call(op, arguments, device));
  if (blocks) synchronize(current_stream(device));
}

void run_in_place(const c10::OperatorHandle& op, c10::Stack* stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

// A storage that grows keeps its contents.
void resize(const c10::OperatorHandle& op, c10::Stack* stack) {
  const at::Tensor tensor = arguments_of(op, *stack)[0].toTensor();
  const c10::DeviceGuard guard(tensor.device());
  if (tensor.storage().nbytes() > 0) check(ow_turn_await(current_stream(tensor.device())));
  run_in_place(op, stack);
}

bool gives_view(const c10::FunctionSchema& schema) {
  return std::any_of(schema.returns().begin(), schema.returns().end(), [](const auto& result) {
    return result.alias_info() != nullptr && !is_written(result);
  });
}

// Indexing waits only with a mask, and a wait too many would hide a finding.
bool makes_host_wait(const c10::OperatorHandle& op) {
  return op.hasTag(at::Tag::data_dependent_output) ||
         (op.hasTag(at::Tag::dynamic_output_shape) && op.schema().name() != "aten::index");
}

template <c10::BoxedKernel::BoxedKernelFunction* kKernel>
void serve(torch::Library& library, const char* name) {
  library.impl(name, torch::CppFunction::makeFromBoxedFunction<kKernel>());
}

}  // namespace

void register_fallback(torch::Library& aten, torch::Library& others) {
  serve<copy>(aten, "copy_");
  serve<read_number>(aten, "_local_scalar_dense");
  serve<resize>(aten, "resize_");
  for (const char* name : kChoosers) serve<fall_back>(aten, name);
  for (const char* name : kBookkeepers) serve<run_in_place>(aten, name);

  // Left to the general fallback, many would be taken apart into other operators first.
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const auto op = dispatcher.findSchema(name);
    if (!op || name.getNamespace() != "aten" ||
        !op->hasKernelForDispatchKey(c10::DispatchKey::CPU) ||
        op->hasKernelForDispatchKey(c10::DispatchKey::PrivateUse1)) {
      continue;
    }
    const auto add = gives_view(op->schema()) ? serve<run_in_place>
                     : makes_host_wait(*op)   ? serve<fall_back_and_wait>
                                              : serve<fall_back>;
    add(aten, c10::toString(name).c_str());
  }
  others.fallback(torch::CppFunction::makeFromBoxedFunction<fall_back_if_possible>());
}

}  // namespace opwright::bridge
