#include "cli/models.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <random>
#include <utility>

#include "base/elements.h"
#include "formats/numpy.h"

namespace opwright::cli {
namespace {

namespace fs = std::filesystem;

ow::Tensor tensor_of(const ir::Array& array) { return ow::Tensor(array.view(), array.data); }

ow::Shape shape_in(std::string_view text, const std::string& option) {
  ow::Shape shape;
  while (!text.empty()) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc() || (end != text.end() && *end != ',' && *end != 'x'))
      fail(OW_INVALID_ARGUMENT, "--shape takes NAME=SIZE,..., not '{}'", option);
    text = {std::min(end + 1, text.end()), text.end()};
  }
  return shape;
}

}  // namespace

ow::ModelOptions ModelRequest::options() const {
  ow::ModelOptions all = {
      threads, precision == "bf16" ? OW_PRECISION_BFLOAT16 : OW_PRECISION_FLOAT32, libraries};
  for (const std::string& option : shapes) {
    const size_t equals = option.rfind('=');
    all.shapes[option.substr(0, equals)] = shape_in(
        equals == std::string::npos ? "?" : std::string_view(option).substr(equals + 1), option);
  }
  return all;
}

bool ModelRequest::names_model() const {
  std::string ending = fs::path(path).extension().string();
  std::ranges::transform(ending, ending.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return ending == ".onnx" || ending == ".owm" || ending == ".tflite" || !inputs.empty() ||
         !output.empty() || !libraries.empty() || !shapes.empty() || threads != 0 ||
         precision != "float32";
}

void refuse_to_replace(const ModelRequest& request) {
  std::vector<std::string> sources = request.inputs;
  sources.push_back(request.path);
  for (const std::string& source : sources) {
    std::error_code ignored;
    if (fs::equivalent(source, request.output, ignored) ||
        fs::equivalent(source.substr(source.find('=') + 1), request.output, ignored))
      fail(OW_INVALID_ARGUMENT, "the output would replace {}", source);
  }
}

std::vector<std::string> run_arguments(const ModelRequest& request) {
  std::vector<std::string> all = {"run", fs::absolute(request.path).string(), "--precision",
                                  request.precision};
  const auto add = [&](const char* option, const std::string& value) {
    all.insert(all.end(), {option, value});
  };
  for (const std::string& each : request.inputs) add("--input", each);
  for (const std::string& each : request.libraries) add("--ops", each);
  for (const std::string& each : request.shapes) add("--shape", each);
  if (!request.output.empty()) add("--output", request.output);
  if (request.threads != 0) add("--threads", std::to_string(request.threads));
  return all;
}

ow::Model::Tensors read_inputs(const ModelRequest& request, const ow::Model& model) {
  ow::Model::Tensors tensors;
  for (const std::string& option : request.inputs) {
    std::error_code ignored;
    const size_t equals = fs::exists(option, ignored) ? std::string::npos : option.find('=');
    const std::string path = option.substr(equals + 1);
    const formats::Bytes file = formats::Bytes::of_file(path);
    const auto arrays = formats::about(path, [&] { return formats::read_arrays(file.all()); });
    if (equals != std::string::npos && arrays.size() != 1)
      fail(OW_INVALID_ARGUMENT, "{} has {} arrays, so it cannot be one input", path, arrays.size());
    for (const auto& [stored_name, array] : arrays) {
      // Arrays that were saved with no names, or with numbers, go by their order.
      const bool is_numbered =
          stored_name == fmt::format("input_{}", tensors.size()) &&
          std::ranges::count(model.inputs(), stored_name, &ow_model_port::name) == 0;
      const bool is_next = tensors.size() < model.inputs().size() &&
                           (stored_name.empty() || is_numbered ||
                            stored_name == fmt::format("arr_{}", tensors.size()));
      const std::string name = equals != std::string::npos ? option.substr(0, equals)
                               : is_next                   ? model.inputs()[tensors.size()].name
                               : stored_name.empty()       ? "for " + path
                                                           : stored_name;
      if (!tensors.emplace(name, tensor_of(array)).second)
        fail(OW_INVALID_ARGUMENT, "the input {} is given twice", name);
    }
  }
  return tensors;
}

ow::Model::Tensors sample_inputs(const ModelRequest& request, const ow::Model& model) {
  if (!request.inputs.empty()) return read_inputs(request, model);
  std::mt19937 generator;
  std::normal_distribution<double> normal;
  ow::Model::Tensors tensors;
  for (const ow_model_port& port : model.inputs()) {
    if (port.rank < 0 || port.dtype == OW_DTYPE_UNDEFINED)
      fail(OW_INVALID_ARGUMENT, "the input {} has no stated type or shape; give it with --input",
           port.name);
    ir::Type type = {port.dtype, {port.dims, port.dims + port.rank}};
    std::ranges::replace(type.dims, ir::kUnknown, 1);
    const ir::Array array = ir::Array::make(type);
    for (int64_t i = 0, count = ir::count_of(type.dims); i < count; ++i)
      store(array.view(), i, kind_of(type.dtype) == Kind::kReal ? normal(generator) : 1.0);
    tensors.emplace(port.name, tensor_of(array));
  }
  return tensors;
}

std::string describe_error(const ModelRequest& request, const ow::Model& model) {
  ow::ModelOptions options = request.options();
  if (std::exchange(options.precision, OW_PRECISION_FLOAT32) == OW_PRECISION_FLOAT32) return {};
  const ow::Model::Tensors inputs = sample_inputs(request, model);
  const ow::Model::Tensors found = model.run(inputs);
  std::string text;
  for (const auto& [name, wanted] : ow::Model(request.path, options).run(inputs)) {
    const bool has_same_shape = found.at(name).type().shape == wanted.type().shape;
    double largest = 0;
    double distance = has_same_shape ? 0 : INFINITY;
    for (int64_t i = 0, count = has_same_shape ? ir::count_of(wanted.type().shape) : 0; i < count;
         ++i) {
      const double value = real_at(wanted.view(), i);
      if (!std::isfinite(value)) continue;
      const double gap = std::abs(real_at(found.at(name).view(), i) - value);
      largest = std::max(largest, std::abs(value));
      distance = std::max<double>(distance, std::isnan(gap) ? INFINITY : gap);
    }
    text += fmt::format("bf16 error of {}: {:.2g} of its largest value in float32, on {} inputs\n",
                        name, distance == 0 ? 0 : distance / largest,
                        request.inputs.empty() ? "made-up" : "these");
  }
  return text;
}

}  // namespace opwright::cli
