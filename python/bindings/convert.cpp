#include "opwright/cpp/convert.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "errors.h"
#include "graphs.h"

namespace opwright::python {
namespace {

using ow::aot::Node;
using ow::aot::Operand;
using ow::aot::Option;
using ow::aot::RegistryContext;
using Held = std::shared_ptr<nb::object>;

// What a plug-in raised that is no opwright.Error. convert() raises it again, with its traceback.
thread_local std::exception_ptr foreign_exception;

template <typename Function>
auto in_python(Function function) {
  const nb::gil_scoped_acquire gil;
  try {
    return function();
  } catch (const nb::python_error& error) {
    if (!error.matches(error_class("Error"))) {
      foreign_exception = std::current_exception();
      throw;
    }
    throw ow::Error(
        error.matches(error_class("UnsupportedError")) ? OW_UNSUPPORTED : OW_INVALID_ARGUMENT,
        bytes_of(nb::str(error.value())));
  }
}

nb::bytes as_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

std::string plain(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::object object_of(const Option& option) {
  if (const auto* text = std::get_if<std::string>(&option)) return text_of(*text);
  return std::visit([](const auto& value) { return nb::cast(value); }, option);
}

// `kind` is an index among Option's types.
template <size_t Index = 0>
nb::object typed_option(const Node& node, const std::string& name, size_t kind) {
  if constexpr (Index + 1 < std::variant_size_v<Option>) {
    if (kind != Index) return typed_option<Index + 1>(node, name, kind);
  }
  return object_of(node.option<std::variant_alternative_t<Index, Option>>(name));
}

// Each as the fields of opwright.aot.Operand.
nb::list describe_operands(const std::vector<Operand>& operands) {
  nb::list all;
  for (const Operand& each : operands) {
    all.append(nb::make_tuple(text_of(each.name), each.enumerator, each.c_type,
                              ow_dtype_name(each.dtype), nb::tuple(nb::cast(each.shape)),
                              each.bytes,
                              each.values ? nb::object(as_bytes(*each.values)) : nb::none(),
                              nb::tuple(nb::cast(each.scales)),
                              nb::tuple(nb::cast(each.zero_points)), each.quantised_axis));
  }
  return all;
}

class PythonOperator : public ow::aot::AotOperator {
 public:
  explicit PythonOperator(Held resolver) : resolver_(std::move(resolver)) {}

  bool has_init() const override { return has_init_; }

  void resolve() override {
    in_python([&] {
      const Held* parsed = find_options<Held>();
      const nb::object result = (*resolver_)(Node(node()), parsed ? **parsed : nb::none());
      emitter_ = hold<nb::object>(nb::object(result[0]));
      has_init_ = nb::cast<bool>(result[1]);
      for (const nb::handle bytes : result[2]) add_scratch(nb::cast<size_t>(bytes));
      for (const nb::handle bytes : result[3]) add_state(nb::cast<size_t>(bytes));
      for (const nb::handle input : result[4]) may_overwrite(nb::cast<size_t>(input));
    });
  }

  void emit() override {
    in_python([&] {
      for (const nb::handle file : (*emitter_)(Node(node())))
        write_file(bytes_of(nb::object(file[0])), bytes_of(nb::object(file[1])));
    });
  }

 private:
  Held resolver_;
  Held emitter_;
  bool has_init_ = true;
};

void register_parser(RegistryContext& context, const std::string& key, const nb::object& parse,
                     bool overwrite) {
  const auto parser = [held = hold<nb::object>(parse)](const Node& node) {
    return in_python([&] {
      const nb::object result = (*held)(Node(node));
      return ow::aot::AirOperator{bytes_of(nb::object(result[0])),
                                  hold<nb::object>(nb::object(result[1]))};
    });
  };
  context.register_parser(key, parser, overwrite);
}

void register_operator(RegistryContext& context, const std::string& key, const nb::object& resolve,
                       bool overwrite) {
  context.register_operator(
      key, [held = hold<nb::object>(resolve)] { return std::make_unique<PythonOperator>(held); },
      overwrite);
}

nb::object convert(const RegistryContext& context, const nb::bytes& path, const nb::bytes& yaml) {
  const ow::aot::AotConverter converter({plain(path), plain(yaml)}, context);
  try {
    return text_of(without_gil([&] { return converter.convert(); }));
  } catch (const ow::Error&) {
    if (foreign_exception) std::rethrow_exception(std::exchange(foreign_exception, nullptr));
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    throw;
  }
}

}  // namespace

void bind_convert(nb::module_& module) {
  module.def("custom_code_to_op_key", [](const nb::str& code) {
    return text_of(ow::aot::custom_code_to_op_key(bytes_of(code)));
  });
  nb::class_<Node>(module, "AotNode")
      .def("texts",
           [](const Node& node) {
             return nb::make_tuple(text_of(node.key), text_of(node.custom_code), node.target,
                                   node.prefix, node.name);
           })
      .def("custom_options", [](const Node& node) { return as_bytes(node.custom_options); })
      .def("operands",
           [](const Node& node) {
             return nb::make_tuple(describe_operands(node.inputs), describe_operands(node.outputs),
                                   describe_operands(node.scratch), describe_operands(node.state));
           })
      .def("option", &typed_option<>)
      .def("options", [](const Node& node) {
        nb::dict all;
        for (const auto& [name, option] : node.options()) all[text_of(name)] = object_of(option);
        return all;
      });
  nb::class_<RegistryContext>(module, "AotRegistry")
      .def(nb::init<bool>())
      .def("register_parser", &register_parser)
      .def("register_operator", &register_operator)
      .def("load_plugin", [](RegistryContext& context,
                             const nb::bytes& path) { context.load_plugin(plain(path)); })
      .def("freeze", &RegistryContext::freeze)
      .def("is_frozen", &RegistryContext::is_frozen)
      .def("parser_keys", &RegistryContext::parser_keys)
      .def("operator_keys", &RegistryContext::operator_keys)
      .def("convert", &convert);
}

}  // namespace opwright::python
