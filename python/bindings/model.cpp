#include "opwright/cpp/model.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>

#include "arrays.h"
#include "errors.h"
#include "graphs.h"

namespace opwright::python {
namespace {

using ow::Model;

std::string name_of(nb::handle key) {
  if (!nb::isinstance<nb::str>(key))
    raise("InvalidArgumentError", std::string("a name is a string, not ") + nb::repr(key).c_str());
  return bytes_of(key);
}

// The name, the data type, and for each axis its size and its name.
nb::list describe_ports(const Model::Ports& ports) {
  nb::list all;
  for (const ow_model_port& port : ports) {
    nb::list sizes;
    for (int32_t axis = 0; axis < port.rank; ++axis)
      sizes.append(nb::make_tuple(port.dims[axis], text_of(port.size_names[axis])));
    all.append(nb::make_tuple(text_of(port.name), ow_dtype_name(port.dtype),
                              port.rank < 0 ? nb::none() : nb::object(sizes)));
  }
  return all;
}

Model::Tensors tensors_of(const nb::dict& arrays) {
  Model::Tensors tensors;
  for (const auto& [key, array] : arrays) {
    const std::string name = name_of(key);
    tensors.emplace(name, tensor_of(array, "the input " + name));
  }
  return tensors;
}

std::vector<ow::Tensor> run(const Model& model, const nb::dict& inputs, const nb::dict& into) {
  const std::vector<ow::Tensor> ordered = model.in_order(tensors_of(inputs));
  std::deque<ArrayView> views;
  std::map<std::string, ow_tensor> owned;
  for (const auto& [key, array] : into) {
    try {
      owned[name_of(key)] = views.emplace_back(array).tensor();
    } catch (const std::invalid_argument& error) {
      raise("InvalidArgumentError", "the output " + name_of(key) +
                                        " takes a NumPy or DLPack array on the CPU, not " +
                                        error.what());
    }
  }
  return without_gil([&] { return model.run_in_order(ordered, owned); });
}

Model load(const nb::bytes& source, bool is_path, int threads, bool is_bfloat16,
           const std::vector<nb::bytes>& libraries,
           const std::map<std::string, ow::Shape>& shapes) {
  const ow::ModelOptions options = {threads,
                                    is_bfloat16 ? OW_PRECISION_BFLOAT16 : OW_PRECISION_FLOAT32,
                                    paths_of(libraries), shapes};
  const std::string_view bytes(source.c_str(), source.size());
  return without_gil([&] {
    return is_path ? Model(std::string(bytes), options)
                   : Model(bytes.data(), bytes.size(), options);
  });
}

}  // namespace

void bind_model(nb::module_& module) {
  module.def("load_model", &load);
  nb::class_<Model>(module, "Model")
      .def("inputs", [](const Model& model) { return describe_ports(model.inputs()); })
      .def("outputs", [](const Model& model) { return describe_ports(model.outputs()); })
      .def("run", &run)
      .def("reset", [](const Model& model) { without_gil([&] { model.reset(); }); })
      .def("compiled_graph", &Model::compiled_graph)
      .def("save",
           [](const Model& model, const nb::bytes& path) {
             const std::string plain = path.c_str();
             without_gil([&] { model.save(plain); });
           })
      .def("profile", [](const Model& model, const nb::dict& arrays) {
        const Model::Tensors inputs = tensors_of(arrays);
        const ow::Profile profile = without_gil([&] { return model.profile(inputs); });
        return nb::make_tuple(text_of(profile.table), profile.trace);
      });
}

}  // namespace opwright::python
