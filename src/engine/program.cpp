#include "engine/program.h"

#include <algorithm>

#include "engine/execute.h"

namespace opwright::engine {
namespace {

using ir::Array;
using ir::ValueId;

std::vector<std::vector<ValueId>> last_uses(const ir::Graph& graph,
                                            const std::vector<Segment>& segments) {
  std::vector<bool> are_needed(graph.values.size());
  for (const ValueId result : graph.results()) are_needed[result] = true;
  std::vector<std::vector<ValueId>> ending(segments.size());
  for (size_t index = segments.size(); index-- > 0;) {
    for (const ValueId id : segments[index].imports) {
      if (!are_needed[id]) ending[index].push_back(id);
      are_needed[id] = true;
    }
  }
  return ending;
}

void wait_on_host(const RunRequest& request) {
  const Clock::time_point start = Clock::now();
  if (request.stream != nullptr) request.stream->synchronize();
  if (request.profile != nullptr) request.profile->add_round_trip(start);
}

}  // namespace

ir::Graph optimised(ir::Graph graph, const Options& options, passes::Pipeline pipeline) {
  pipeline.evaluate = [&](const ir::Node& node, std::span<const Array> inputs) {
    return evaluate_quickly(node, inputs, options);
  };
  optimise(graph, pipeline);
  return graph;
}

Program::Program(ir::Graph graph, const Options& options)
    : graph_(std::move(graph)), options_(options) {
  segments_ = cut_into_segments(graph_, options_);
  caches_.resize(segments_.size());
  sources_ = graph_.sources();
  results_ = graph_.results();
  ending_ = last_uses(graph_, segments_);
  are_outputs_.resize(graph_.values.size());
  for (const ValueId output : graph_.outputs) are_outputs_[output] = true;
  for (const ir::Node& node : graph_.nodes) {
    for (size_t i = 0; i < node.attributes.size() && runs_graphs(node); ++i)
      bodies_[{&node, i}] = at_node(
          node, [&] { return std::make_shared<Program>(*node.attributes[i].graph(), options); });
  }
  plan_ahead();
}

void Program::plan_ahead() const {
  for (size_t index = 0; index < segments_.size(); ++index) {
    Arrays imports;
    for (const ValueId id : segments_[index].imports) imports.push_back(graph_.values[id]);
    const bool is_static =
        std::ranges::all_of(imports, [](const Array& each) { return each.type.is_static(); });
    if (is_static && segments_[index].kind == Segment::kPlanned) plan_for(index, imports, nullptr);
  }
}

std::shared_ptr<const Plan> Program::plan_for(size_t index, const Arrays& imports,
                                              Profile* profile) const {
  return caches_[index].find(segments_[index], imports, [&] {
    if (profile != nullptr) ++profile->new_plans;
    return make_plan(graph_, segments_[index], imports, options_,
                     [this](const KernelRequest& request) { return prepare(request); });
  });
}

std::shared_ptr<const Plan> Program::plan_of_all(std::span<const ir::Type> sources) const {
  if (segments_.size() != 1 || segments_[0].kind != Segment::kPlanned) return nullptr;
  Arrays imports;
  for (const ValueId id : segments_[0].imports)
    imports.push_back({sources[std::ranges::find(sources_, id) - sources_.begin()]});
  return plan_for(0, imports, nullptr);
}

Kernel Program::prepare(const KernelRequest& request) const {
  constexpr uint64_t kCostOfGraph = 100'000;
  if (!runs_graphs(request.node)) return prepare_kernel(request);
  const auto run = [this, &node = request.node, tensors = request.tensors](void* const* data) {
    Arrays inputs;
    for (size_t i = 0; i < node.inputs.size(); ++i)
      inputs.push_back({ir::Type::of(tensors[i]), {std::shared_ptr<void>(), *data++}});
    for (const Array& output : run_graphs_of(node, inputs)) gather(output.view(), *data++);
  };
  return {run, kCostOfGraph};
}

Program::Arrays Program::run_graphs_of(const ir::Node& node, const Arrays& inputs) const {
  return node.op->control(node, inputs, [&](size_t attribute, std::span<const Array> arguments) {
    const Program& body = *bodies_.at({&node, attribute});
    body.graph().check_inputs(arguments);
    return body.run({arguments.begin(), arguments.end()}, {});
  });
}

Array Program::allocate(ValueId id, const ir::Type& type, const RunRequest& request) const {
  if (!are_outputs_[id]) return allocate_pooled(type);
  if (request.owned_output) {
    Array owned = request.owned_output(std::ranges::find(results_, id) - results_.begin(), type);
    if (owned.data) return owned;
  }
  try {
    return request.allocate_output(type);
  } catch (const Error& error) {
    fail(error.status(), "graph {}: the output of node {}, {}: {}", graph_.name,
         graph_.values[id].name, describe(type), error.what());
  }
}

void Program::run_at_once(const Segment& segment, Values& values, const RunRequest& request) const {
  const ir::Node& node = segment.nodes[0];
  Arrays inputs;
  for (const ValueId id : node.inputs)
    inputs.push_back(graph_.values[id].data ? Array(graph_.values[id]) : values.at(id));
  const Clock::time_point start = Clock::now();
  const Arrays outputs = at_node(node, [&] { return run_graphs_of(node, inputs); });
  if (request.profile != nullptr) request.profile->add(node, 0, start);
  // As copies, since a loop that never turns gives its own inputs.
  for (const ValueId id : segment.exports) {
    const Array& output = outputs[id - node.outputs[0]];
    gather(output.view(), (values[id] = allocate(id, output.type, request)).data.get());
  }
}

void Program::submit(size_t index, Values& values, const RunRequest& request) const {
  const Segment& segment = segments_[index];
  Arrays arrays;
  arrays.reserve(segment.imports.size() + segment.exports.size());
  for (const ValueId id : segment.imports) arrays.push_back(values.at(id));
  std::shared_ptr<const Plan> plan = plan_for(index, arrays, request.profile);
  for (size_t i = 0; i < segment.exports.size(); ++i)
    arrays.push_back(values[segment.exports[i]] =
                         allocate(segment.exports[i], plan->export_types[i], request));
  if (Profile* profile = request.profile) {
    ++profile->submissions;
    profile->cached_plans += caches_[index].size();
    profile->arena_bytes = std::max(profile->arena_bytes, plan->arena_bytes);
  }

  auto work = [self = shared_from_this(), plan = std::move(plan), arrays = std::move(arrays),
               profile = request.profile] {
    Arenas::Arena arena = self->arenas_.take(plan->arena_bytes);
    std::vector<uintptr_t> bases;
    bases.reserve(Place::kFirstImport + arrays.size());
    bases = {0, reinterpret_cast<uintptr_t>(arena.memory.get())};
    for (const Array& array : arrays)
      bases.push_back(reinterpret_cast<uintptr_t>(array.data.get()));
    execute(*plan, bases.data(), profile);
    self->arenas_.give_back(std::move(arena));
  };
  if (request.stream == nullptr) return work();
  request.stream->enqueue(std::move(work));
}

std::vector<Array> Program::run(std::vector<Array> sources, const RunRequest& request) const {
  Values values;
  for (size_t i = 0; i < sources.size(); ++i) values[sources_[i]] = std::move(sources[i]);
  for (size_t index = 0; index < segments_.size(); ++index) {
    const Segment& segment = segments_[index];
    if (segment.kind != Segment::kPlanned) wait_on_host(request);
    segment.kind == Segment::kImmediate ? run_at_once(segment, values, request)
                                        : submit(index, values, request);
    for (const ValueId id : ending_[index]) values.erase(id);
  }
  Arrays results;
  results.reserve(results_.size());
  for (const ValueId id : results_) results.push_back(std::move(values.at(id)));
  return results;
}

}  // namespace opwright::engine
