// One elementwise node or a fused tree of them, as a short program that runs on one block after
// another. Only its inputs and its output are ever in memory as a whole.
#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "engine/block_routines.h"
#include "engine/kernels.h"

namespace opwright::engine {
namespace {

// With a little more, so that the slots do not all fall into the same sets of the cache.
constexpr size_t kSlotBytes = kBlockElements * sizeof(double) + 320;
constexpr size_t kPartElements = 32 * kBlockElements;
constexpr size_t kLineBytes = 64;
constexpr size_t kStreamedElements = size_t{1} << 18;
constexpr size_t kStreamedBlock = 256;
constexpr size_t kFetchedAhead = 4 * kStreamedBlock;

// Reads a tensor as one of a wider shape.
class Broadcast {
 public:
  Broadcast(const ow_tensor& input, const ow_tensor& output) : width_(width_of(input.dtype)) {
    const ir::Dims strides = ops::broadcast_strides(dims_of(input), output.rank);
    for (size_t axis = output.rank; axis-- > 0;) {
      const auto size = static_cast<size_t>(output.dims[axis]);
      const auto stride = static_cast<size_t>(strides[axis]);
      if (size == 1) continue;
      if (!axes_.empty() && axes_.back().stride * axes_.back().size == stride) {
        axes_.back().size *= size;
      } else {
        axes_.push_back({size, stride});
      }
    }
  }

  void read(char* dst, const char* src, size_t first, size_t count) const {
    const Axis& inner = axes_.front();
    for (size_t at = first, run = 0; at < first + count; at += run, dst += run * width_) {
      size_t offset = 0;
      for (size_t rest = at; const Axis& axis : axes_) {
        offset += rest % axis.size * axis.stride;
        rest /= axis.size;
      }
      run = std::min(inner.size - at % inner.size, first + count - at);
      if (inner.stride == 0) {
        fill_block(dst, src + offset * width_, width_, run);
      } else {
        std::memcpy(dst, src + offset * width_, run * width_);
      }
    }
  }

 private:
  struct Axis {
    size_t size;
    size_t stride;
  };

  size_t width_;
  std::vector<Axis> axes_;  // the innermost first
};

struct Operand {
  enum Place : uint8_t { kDense, kSingle, kSlot };

  Place place = kSlot;
  uint8_t width = 0;
  uint32_t index = 0;  // of the tensor, or of the slot
  int32_t dtype = OW_DTYPE_UNDEFINED;
};

// One cache line of a later block.
struct Fetch {
  uint32_t tensor;
  uint16_t width;
  uint16_t offset;
};

struct Instruction {
  Operand dst;
  std::array<Operand, 3> sources{};
  // One of these.
  simd::Map map = nullptr;
  Choose choose = nullptr;
  const ir::Node* reference = nullptr;
  std::shared_ptr<const Broadcast> broadcast;
  std::vector<Fetch> fetches;
};

struct Program {
  void run(void* const* data, size_t first, size_t end) const {
    thread_local std::vector<char> memory;
    if (memory.size() < (slots + 1) * kSlotBytes) memory.resize((slots + 1) * kSlotBytes);
    char* const scratch = memory.data() + -reinterpret_cast<uintptr_t>(memory.data()) % 64;
    for (; first < end; first += block) {
      const size_t count = std::min(block, end - first);
      const auto at = [&](const Operand& operand) {
        if (operand.place == Operand::kSlot) return scratch + operand.index * kSlotBytes;
        return static_cast<char*>(data[operand.index]) +
               (operand.place == Operand::kDense ? first * operand.width : 0);
      };
      for (const Instruction& each : instructions) {
        for (const Fetch& fetch : each.fetches)
          __builtin_prefetch(
              reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data[fetch.tensor]) +
                                      (first + kFetchedAhead) * fetch.width + fetch.offset));
        const auto& [a, b, c] = each.sources;
        if (each.map != nullptr) {
          each.map(at(each.dst), at(a), at(b), count);
        } else if (each.choose != nullptr) {
          each.choose(at(each.dst), at(a), at(b), at(c), count);
        } else if (each.broadcast) {
          each.broadcast->read(at(each.dst), at(a), first, count);
        } else {
          run_reference(each, {at(a), at(b), at(c), at(each.dst)}, static_cast<int64_t>(count));
        }
      }
    }
  }

