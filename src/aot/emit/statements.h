// The statements of a module's init and run functions. Names keep their ow_.
#pragma once

#include "aot/emit/kernel_library.h"
#include "firmware/program.h"

namespace opwright::aot {

struct Statements {
  std::string init;
  std::string run;
  std::string parameters;  // the definitions that they use
};

// `tensors` are those of tensor_ptrs.
Statements emit_statements(const firmware::Program& program,
                           std::span<const firmware::Port> tensors, KernelLibrary& library);

std::string constant_name(firmware::BufferId buffer);
// The byte that state starts with, if all its bytes are alike.
std::optional<int> filling_of(const firmware::Buffer& state);

}  // namespace opwright::aot
