#include "engine/model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "base/log.h"
#include "base/words.h"
#include "formats/owm.h"
#include "litert/reader.h"

namespace opwright::engine {
namespace {

using formats::ModelPort;
using ir::Array;

std::string describe_all(const std::vector<ModelPort>& ports) {
  std::string text;
  for (const ModelPort& port : ports)
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", port.name, describe(port));
  return text.empty() ? "none" : text;
}

bool takes(const ModelPort& port, const ir::Type& type) {
  if (port.type.dtype != OW_DTYPE_UNDEFINED && port.type.dtype != type.dtype) return false;
  return !port.has_rank || type.agrees_with({type.dtype, port.type.dims});
}

// Files often state less about an output than the graph shows, and now and then something wrong.
void adopt(ModelPort& port, const ir::Type& found) {
  if (!port.has_rank || port.type.dims.size() != found.dims.size())
    port = {port.name, found, true, std::vector<std::string>(found.dims.size())};
  port.type.dtype = found.dtype;
  for (size_t axis = 0; axis < found.dims.size(); ++axis) {
    if (found.dims[axis] != ir::kUnknown) port.type.dims[axis] = found.dims[axis];
  }
}

bool overlap(const Array& a, const Array& b) {
  const auto start = [](const Array& array) {
    return reinterpret_cast<uintptr_t>(array.data.get());
  };
  return a.data && b.data && start(a) < start(b) + b.type.bytes() &&
         start(b) < start(a) + a.type.bytes();
}

}  // namespace

Model::Model(const formats::Bytes& bytes, const std::string& path, const ModelOptions& options)
    : options_{.threads = usable_threads(options.threads), .has_streams = false},
      precision_(options.precision) {
  formats::about(path.empty() ? "the model" : path, [&] {
    if (litert::is_litert(bytes.all())) return load_litert(bytes, options);
    if (!formats::is_owm(bytes.all())) return load_onnx(bytes, path, options);
    if (options.precision != passes::Precision::kFloat32)
      fail(OW_INVALID_ARGUMENT, "a compiled model keeps the precision that it was compiled with");
    formats::CompiledModel compiled = read_owm(bytes, options.users);
    inputs_ = std::move(compiled.inputs);
    outputs_ = std::move(compiled.outputs);
    fix_shapes(options.shapes);
    program_ = std::make_shared<Program>(std::move(compiled.graph), options_);
  });
}

void Model::fix_shapes(const std::map<std::string, ir::Dims>& shapes) {
  for (const auto& [name, dims] : shapes) {
    const auto port = std::ranges::find(inputs_, name, &ModelPort::name);
    if (port == inputs_.end())
      fail(OW_INVALID_ARGUMENT, "it has no input {}. It has: {}", name, describe_all(inputs_));
    if (!takes(*port, {port->type.dtype, dims}) ||
        std::ranges::any_of(dims, [](int64_t size) { return size < ir::kUnknown; }))
      fail(OW_INVALID_ARGUMENT, "the input {} is {}, and cannot have the shape {}", name,
           describe(*port), describe_dims(dims));
    adopt(*port, {port->type.dtype, dims});
  }
}

void Model::load_onnx(const formats::Bytes& bytes, const std::string& path,
                      const ModelOptions& options) {
  document_ = std::make_unique<onnx::Document>(bytes, path, options.users);
  if (const std::vector<std::string> lacks = document_->unsupported(); !lacks.empty()) {
    fail(OW_UNSUPPORTED,
         "opwright does not support:\n  {}\nA custom operator needs its library: --ops, or ops=.",
         fmt::format("{}", fmt::join(lacks, "\n  ")));
  }
  inputs_ = document_->inputs();
  outputs_ = document_->outputs();
  fix_shapes(options.shapes);
  std::vector<Array> declared;
  for (const ModelPort& input : inputs_) {
    if (!input.has_rank || input.type.dtype == OW_DTYPE_UNDEFINED)
      obstacle_ = fmt::format("the input {} has no stated type or shape", input.name);
    declared.push_back({input.type});
  }
  try {
    if (obstacle_.empty()) program_ = compile(document_->translate(declared));
  } catch (const onnx::Unsettled& unsettled) {
    obstacle_ =
        fmt::format("{} depends on {}", unsettled.origin,
                    unsettled.inputs.empty()
                        ? "shapes or values of the inputs"
                        : fmt::format("the values of {}", fmt::join(unsettled.inputs, ", ")));
  }
  if (!program_) return log(OW_LOG_INFO, "the model is compiled when it runs, since {}", obstacle_);
  document_.reset();
  bytes.drop_pages(bytes.all());
  const ir::Graph& graph = program_->graph();
  for (size_t i = 0; i < outputs_.size(); ++i)
    adopt(outputs_[i], graph.values[graph.outputs[i]].type);
}

void Model::load_litert(const formats::Bytes& bytes, const ModelOptions& options) {
  if (options.precision != passes::Precision::kFloat32)
    fail(OW_INVALID_ARGUMENT, "a LiteRT model runs in the precision that its file states");
  ir::Graph graph = litert::read_model(bytes);
  inputs_ = ports_of(graph, graph.inputs);
  outputs_ = ports_of(graph, graph.outputs);
  fix_shapes(options.shapes);
  litert_ = std::make_unique<LitertModel>(std::move(graph), options.users);
}

std::shared_ptr<const Program> Model::compile(ir::Graph graph) const {
  return std::make_shared<Program>(
      optimised(std::move(graph), options_, {.precision = precision_, .widens_halves = true}),
      options_);
}

std::shared_ptr<const Program> Model::variant_for(std::span<const Array> inputs) const {
  constexpr size_t kMostVariants = 4;
  const auto suits = [](const Array& fixed, const Array& given) {
    return fixed.type == given.type && (!fixed.data || has_values(given.view(), fixed.data.get()));
  };
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(variants_, [&](const Variant& each) {
    return std::ranges::equal(each.inputs, inputs, suits);
  });
  if (found != variants_.end()) {
    variants_.splice(variants_.begin(), variants_, found);
    return found->program;
  }
  Variant variant;
  for (const Array& input : inputs) variant.inputs.push_back({input.type});
  while (!variant.program) {
    try {
      variant.program = compile(document_->translate(variant.inputs));
    } catch (const onnx::Unsettled& unsettled) {
      if (unsettled.inputs.empty())
        fail(OW_INTERNAL_ERROR, "{} still lacks a shape", unsettled.origin);
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (unsettled.inputs.contains(inputs_[i].name))
          variant.inputs[i] = Array::copy_of(inputs[i].view());
      }
    }
  }
  if (variants_.size() == kMostVariants) variants_.pop_back();
  return variants_.emplace_front(std::move(variant)).program;
}

