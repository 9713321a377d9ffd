#include "engine/session.h"

#include <fmt/ranges.h>

#include "device/device.h"

namespace opwright::engine {

using ir::Array;

namespace {

// The latest run that used it may have failed, which has left it as it was.
const Array& in_turn(const Tensor& variable, device::Stream* stream) {
  const auto is_free = [&] { return !variable.ready || variable.ready->is_reached(); };
  if (stream == nullptr) ThreadPool::shared().wait(is_free);
  if (stream != nullptr && !is_free()) stream->wait_for(variable.ready, false);
  return variable;
}

}  // namespace

int usable_threads(int asked) {
  const int width = ThreadPool::shared().width();
  if (asked < 0) fail(OW_INVALID_ARGUMENT, "a session or a model cannot have {} threads", asked);
  return asked == 0 ? width : std::min(asked, width);
}

Session::Session(Options options) : options_(options) {
  options_.threads = usable_threads(options.threads);
}

void Session::add_pass(passes::PatternPass pass) {
  pass.check();
  const std::lock_guard lock(mutex_);
  patterns_.push_back(std::move(pass));
}

void Session::add_graph(uint64_t id, const ir::Graph& graph) {
  const auto require_free_id = [&] {
    if (programs_.contains(id))
      fail(OW_INVALID_ARGUMENT, "the session has a graph with the id {} already; remove it first",
           id);
  };
  std::unique_lock lock(mutex_);
  require_free_id();
  const std::vector<passes::PatternPass> patterns = patterns_;
  lock.unlock();
  auto program =
      std::make_shared<const Program>(optimised(graph, options_, {.patterns = patterns}), options_);

  std::unique_lock variables_lock(variables_mutex_, std::defer_lock);
  if (!graph.variables.empty()) variables_lock.lock();
  std::map<std::string, Tensor> added;
  for (const ir::Variable& variable : graph.variables) {
    const std::string& name = graph.values[variable.current].name;
    const auto found = variables_.find(name);
    if (found == variables_.end()) {
      gather(variable.initial.view(),
             (added[name] = {allocate_pooled(variable.initial.type)}).data.get());
    } else if (found->second.type != variable.initial.type) {
      fail(OW_INVALID_ARGUMENT, "graph {}: the variable {} is {}, but the session has it as {}",
           graph.name, name, describe(variable.initial.type), describe(found->second.type));
    }
  }
  lock.lock();
  require_free_id();
  programs_[id] = std::move(program);
  if (!added.empty()) variables_.merge(added);
}

void Session::remove_graph(uint64_t id) {
  const std::shared_ptr<const Program> removed = program(id);
  const std::lock_guard lock(mutex_);
  programs_.erase(id);
}

std::shared_ptr<const Program> Session::program(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = programs_.find(id); found != programs_.end()) return found->second;
  std::vector<uint64_t> ids;
  for (const auto& entry : programs_) ids.push_back(entry.first);
  fail(OW_INVALID_ARGUMENT, "the session has no graph with the id {}. It has: {}", id,
       ids.empty() ? "none" : fmt::format("{}", fmt::join(ids, ", ")));
}

std::vector<Tensor> Session::run(uint64_t id, std::span<const Tensor> inputs) {
  return run(*program(id), inputs, {});
}

std::vector<Tensor> Session::run_async(uint64_t id, const void* stream,
                                       std::span<const Tensor> inputs) {
  const std::shared_ptr<device::Stream> target = device::Device::instance().stream(stream);
  RunRequest request = {target.get()};
  if (const std::lock_guard lock(mutex_); allocators_.contains(stream))
    request.allocate_output = allocators_[stream];
  return run(*program(id), inputs, request);
}

void Session::profile(uint64_t id, std::span<const Tensor> inputs, Profile& profile) {
  const auto stream = std::make_shared<device::Stream>(ThreadPool::shared());
  try {
    run(*program(id), inputs, {.stream = stream.get(), .profile = &profile});
  } catch (...) {
    stream->drain();
    throw;
  }
  stream->synchronize();
}

std::vector<Tensor> Session::run(const Program& program, std::span<const Tensor> inputs,
                                 const RunRequest& request) {
  const ir::Graph& graph = program.graph();
  std::vector<Array> sources(inputs.begin(), inputs.end());
  graph.check_inputs(sources);
  for (const Tensor& input : inputs) {
    const bool is_pending = request.stream != nullptr && input.ready && !input.ready->is_reached();
    is_pending ? request.stream->wait_for(input.ready) : input.wait();
  }
  std::unique_lock turn(variables_mutex_, std::defer_lock);
  if (!graph.variables.empty()) {
    turn.lock();
    for (const ir::Variable& variable : graph.variables)
      sources.push_back(
          in_turn(variables_.at(graph.values[variable.current].name), request.stream));
  }

  std::vector<Array> results = program.run(std::move(sources), request);
  if (results.size() > graph.outputs.size())
    assign_variables(graph, std::span(results).subspan(graph.outputs.size()), request.stream);
  const std::shared_ptr<device::Marker> ready =
      request.stream != nullptr ? request.stream->record() : nullptr;
  for (const ir::Variable& variable : graph.variables)
    variables_.at(graph.values[variable.current].name).ready = ready;
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (size_t i = 0; i < graph.outputs.size(); ++i)
    outputs.push_back({std::move(results[i]), ready});
  return outputs;
}

// Last of all, so that a run that fails changes none.
void Session::assign_variables(const ir::Graph& graph, std::span<const Array> values,
                               device::Stream* stream) const {
  std::vector<std::pair<Array, Array>> copies;
  for (const ir::Variable& variable : graph.variables) {
    if (variable.next == variable.current) continue;
    const std::string& name = graph.values[variable.current].name;
    const auto& [to, from] = copies.emplace_back(variables_.at(name), values[copies.size()]);
    if (to.type != from.type)
      fail(OW_INVALID_ARGUMENT, "graph {}: the variable {} is {}, and cannot take {}", graph.name,
           name, describe(to.type), describe(from.type));
  }
  auto work = [copies = std::move(copies)] {
    for (const auto& [to, from] : copies) gather(from.view(), to.data.get());
  };
  stream != nullptr ? stream->enqueue(std::move(work)) : work();
}

void Session::register_allocator(const void* stream, Allocate allocate) {
  device::Device::instance().stream(stream);
  const std::lock_guard lock(mutex_);
  if (allocators_.contains(stream))
    fail(OW_INVALID_ARGUMENT,
         "the stream {} has an external allocator already; unregister it first", stream);
  allocators_[stream] = std::move(allocate);
}

void Session::unregister_allocator(const void* stream) {
  const std::lock_guard lock(mutex_);
  if (allocators_.erase(stream) == 0)
    fail(OW_INVALID_ARGUMENT, "the stream {} has no external allocator", stream);
}

Array Session::variable(const std::string& name) {
  const std::lock_guard turn(variables_mutex_);
  const auto found = variables_.find(name);
  if (found == variables_.end())
    fail(OW_INVALID_ARGUMENT, "no graph of the session has a variable {}", name);
  return Array::copy_of(in_turn(found->second, nullptr).view());
}

}  // namespace opwright::engine
