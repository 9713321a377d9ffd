#include "operators.h"

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "operator_meta.h"
#include "operator_schema.h"
#include "streams.h"

namespace opwright::bridge {
namespace {

bool host_reads_values(const ow_operator_def& definition, c10::ArrayRef<c10::IValue> arguments) {
  for (size_t i = 0; i < definition.input_count; ++i) {
    if ((definition.inputs[i].flags & (OW_PORT_TILING_READS | OW_PORT_INFERENCE_READS)) != 0 &&
        !tensors_in(arguments[i]).empty()) {
      return true;
    }
  }
  return false;
}

void launch(const ow_operator* op, const ow_call& call, c10::Device device) {
  ow_plan* made = nullptr;
  check(ow_operator_plan(op, &call, &made));
  const std::unique_ptr<ow_plan, decltype(&ow_plan_destroy)> plan(made, &ow_plan_destroy);
  const size_t bytes = ow_plan_workspace_bytes(made);
  const at::Tensor workspace =
      at::empty({static_cast<int64_t>(bytes)}, at::device(device).dtype(at::kByte));
  auto* address = static_cast<char*>(workspace.data_ptr());
  ow_stream* stream = current_stream(device);
  check(ow_queue_drain());
  // As a new allocation would be, which under a check it is.
  if (bytes > OW_SYSTEM_WORKSPACE_BYTES && ow_is_checked() == 0) {
    check(ow_stream_fill(stream, address + OW_SYSTEM_WORKSPACE_BYTES, 0,
                         bytes - OW_SYSTEM_WORKSPACE_BYTES));
  }
  check(ow_plan_launch(made, address, bytes, stream));
}

std::vector<at::Tensor> compute(const ow_operator* op, const c10::FunctionSchema& schema,
                                c10::ArrayRef<c10::IValue> arguments) {
  const std::vector<at::Tensor> given = tensors_in(arguments);
  const c10::Device device = given.at(0).device();
  for (const at::Tensor& tensor : given) {
    TORCH_CHECK(tensor.device() == device, schema.name(),
                ": Expected all tensors to be on the same device, but found at least two devices, ",
                device, " and ", tensor.device(), "!");
  }
  const c10::DeviceGuard guard(device);
  note_script_line();
  c10::Stack dense;
  for (const c10::IValue& value : arguments)
    dense.push_back(map_tensors(value, [](const at::Tensor& each) { return each.contiguous(); }));
  if (!device.is_cpu() && host_reads_values(*ow_operator_definition(op), arguments)) {
    refuse_capture(current_stream(device),
                   schema.name() + ", whose tiling reads an input's values,",
                   "compile with backend=\"opwright\", which can tile in stream order");
    synchronize(current_stream(device));
  }

  OperatorCall call(op, dense);
  std::vector<at::Tensor> outputs = call.make_outputs(device);
  const ow_call described = call.call();
  device.is_cpu() ? check(ow_operator_run(op, &described)) : launch(op, described, device);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!is_written(schema.arguments()[i])) continue;
    const std::vector<at::Tensor> copies = tensors_in(dense[i]);
    auto copy = copies.begin();
    for_each_tensor(arguments[i], [&](const at::Tensor& tensor) { tensor.copy_(*copy++); });
  }
  return outputs;
}

class Kernel final : public c10::OperatorKernel {
 public:
  Kernel(const ow_operator* op, bool is_meta) : op_(op), is_meta_(is_meta) {}

  void operator()(const c10::OperatorHandle& handle, c10::DispatchKeySet /*keys*/,
                  c10::Stack* stack) const {
    const at::AutoDispatchBelowADInplaceOrView guard;
    const c10::FunctionSchema& schema = handle.schema();
    const c10::Stack arguments = torch::jit::pop(*stack, schema.arguments().size());
    for (at::Tensor& output :
         is_meta_ ? meta_outputs(op_, arguments) : compute(op_, schema, arguments))
      stack->emplace_back(std::move(output));
  }

 private:
  const ow_operator* op_;
  bool is_meta_;
};

}  // namespace

void load_operators(const char* path, const char* name_space) {
  ow_library* opened = nullptr;
  check(ow_library_open(&path, 1, nullptr, &opened));
  std::unique_ptr<ow_library, decltype(&ow_library_close)> library(opened, &ow_library_close);
  // A failure takes back what was registered before it.
  auto registered = std::make_unique<torch::Library>(torch::Library::FRAGMENT, name_space,
                                                     std::nullopt, __FILE__, __LINE__);
  for (size_t i = 0; i < ow_library_size(opened); ++i) {
    const ow_operator* op = ow_library_operator(opened, i);
    const ow_operator_def& definition = *ow_operator_definition(op);
    TORCH_CHECK(
        !c10::Dispatcher::singleton().findSchema({c10::str(name_space, "::", definition.name), ""}),
        "torch.ops.", name_space, ".", definition.name,
        " exists already; give load_ops another namespace");
    registered->def(schema_of(definition).c_str(), {at::Tag::pt2_compliant_tag});
    for (const auto key :
         {c10::DispatchKey::PrivateUse1, c10::DispatchKey::CPU, c10::DispatchKey::Meta}) {
      auto kernel = std::make_unique<Kernel>(op, key == c10::DispatchKey::Meta);
      registered->impl(
          definition.name,
          torch::dispatch(key, torch::CppFunction::makeFromBoxedFunctor(std::move(kernel))));
    }
  }
  static auto* const kept =
      new std::vector<std::pair<ow_library*, std::unique_ptr<torch::Library>>>;
  kept->emplace_back(library.release(), std::move(registered));
}

}  // namespace opwright::bridge