  static void run_reference(const Instruction& instruction, const std::array<char*, 4>& data,
                            int64_t count) {
    const ir::Node& node = *instruction.reference;
    std::vector<ow_tensor> tensors;
    for (size_t i = 0; i < node.inputs.size(); ++i)
      tensors.push_back(
          {.data = data[i], .dtype = instruction.sources[i].dtype, .rank = 1, .dims = &count});
    tensors.push_back({.data = data[3], .dtype = instruction.dst.dtype, .rank = 1, .dims = &count});
    node.op->reference(ir::NodeCall(node, std::move(tensors)).call());
  }

  std::vector<Instruction> instructions;
  size_t slots = 0;
  size_t block = kBlockElements;
};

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
    program_.instructions.back().dst = tensor(tensors_.size() - 1);
    share_slots();
    if (ops::size_of(tensors_.back()) >= kStreamedElements && program_.instructions.size() > 1)
      fetch_ahead();
  }

  Program take() { return std::move(program_); }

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
                       static_cast<uint32_t>(program_.instructions.size()), dtype};
    for (Operand& unused : instruction.sources) {
      if (unused.width == 0) unused = instruction.sources[0];
    }
    return program_.instructions.emplace_back(std::move(instruction)).dst;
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
        return emit({.sources = {spread(sources[0]), sources[1]}, .map = map}, dtype);
    }
    Instruction instruction = {.reference = &node};
    for (size_t i = 0; i < sources.size(); ++i) instruction.sources[i] = spread(sources[i]);
    instruction.map =
        name == "Cast"
            ? conversion_for(dtype, given)
            : routine_for(name, given, sources.size() == 1 ? simd::kScalar : simd::kArray);
    if (name == "Where") instruction.choose = choice_for(width_of(dtype));
    return emit(std::move(instruction), dtype);
  }

  // A large tensor is touched only in bursts, which the CPU's own prefetcher does not overlap with
  // the other instructions. So each of those fetches a share of a later block.
  void fetch_ahead() {
    program_.block = kStreamedBlock;
    size_t next = 0;
    for (uint32_t index = 0; index < tensors_.size(); ++index) {
      const Operand whole = tensor(index);
      for (uint16_t offset = 0;
           whole.place == Operand::kDense && offset < program_.block * whole.width;
           offset += kLineBytes)
        program_.instructions[next++ % program_.instructions.size()].fetches.push_back(
            {index, whole.width, offset});
    }
  }

  // So far each result has a slot of its own, with its instruction's number.
  void share_slots() {
    std::vector<Instruction>& all = program_.instructions;
    std::vector<size_t> last_reader(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      for (const Operand& source : all[i].sources) {
        if (source.place == Operand::kSlot) last_reader[source.index] = i;
      }
    }
    std::vector<size_t> taken_until;
    for (size_t i = 0; i < all.size(); ++i) {
      for (Operand& source : all[i].sources) {
        if (source.place == Operand::kSlot) source.index = all[source.index].dst.index;
      }
      if (all[i].dst.place != Operand::kSlot) continue;
      auto slot = std::ranges::find_if(taken_until, [&](size_t until) { return until < i; });
      if (slot == taken_until.end()) slot = taken_until.emplace(slot);
      *slot = last_reader[i];
      all[i].dst.index = slot - taken_until.begin();
    }
    program_.slots = taken_until.size();
  }

  const std::vector<ow_tensor>& tensors_;
  Program program_;
};

}  // namespace

Kernel prepare_elementwise(const KernelRequest& request) {
  Program translated = Translator(request).take();
  const size_t count = ops::size_of(request.tensors.back());
  const uint64_t cost = count * translated.instructions.size();
  const int threads = request.threads_for(cost);
  auto run = [program = std::move(translated), count, threads](void* const* data) {
    if (threads == 1) return program.run(data, 0, count);
    parallel_for(threads, (count + kPartElements - 1) / kPartElements, [&](size_t part) {
      program.run(data, part * kPartElements, std::min(count, (part + 1) * kPartElements));
    });
  };
  return {std::move(run), cost};
}

}  // namespace opwright::engine
