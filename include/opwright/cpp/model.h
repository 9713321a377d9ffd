#pragma once

#include <map>

#include "opwright/cpp/session.h"
#include "opwright/model.h"

namespace ow {

struct ModelOptions {
  int threads = 0;  // all that the process has
  ow_precision precision = OW_PRECISION_FLOAT32;
  std::vector<std::string> ops;         // files that `opwright build` has made
  std::map<std::string, Shape> shapes;  // for inputs whose shapes the file leaves open
};

struct Inspection {
  std::string text;
  bool is_supported;
};

// Copies share it. Thread-safe. model.h has each function's contract.
class Model {
 public:
  using Ports = std::vector<ow_model_port>;
  using Tensors = std::map<std::string, Tensor>;

  explicit Model(const std::string& path, const ModelOptions& options = {}) {
    ow_model* model = nullptr;
    check(ow_model_load(path.c_str(), Options(options).get(), &model));
    adopt(model);
  }

  Model(const void* bytes, size_t count, const ModelOptions& options) {
    ow_model* model = nullptr;
    check(ow_model_load_bytes(bytes, count, Options(options).get(), &model));
    adopt(model);
  }

  static Inspection inspect(const std::string& path, const ModelOptions& options = {}) {
    const char* text = nullptr;
    int is_supported = 0;
    check(ow_model_inspect(path.c_str(), Options(options).get(), &text, &is_supported));
    return {text, is_supported != 0};
  }

  const Ports& inputs() const { return inputs_; }
  const Ports& outputs() const { return outputs_; }

  // In the order of inputs(). Throws if one is missing or unknown.
  std::vector<Tensor> in_order(const Tensors& inputs) const {
    for (const auto& each : inputs) place_of(each.first, inputs_, "input");
    std::vector<Tensor> ordered;
    for (const ow_model_port& port : inputs_) {
      const auto found = inputs.find(port.name);
      if (found == inputs.end())
        refuse("the input " + std::string(port.name) + " is missing", inputs_);
      ordered.push_back(found->second);
    }
    return ordered;
  }

  // In the order of outputs(). Those that `into` names are written to the caller's memory.
  std::vector<Tensor> run_in_order(const std::vector<Tensor>& inputs,
                                   const std::map<std::string, ow_tensor>& into = {}) const {
    std::vector<ow_tensor> owned(into.empty() ? 0 : outputs_.size());
    for (const auto& each : into) owned[place_of(each.first, outputs_, "output")] = each.second;
    std::vector<ow_array*> arrays(outputs_.size());
    check(ow_model_run(model_.get(), Tensor::handles_of(inputs).data(), inputs.size(),
                       into.empty() ? nullptr : owned.data(), arrays.data()));
    return std::vector<Tensor>(arrays.begin(), arrays.end());
  }

  Tensors run(const Tensors& inputs, const std::map<std::string, ow_tensor>& into = {}) const {
    const std::vector<Tensor> ordered = run_in_order(in_order(inputs), into);
    Tensors named;
    for (size_t i = 0; i < ordered.size(); ++i) named.emplace(outputs_[i].name, ordered[i]);
    return named;
  }

  Profile profile(const Tensors& inputs) const {
    const char* table = nullptr;
    const char* trace = nullptr;
    check(ow_model_profile(model_.get(), Tensor::handles_of(in_order(inputs)).data(), inputs.size(),
                           &table, &trace));
    return {table, trace};
  }

  Graph compiled_graph() const {
    ow_graph* graph = nullptr;
    check(ow_model_graph(model_.get(), &graph));
    return Graph(graph);
  }

  void reset() const { check(ow_model_reset(model_.get())); }

  void save(const std::string& path) const { check(ow_model_save(model_.get(), path.c_str())); }

 private:
  struct Options {
    explicit Options(const ModelOptions& given) {
      std::vector<const char*> paths;
      paths.reserve(given.ops.size());
      for (const std::string& path : given.ops) paths.push_back(path.c_str());
      ow_library* opened = nullptr;
      if (!paths.empty()) check(ow_library_open(paths.data(), paths.size(), nullptr, &opened));
      if (opened != nullptr) library.reset(opened, &ow_library_close);
      for (const auto& each : given.shapes)
        shapes.push_back({each.first.c_str(), each.second.data(), each.second.size()});
      plain = {sizeof plain, given.threads, given.precision, opened, shapes.data(), shapes.size()};
    }

    const ow_model_options* get() const { return &plain; }

    std::shared_ptr<ow_library> library;
    std::vector<ow_named_shape> shapes;
    ow_model_options plain;
  };

  [[noreturn]] static void refuse(std::string text, const Ports& ports) {
    text += ports.empty() ? ". The model has none" : ". The model has:";
    for (const ow_model_port& port : ports)
      text += std::string("\n  ") + port.name + ": " + port.description;
    throw Error(OW_INVALID_ARGUMENT, text);
  }

  static size_t place_of(const std::string& name, const Ports& ports, const std::string& role) {
    for (size_t i = 0; i < ports.size(); ++i) {
      if (name == ports[i].name) return i;
    }
    refuse("there is no " + role + " " + name, ports);
  }

  void adopt(ow_model* model) {
    model_.reset(model, &ow_model_destroy);
    while (const ow_model_port* port = ow_model_input(model, inputs_.size()))
      inputs_.push_back(*port);
    while (const ow_model_port* port = ow_model_output(model, outputs_.size()))
      outputs_.push_back(*port);
  }

  std::shared_ptr<ow_model> model_;
  Ports inputs_;
  Ports outputs_;
};

}  // namespace ow
