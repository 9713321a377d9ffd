// A graph of fixed shapes as a list of kernel calls on buffers. The host interprets it, and
// src/aot writes it out as C.
#pragma once

#include <optional>

#include "firmware/kernel.h"
#include "ir/graph.h"
#include "passes/planning.h"

namespace opwright::firmware {

using BufferId = uint32_t;
inline constexpr BufferId kNoBuffer = UINT32_MAX;

// Of every arena and constant. Buffers within an arena are aligned to kBufferAlignment.
inline constexpr size_t kAlignment = 16;
inline constexpr size_t kBufferAlignment = 8;

enum class Role { kActivation, kScratch, kState, kConstant };

struct Buffer {
  Role role = Role::kActivation;
  ir::Array array;   // with the values of a constant, and of state that does not start as zeros
  std::string name;  // any text
  uint32_t arena = 0;
  size_t offset = 0;

  size_t bytes() const { return array.type.bytes(); }
};

// A pointer into a buffer, or a null one.
struct Argument {
  BufferId buffer = kNoBuffer;
  bool is_written = false;
  int64_t offset = 0;  // in bytes
  ir::Dims strides;    // in bytes, for each of the call's loops; none for all zero
};

template <typename Parameters>
std::string bytes_of_struct(const Parameters& parameters) {
  static_assert(std::is_trivially_copyable_v<Parameters>);
  return {reinterpret_cast<const char*>(&parameters), sizeof parameters};
}

struct Call {
  Kernel kernel;
  std::string parameters;  // the bytes of its struct, if it takes one
  std::vector<Argument> arguments;
  ir::Dims loops;  // it is repeated in nested loops of these lengths, the outermost first
};

// A tensor as the module's users know it.
struct Port {
  std::string name;
  ir::Type type;
  BufferId buffer = kNoBuffer;  // none for an optional input that is left out
  uint32_t number = 0;          // unique in the program; in the main graph, the file's own
};

// An operator whose C a plug-in writes.
struct External {
  bool has_init = false;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Port> scratch;
  std::vector<Port> state;
};

// kIf and kBreakUnless test the first byte of their one read. kEnd closes kIf or kLoop.
enum class StepKind { kOperator, kIf, kElse, kLoop, kBreakUnless, kEnd };

struct Step {
  StepKind kind = StepKind::kOperator;
  std::vector<std::string> keys;  // of the operator, and of those that it absorbed
  std::string name;               // as "conv_2d_3": an identifier, unique in the program
  std::vector<Call> calls;
  std::optional<External> external;
  std::vector<Port> results;  // the main graph's tensors that are whole once it has run
  uint64_t multiplies = 0;

  std::vector<BufferId> reads;
  std::vector<BufferId> writes;  // the first output comes first
  std::vector<BufferId> overwritable;
  std::vector<passes::Trail> trails;
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<std::string> sources;  // kernels that were written for this program alone
  std::vector<size_t> arena_bytes;
};

}  // namespace opwright::firmware
