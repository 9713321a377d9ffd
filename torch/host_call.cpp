#include "host_call.h"

#include "generator.h"
#include "streams.h"

namespace opwright::bridge {
namespace {

bool takes_generator(const c10::Argument& argument) {
  const c10::Type* type = argument.type().get();
  if (const auto* optional = type->castRaw<c10::OptionalType>())
    type = optional->getElementType().get();
  return type->kind() == c10::TypeKind::GeneratorType;
}

}  // namespace

c10::Stack host_arguments(const c10::FunctionSchema& schema, Arguments arguments,
                          c10::Device device, Aliases& aliases) {
  c10::Stack stack;
  stack.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const c10::IValue& value = arguments[i];
    if (value.isDevice()) {
      stack.emplace_back(c10::Device(c10::kCPU));
    } else if (value.isGenerator()) {
      stack.emplace_back(host_generator(value.toGenerator()));
    } else if (value.isNone() && takes_generator(schema.arguments()[i])) {
      stack.emplace_back(host_generator(default_generator(device)));
    } else {
      stack.push_back(
          map_tensors(value, [&](const at::Tensor& tensor) { return aliases.to_host(tensor); }));
    }
  }
  return stack;
}

void call_on(c10::DispatchKey backend, const c10::OperatorHandle& op, c10::Stack& stack) {
  const c10::impl::ExcludeDispatchKeyGuard guard(
      c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset);
  op.redispatchBoxed(c10::DispatchKeySet(backend), &stack);
}

void announce(ow_stream* stream, const c10::FunctionSchema& schema, Arguments arguments,
              Arguments results) {
  if (ow_is_checked() == 0) return;
  std::vector<ow_region> regions;
  const auto add = [&](const c10::IValue& value, bool writes) {
    for_each_tensor(value, [&](const at::Tensor& tensor) {
      if (tensor.numel() == 0) return;
      regions.push_back({tensor.const_data_ptr(), tensor.itemsize(), tensor.sizes().size(),
                         tensor.sizes().data(), tensor.strides().data(), writes ? 1 : 0});
    });
  };
  for (size_t i = 0; i < arguments.size(); ++i)
    add(arguments[i], is_written(schema.arguments()[i]));
  for (size_t i = 0; i < results.size(); ++i) {
    if (schema.returns()[i].alias_info() == nullptr) add(results[i], true);
  }
  check(ow_turn_announce(stream, schema.name().c_str(), regions.data(), regions.size()));
}

}  // namespace opwright::bridge
