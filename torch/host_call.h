// One ATen operator on the CPU, in a stream's place.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "aliases.h"

namespace opwright::bridge {

using Arguments = c10::ArrayRef<c10::IValue>;

// With aliases, and with the CPU and its generator for the device and its own.
c10::Stack host_arguments(const c10::FunctionSchema& schema, Arguments arguments,
                          c10::Device device, Aliases& aliases);

// Replaces the arguments by the results. Autograd and autocast have had their turn.
void call_on(c10::DispatchKey backend, const c10::OperatorHandle& op, c10::Stack& stack);

// Tells a check what the call has read and written.
void announce(ow_stream* stream, const c10::FunctionSchema& schema, Arguments arguments,
              Arguments results);

}  // namespace opwright::bridge
