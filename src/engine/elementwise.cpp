// Translates one elementwise node, or a fused tree of them, into a program on blocks.
#include <algorithm>

#include "base/parallel.h"
#include "engine/block_program.h"
#include "engine/kernels.h"

namespace opwright::engine {
namespace {

constexpr size_t kPartElements = 32 * kBlockElements;

class Translator {
 public:
  explicit Translator(const KernelRequest& request) : tensors_(request.tensors) {
    std::vector<Operand> inputs;
    for (uint32_t i = 0; i + 1 < tensors_.size(); ++i) inputs.push_back(tensor(i));
    const ir::Node& node = request.node;
    if (node.op->control) {
      translate(*node.attributes[0].graph(), inputs);
    } else {
      translate(node, inputs, tensors_.back().dtype);
    }
    instructions_.back().dst = tensor(tensors_.size() - 1);
  }

  size_t size() const { return instructions_.size(); }

  BlockProgram take() {
    std::vector<Operand> dense;
    for (uint32_t i = 0; i < tensors_.size(); ++i) {
      if (tensor(i).place == Operand::kDense) dense.push_back(tensor(i));
    }
    return {std::move(instructions_), ops::size_of(tensors_.back()), dense};
  }

 private:
  // One that must be broadcast counts as single until it is read.
  Operand tensor(uint32_t index) const {
    const ow_tensor& given = tensors_[index];
    const bool is_whole = ops::size_of(given) == ops::size_of(tensors_.back());
    return {is_whole ? Operand::kDense : Operand::kSingle,
            static_cast<uint8_t>(width_of(given.dtype)), index, given.dtype};
  }

  bool is_scalar(const Operand& operand) const {
    return operand.place == Operand::kSingle && ops::size_of(tensors_[operand.index]) == 1;
  }

  Operand emit(Instruction instruction, int32_t dtype) {
    instruction.dst = {Operand::kSlot, static_cast<uint8_t>(width_of(dtype)),
                       static_cast<uint32_t>(instructions_.size()), dtype};
    if (instruction.sources.size() == 1)
      instruction.sources.resize(2, Operand(instruction.sources[0]));
    return instructions_.emplace_back(std::move(instruction)).dst;
  }

  Operand spread(const Operand& operand) {
    if (operand.place != Operand::kSingle) return operand;
    return emit(
        {.sources = {operand},
         .broadcast = std::make_shared<Broadcast>(tensors_[operand.index], tensors_.back())},
        operand.dtype);
  }

  Operand convert(const Operand& operand, int32_t dtype) {
    if (operand.dtype == dtype) return operand;
    return emit({.sources = {spread(operand)}, .map = conversion_for(dtype, operand.dtype)}, dtype);
  }

  void translate(const ir::Graph& body, const std::vector<Operand>& inputs) {
    std::vector<Operand> values(body.values.size());
    for (size_t i = 0; i < inputs.size(); ++i) values[body.inputs[i]] = inputs[i];
    for (const ir::Node& node : body.nodes) {
      std::vector<Operand> sources;
      for (const ir::ValueId input : node.inputs) sources.push_back(values[input]);
      values[node.outputs[0]] =
          translate(node, std::move(sources), body.values[node.outputs[0]].type.dtype);
    }
  }

  Operand translate(const ir::Node& node, std::vector<Operand> sources, int32_t dtype) {
    const std::string& name = node.op->name;
    const int32_t given = sources[0].dtype;
    const bool is_short_real = given == OW_DTYPE_FLOAT16 || given == OW_DTYPE_BFLOAT16;
    if (is_short_real && routine_for(name, OW_DTYPE_FLOAT32, simd::kScalar) != nullptr) {
      for (Operand& source : sources) source = convert(source, OW_DTYPE_FLOAT32);
      return convert(translate(node, std::move(sources), dtype == given ? OW_DTYPE_FLOAT32 : dtype),
                     dtype);
    }
    if (node.op->has(ir::kCommutative) && is_scalar(sources[0])) std::swap(sources[0], sources[1]);
    if (sources.size() == 2 && is_scalar(sources[1])) {
      if (const simd::Map map = routine_for(name, given, simd::kScalar))
        return emit({.sources = {spread(sources[0]), sources[1]},
                     .map = map,
                     .links = links_for(node, given, simd::kScalar)},
                    dtype);
    }
    Instruction instruction = {.reference = &node};
    for (const Operand& source : sources) instruction.sources.push_back(spread(source));
    const simd::Second second = sources.size() == 1 ? simd::kScalar : simd::kArray;
    instruction.links = links_for(node, given, second);
    instruction.map =
        name == "Cast" ? conversion_for(dtype, given) : routine_for(name, given, second);
    if (name == "Where") instruction.choose = choice_for(width_of(dtype));
    return emit(std::move(instruction), dtype);
  }

  static std::vector<simd::Link> links_for(const ir::Node& node, int32_t dtype,
                                           simd::Second second) {
    const std::optional<ow_op> op = instruction_for(node.op->name);
    if (dtype != OW_DTYPE_FLOAT32 || !op || !simd::is_chainable(*op)) return {};
    return {{*op, second}};
  }

  const std::vector<ow_tensor>& tensors_;
  std::vector<Instruction> instructions_;
};

}  // namespace

Kernel prepare_elementwise(const KernelRequest& request) {
  Translator translator(request);
  const size_t count = ops::size_of(request.tensors.back());
  const uint64_t cost = count * translator.size();
  const int threads = request.threads_for(cost);
  auto run = [program = translator.take(), count, threads](void* const* data) {
    if (threads == 1) return program.run(data, 0, count);
    parallel_for(threads, (count + kPartElements - 1) / kPartElements, [&](size_t part) {
      program.run(data, part * kPartElements, std::min(count, (part + 1) * kPartElements));
    });
  };
  return {std::move(run), cost};
}

}  // namespace opwright::engine
