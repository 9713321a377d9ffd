// Launches a C++ callable as a kernel. Needs only C++11.
#pragma once

#include <type_traits>

#include "opwright/runtime.h"

namespace opwright {

// Each core gets its own copy, so that a kernel may assign to its parameters.
template <typename Body>
void run_kernel_body(const void* arguments) {
  Body body(*static_cast<const Body*>(arguments));
  body();
}

// Returns immediately. `body` is copied bytewise, as kernel arguments are on the chip, so it must
// own nothing. Failures surface at the stream's next synchronisation.
template <typename Body>
ow_status launch(const char* name, uint32_t blocks, ow_block_shape shape, void* stream,
                 const Body& body) {
  static_assert(std::is_trivially_destructible<Body>::value,
                "A kernel's arguments are copied as bytes, so none may own memory, as a vector or "
                "a string does.");
  const ow_kernel_call call = {name, &run_kernel_body<Body>, &body, sizeof body, blocks, shape};
  return ow_launch(static_cast<ow_stream*>(stream), &call);
}

}  // namespace opwright
