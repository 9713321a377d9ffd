#include "opwright/model.h"

#include "api/handles.h"
#include "api/interruptible.h"
#include "engine/model.h"
#include "oplib/graph_operator.h"

using opwright::fail;
using opwright::api::await_arrays;
using opwright::api::guarded;
using opwright::api::releasing;
using opwright::api::required;
using opwright::formats::Bytes;
using opwright::formats::ModelPort;
namespace engine = opwright::engine;
namespace ir = opwright::ir;

namespace {

class Ports {
 public:
  explicit Ports(const std::vector<ModelPort>& all) {
    for (const ModelPort& port : all) {
      std::vector<const char*>& names = size_names_.emplace_back();
      for (const std::string& name : port.size_names) names.push_back(name.c_str());
      ports_.push_back({port.name.c_str(), descriptions_.emplace_back(describe(port)).c_str(),
                        port.type.dtype, port.has_rank ? static_cast<int32_t>(names.size()) : -1,
                        port.type.dims.data(), names.data()});
    }
  }

  const ow_model_port* at(size_t index) const {
    return index < ports_.size() ? &ports_[index] : nullptr;
  }

 private:
  std::deque<std::string> descriptions_;
  std::deque<std::vector<const char*>> size_names_;
  std::vector<ow_model_port> ports_;
};

engine::ModelOptions options_of(const ow_model_options* given) {
  if (given == nullptr) return {};
  // Callers of the first release know no field behind this one.
  if (given->size < offsetof(ow_model_options, shape_count) + sizeof(size_t))
    fail(OW_INVALID_ARGUMENT, "the options' size must be that of their structure");
  if (given->precision != OW_PRECISION_FLOAT32 && given->precision != OW_PRECISION_BFLOAT16)
    fail(OW_INVALID_ARGUMENT, "the precision is not known");
  engine::ModelOptions options = {given->threads,
                                  static_cast<opwright::passes::Precision>(given->precision)};
  for (size_t i = 0; given->library != nullptr && i < given->library->operators.size(); ++i)
    options.users.add(for_graphs(*given->library->operators[i].op));
  for (const ow_named_shape& shape : required(given->shapes, given->shape_count)) {
    const std::span<const int64_t> dims = required(shape.dims, shape.rank);
    options.shapes[&required(shape.name)] = {dims.begin(), dims.end()};
  }
  return options;
}

ir::Array callers_array(const ow_tensor& tensor, const ModelPort& output) {
  if (tensor.data == nullptr) return {};
  required(tensor.dims, tensor.rank);
  ir::Array array = {ir::Type::of(tensor), {std::shared_ptr<void>(), tensor.data}};
  if (!opwright::is_dense(tensor) || !array.is_aligned() ||
      (tensor.flags & OW_TENSOR_READ_ONLY) != 0)
    fail(OW_INVALID_ARGUMENT, "the array for the output {} must be dense, aligned and writable",
         output.name);
  return array;
}

}  // namespace

struct ow_model {
  ow_model(const Bytes& bytes, const std::string& path, const ow_model_options* options)
      : model(bytes, path, options_of(options)), inputs(model.inputs()), outputs(model.outputs()) {}

  engine::Model model;
  Ports inputs;
  Ports outputs;
};

ow_status ow_model_load(const char* path, const ow_model_options* options, ow_model** model) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    ow_model*& result = required(model);
    required(path);
    result = new ow_model(Bytes::of_file(path), path, options);
  });
}

ow_status ow_model_load_bytes(const void* bytes, size_t count, const ow_model_options* options,
                              ow_model** model) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    ow_model*& result = required(model);
    result = new ow_model(Bytes::copy_of({&required(static_cast<const char*>(bytes)), count}), "",
                          options);
  });
}

void ow_model_destroy(ow_model* model) {
  releasing([&] { delete model; });
}

size_t ow_model_input_count(const ow_model* model) {
  return model != nullptr ? model->model.inputs().size() : 0;
}
size_t ow_model_output_count(const ow_model* model) {
  return model != nullptr ? model->model.outputs().size() : 0;
}
const ow_model_port* ow_model_input(const ow_model* model, size_t index) {
  return model != nullptr ? model->inputs.at(index) : nullptr;
}
const ow_model_port* ow_model_output(const ow_model* model, size_t index) {
  return model != nullptr ? model->outputs.at(index) : nullptr;
}

ow_status ow_model_run(const ow_model* model, const ow_array* const* inputs, size_t count,
                       const ow_tensor* into, ow_array** outputs) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    const engine::Model& loaded = required(model).model;
    required(outputs);
    std::vector<ir::Array> owned;
    for (size_t i = 0; into != nullptr && i < loaded.outputs().size(); ++i)
      owned.push_back(callers_array(into[i], loaded.outputs()[i]));
    for (ir::Array& output : loaded.run(await_arrays(inputs, count), owned))
      *outputs++ = new ow_array{{std::move(output)}};
  });
}

ow_status ow_model_reset(const ow_model* model) {
  return releasing([&] { required(model).model.reset(); });
}

ow_status ow_model_profile(const ow_model* model, const ow_array* const* inputs, size_t count,
                           const char** table, const char** trace) {
  return guarded([&] {
    const opwright::api::Interruptible waiting;
    engine::Profile profile;
    required(model).model.run(await_arrays(inputs, count), {}, &profile);
    opwright::api::hand_over(profile, table, trace);
  });
}

ow_status ow_model_graph(const ow_model* model, ow_graph** graph) {
  return releasing([&] {
    ow_graph*& result = required(graph);
    const engine::Program& program = required(model).model.program();
    result = new ow_graph{{program.shared_from_this(), &program.graph()}};
  });
}

ow_status ow_model_save(const ow_model* model, const char* path) {
  return releasing([&] { required(model).model.save(&required(path)); });
}

ow_status ow_model_inspect(const char* path, const ow_model_options* options, const char** text,
                           int* is_supported) {
  return guarded([&] {
    required(path);
    bool loads = false;
    required(text) =
        opwright::api::keep_text(inspect(Bytes::of_file(path), path, options_of(options), loads));
    required(is_supported) = loads ? 1 : 0;
  });
}

const char* ow_onnx_operators(void) {
  return opwright::api::keep_text(opwright::onnx::describe_translations());
}
