#include "engine/plan.h"

#include <algorithm>
#include <unordered_map>

#include "base/settings.h"
#include "device/observer.h"
#include "ir/evaluate.h"

namespace opwright::engine {
namespace {

using ir::ValueId;

constexpr uint32_t kNone = UINT32_MAX;

class Planner {
 public:
  Planner(const ir::Graph& graph, const Segment& segment, std::span<const ir::Array> imports,
          const Options& options)
      : graph_(graph), segment_(segment), options_(options) {
    known_.reserve(2 * segment.nodes.size() + imports.size());
    uint32_t base = Place::kFirstImport;
    for (size_t i = 0; i < imports.size(); ++i) {
      known_[segment.imports[i]] = {&plan_.types.emplace_back(imports[i].type),
                                    segment.are_read[i] ? imports[i].data : nullptr,
                                    add_buffer({base++, 0}, 0)};
    }
    for (const ValueId id : segment.exports) known_[id].buffer = add_buffer({base++, 0}, 0);
  }

  Plan make(const PrepareKernel& prepare) {
    for (size_t i = 0; i < segment_.nodes.size(); ++i)
      at_node(segment_.nodes[i],
              [&] { add(segment_.nodes[i], segment_.are_foreseen[i], prepare); });
    for (const ValueId id : segment_.exports) plan_.export_types.push_back(*known_[id].type);
    lay_out();
    return std::move(plan_);
  }

 private:
  struct Known {
    const ir::Type* type = nullptr;
    std::shared_ptr<void> data;
    uint32_t buffer = kNone;
    uint32_t task = kNone;  // after which it is there
  };

  // Of no bytes, unless it is in the arena.
  uint32_t add_buffer(Place place, size_t bytes) {
    buffers_.push_back(place);
    sizes_.push_back(bytes);
    return buffers_.size() - 1;
  }

  const Known& input(ValueId id) {
    Known& known = known_[id];
    const ir::Value& constant = graph_.values[id];
    if (known.type == nullptr)
      known = {&constant.type, constant.data,
               add_buffer({Place::kAbsolute, reinterpret_cast<uintptr_t>(constant.data.get())}, 0)};
    return known;
  }

  // A branch that is not taken need not suit these shapes.
  std::vector<ir::Type> types_of(const ir::Node& node, const std::vector<ow_tensor>& inputs) const {
    if (!runs_graphs(node)) return infer_outputs(node, inputs);
    std::vector<ir::Type> types;
    for (const ValueId output : node.outputs) types.push_back(graph_.values[output].type);
    return types;
  }

  void foresee(const ir::Node& node) {
    std::vector<ir::Array> inputs;
    for (const ValueId id : node.inputs) inputs.push_back({*known_[id].type, known_[id].data});
    const std::vector<ir::Array> outputs = evaluate(node, inputs);
    for (size_t i = 0; i < outputs.size(); ++i) known_[node.outputs[i]].data = outputs[i].data;
  }

  // A foreseen node need not run again, unless it fills an export or orders others.
  bool settle(const ir::Node& node) {
    if (!node.after.empty() ||
        std::ranges::any_of(node.outputs, [&](ValueId id) { return known_[id].buffer != kNone; }))
      return false;
    for (const ValueId id : node.outputs) {
      Known& known = known_[id];
      known.buffer =
          add_buffer({Place::kAbsolute,
                      reinterpret_cast<uintptr_t>(plan_.foreseen.emplace_back(known.data).get())},
                     0);
    }
    return true;
  }

  void add(const ir::Node& node, bool is_foreseen, const PrepareKernel& prepare) {
    std::vector<ow_tensor> tensors;
    tensors.reserve(node.inputs.size() + node.outputs.size());
    for (const ValueId id : node.inputs) {
      const Known& known = input(id);
      tensors.push_back(known.type->view(known.data.get()));
    }
    std::vector<ir::Type> types = types_of(node, tensors);
    for (size_t i = 0; i < types.size(); ++i) {
      const ir::Type& type = plan_.types.emplace_back(std::move(types[i]));
      known_[node.outputs[i]].type = &type;
      tensors.push_back(type.view(nullptr));
    }
    if (is_foreseen) foresee(node);
    if (is_foreseen && settle(node)) return;

    Known& first = known_[node.outputs[0]];
    if (node.op->has(ir::kView) && first.buffer == kNone && node.after.empty()) {
      first.buffer = known_[node.inputs[0]].buffer;
      first.task = known_[node.inputs[0]].task;
      return;
    }
    const ir::NodeCall call(node, tensors);
    add_step(node, prepare({node, tensors, {call.call()}, options_}));
  }