void Model::check(std::span<const Array> inputs, std::span<const Array> into) const {
  if (inputs.size() != inputs_.size())
    fail(OW_INVALID_ARGUMENT, "the model takes {} ({}), not {}", counted(inputs_.size(), "input"),
         describe_all(inputs_), inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!takes(inputs_[i], inputs[i].type))
      fail(OW_INVALID_ARGUMENT, "the input {} takes {}, not {}", inputs_[i].name,
           describe(inputs_[i]), describe(inputs[i].type));
  }
  for (size_t i = 0; i < into.size(); ++i) {
    const auto is_shared = [&](const Array& other) { return overlap(into[i], other); };
    if (std::ranges::any_of(inputs, is_shared) || std::ranges::any_of(into.first(i), is_shared))
      fail(OW_INVALID_ARGUMENT, "the array for the output {} overlaps an input or another output",
           outputs_[i].name);
  }
}

std::vector<Array> Model::run(std::vector<Array> inputs, std::span<const Array> into,
                              Profile* profile) const {
  check(inputs, into);
  const auto owned = [&](size_t output, const ir::Type& type) {
    if (into[output].data && into[output].type != type)
      fail(OW_INVALID_ARGUMENT, "the output {} is {}, but the array for it is {}",
           outputs_[output].name, describe(type), describe(into[output].type));
    return into[output];
  };
  if (litert_) {
    for (size_t i = 0; i < into.size(); ++i) owned(i, outputs_[i].type);
    std::vector<Array> outputs = litert_->run(inputs, profile);
    for (size_t i = 0; i < into.size(); ++i) {
      if (!into[i].data) continue;
      std::memcpy(into[i].data.get(), outputs[i].data.get(), into[i].type.bytes());
      outputs[i] = into[i];
    }
    return outputs;
  }
  const std::shared_ptr<const Program> program = program_ ? program_ : variant_for(inputs);
  std::optional<ThreadPool::Burst> burst;
  if (options_.threads > 1) burst.emplace(ThreadPool::shared());
  RunRequest request = {.profile = profile};
  if (!into.empty()) request.owned_output = owned;
  return program->run(std::move(inputs), request);
}

void Model::reset() const {
  if (litert_) litert_->reset();
}

const Program& Model::program() const {
  if (litert_)
    fail(OW_UNSUPPORTED,
         "a LiteRT model is run from its own file, or made into C by opwright convert");
  if (!program_)
    fail(OW_UNSUPPORTED,
         "the model is compiled only when it runs, since {}. Fixing the shapes, with --shape or "
         "shapes=, may settle that",
         obstacle_);
  return *program_;
}

void Model::save(const std::string& path) const {
  formats::write_owm(path, inputs_, outputs_, program().graph());
}

}  // namespace opwright::engine
