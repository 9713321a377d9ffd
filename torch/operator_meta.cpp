#include "operator_meta.h"

#include <ATen/ops/empty.h>

#include <map>

namespace opwright::bridge {
namespace {

using Shapes = std::vector<std::vector<c10::SymInt>>;

// Each symbol stands for `first`, or the next multiple of `step` behind it.
struct Trial {
  Trial(const ow_operator* op, c10::ArrayRef<c10::IValue> arguments, int64_t first, int64_t step) {
    std::map<std::string, int64_t> values;
    types = OperatorCall(op, arguments, [&](const c10::SymInt& size) {
              if (const auto fixed = size.maybe_as_int()) return *fixed;
              const int64_t next = first + step * static_cast<int64_t>(values.size());
              const int64_t value = values.emplace(c10::str(size), next).first->second;
              symbols.emplace(value, size);
              return value;
            }).infer();
  }

  std::optional<c10::SymInt> symbol_for(int64_t value) const {
    const auto found = symbols.find(value);
    return found != symbols.end() ? std::optional(found->second) : std::nullopt;
  }

  std::map<int64_t, c10::SymInt> symbols;
  std::vector<ow_tensor_type> types;
};

std::optional<Shapes> shapes_of_both(const Trial& small, const Trial& large) {
  Shapes shapes;
  for (size_t i = 0; i < small.types.size(); ++i) {
    const ow_shape& first = small.types[i].shape;
    const ow_shape& second = large.types[i].shape;
    if (first.rank != second.rank) return std::nullopt;
    std::vector<c10::SymInt>& shape = shapes.emplace_back();
    for (uint32_t axis = 0; axis < first.rank; ++axis) {
      const auto a = small.symbol_for(first.dims[axis]);
      const auto b = large.symbol_for(second.dims[axis]);
      if (first.dims[axis] == second.dims[axis]) {
        shape.emplace_back(first.dims[axis]);
      } else if (a && b && a->is_same(*b)) {
        shape.push_back(*a);
      } else {
        return std::nullopt;
      }
    }
  }
  return shapes;
}

}  // namespace

std::vector<at::Tensor> meta_outputs(const ow_operator* op, c10::ArrayRef<c10::IValue> arguments) {
  std::optional<Shapes> shapes;
  std::vector<ow_tensor_type> types;
  try {
    // Small and odd, then large and round, to show both rounding and limits.
    const Trial small(op, arguments, 3, 2);
    shapes = shapes_of_both(small, Trial(op, arguments, 20480, 1024));
    types = small.types;
  } catch (const c10::Error&) {
    // InferShape may insist on the real sizes, and will say so again if they are wrong too.
    shapes.reset();
  }
  if (!shapes) {
    types = OperatorCall(op, arguments, [](const c10::SymInt& size) {
              return size.guard_int(__FILE__, __LINE__);
            }).infer();
    shapes.emplace();
    for (const ow_tensor_type& type : types)
      shapes->emplace_back(type.shape.dims, type.shape.dims + type.shape.rank);
  }
  std::vector<at::Tensor> outputs;
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].updated_input >= 0) continue;
    outputs.push_back(at::empty_symint(
        (*shapes)[i], at::device(c10::kMeta).dtype(scalar_type_of(types[i].dtype))));
  }
  return outputs;
}

}  // namespace opwright::bridge