  void add_step(const ir::Node& node, Kernel kernel) {
    passes::Task task = {.cost = kernel.cost};
    const auto wait_for = [&](ValueId id) {
      const auto found = known_.find(id);
      if (found != known_.end() && found->second.task != kNone)
        task.after.push_back(found->second.task);
    };
    std::ranges::for_each(node.after, wait_for);
    const ir::Type& result = *known_[node.outputs[0]].type;
    for (const ValueId id : node.inputs) {
      const Known& known = known_[id];
      wait_for(id);
      task.reads.push_back(known.buffer);
      if (node.op->has(ir::kElementwise) && known.type->bytes() == result.bytes() &&
          width_of(known.type->dtype) == width_of(result.dtype))
        task.overwritable.push_back(known.buffer);
    }
    if (kernel.overwritable_input) {
      const uint32_t buffer = task.reads[*kernel.overwritable_input];
      if (std::ranges::count(task.reads, buffer) == 1) task.overwritable.push_back(buffer);
    }
    std::ranges::sort(task.after);
    task.after.erase(std::unique(task.after.begin(), task.after.end()), task.after.end());
    for (const ValueId id : node.outputs) {
      Known& known = known_[id];
      if (known.buffer == kNone)
        known.buffer = add_buffer({Place::kArena, 0},
                                  std::max<size_t>(known.type->bytes() + kernel.output_slack, 1));
      known.task = tasks_.size();
      task.writes.push_back(known.buffer);
    }
    if (kernel.workspace_bytes > 0)
      task.writes.push_back(add_buffer({Place::kArena, 0}, kernel.workspace_bytes));
    plan_.steps.push_back({&node, std::move(kernel.run)});
    tasks_.push_back(std::move(task));
  }

  void lay_out() {
    static const bool verifies = integer_setting("OPWRIGHT_VERIFY_PLANS", 0, 1) == 1;
    // An observer hears of a run as one piece of work.
    const std::vector<passes::Slot> slots = assign_streams(
        tasks_,
        device::current_observer != nullptr || !options_.has_streams ? 1 : options_.threads);
    const passes::MemoryPlan memory = plan_memory(tasks_, slots, sizes_);
    if (verifies) verify_plan(tasks_, slots, sizes_, memory);
    plan_.arena_bytes = memory.bytes;
    const auto add_place = [&](uint32_t buffer) {
      plan_.places.push_back(
          {buffers_[buffer].base, buffers_[buffer].offset + memory.offsets[buffer]});
    };
    for (size_t index = 0; index < tasks_.size(); ++index) {
      Step& step = plan_.steps[index];
      step.slot = slots[index];
      step.first_place = plan_.places.size();
      std::ranges::for_each(tasks_[index].reads, add_place);
      std::ranges::for_each(tasks_[index].writes, add_place);
      step.place_count = plan_.places.size() - step.first_place;
      plan_.streams.resize(std::max<size_t>(plan_.streams.size(), step.slot.stream + 1));
      plan_.streams[step.slot.stream].push_back(index);
      for (size_t other = 0; other < plan_.streams.size(); ++other) {
        if (step.slot.awaited[other] > 0)
          plan_.steps[plan_.streams[other][step.slot.awaited[other] - 1]].is_awaited = true;
      }
    }
  }

  const ir::Graph& graph_;
  const Segment& segment_;
  const Options& options_;
  Plan plan_;
  std::unordered_map<ValueId, Known> known_;
  std::vector<Place> buffers_;
  std::vector<size_t> sizes_;
  std::vector<passes::Task> tasks_;
};

}  // namespace

Plan make_plan(const ir::Graph& graph, const Segment& segment, std::span<const ir::Array> imports,
               const Options& options, const PrepareKernel& prepare) {
  return Planner(graph, segment, imports, options).make(prepare);
}

}  // namespace opwright::engine
