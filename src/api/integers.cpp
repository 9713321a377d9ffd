// The entries that a checked build's integer arithmetic calls. The driver gives clang's sanitizer
// handlers these names, so the structures are those of its ABI.
#include "api/execute.h"
#include "opwright/isa/instructions.h"

namespace {

using opwright::aicore::Core;
using opwright::aicore::IntegerEvent;

struct IntegerType {
  uint16_t kind;
  uint16_t info;

  uint32_t bits() const { return 1U << (info >> 1); }
  bool is_signed() const { return (info & 1) != 0; }
  int64_t value(uintptr_t handle) const {
    const uint32_t unused = 64 - bits();
    return is_signed() ? static_cast<int64_t>(handle << unused) >> unused
                       : static_cast<int64_t>(handle);
  }
};

struct Operation {
  const char* file;
  uint32_t line;
  uint32_t column;
  const IntegerType* type;
  const IntegerType* second_type;  // only of a shift or a conversion
};

// Host code in a kernel's source is watched too.
void tell(const IntegerEvent& event) {
  const Core* core = Core::current();
  if (core == nullptr || core->observer() == nullptr || event.bits > 32) return;
  opwright::api::execute(nullptr, [&](Core& own) { own.observer()->on_integer(own, event); });
}

void tell_of(char symbol, const Operation& operation, uintptr_t left, uintptr_t right) {
  const IntegerType& type = *operation.type;
  if (type.bits() > 32) return;
  tell({operation.file, operation.line, symbol, type.value(left), type.value(right), type.bits(),
        type.is_signed()});
}

}  // namespace

#define OW_DEFINE(name, symbol)                                                                \
  OW_API void ow_integer_##name(const Operation* operation, uintptr_t left, uintptr_t right) { \
    tell_of(symbol, *operation, left, right);                                                  \
  }
OW_DEFINE(add_overflow, '+')
OW_DEFINE(sub_overflow, '-')
OW_DEFINE(mul_overflow, '*')
OW_DEFINE(shift_out_of_bounds, '<')
#undef OW_DEFINE

OW_API void ow_integer_negate_overflow(const Operation* operation, uintptr_t value) {
  tell_of('-', *operation, 0, value);
}

// The division itself then traps.
OW_API void ow_integer_divrem_overflow(const Operation* /*operation*/, uintptr_t /*left*/,
                                       uintptr_t /*right*/) {}

OW_API void ow_integer_implicit_conversion(const Operation* operation, uintptr_t from,
                                           uintptr_t /*to*/) {
  if (operation->type->bits() > 64) return;
  ow_announce_conversion(operation->file, operation->line, operation->type->value(from),
                         operation->second_type->bits(), operation->second_type->is_signed());
}

void ow_announce_conversion(const char* file, uint32_t line, int64_t value, uint32_t bits,
                            int is_signed) {
  tell({file, line, '=', value, 0, bits, is_signed != 0});
}
