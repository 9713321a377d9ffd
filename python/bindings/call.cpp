#include "call.h"

#include <list>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "arrays.h"
#include "errors.h"
#include "gil.h"
#include "values.h"

namespace opwright::python {
namespace {

bool is_list(nb::handle object) {
  return nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
}

bool is_given(nb::handle object) { return object.is_valid() && !object.is_none(); }

class Call {
 public:
  explicit Call(const ow_operator* op)
      : op_(op),
        definition_(*ow_operator_definition(op)),
        parameter_count_(definition_.input_count + definition_.attribute_count),
        objects_(parameter_count_ + definition_.output_count),
        ports_(definition_.input_count + definition_.output_count),
        attributes_(definition_.attribute_count) {}

  void bind(const nb::args& positional, const nb::kwargs& named) {
    if (positional.size() > parameter_count_)
      refuse("it was given " + std::to_string(positional.size()) + " arguments");
    for (size_t i = 0; i < positional.size(); ++i) objects_[i] = positional[i];
    if (named.empty()) return;
    for (const auto [key, value] : named) {
      const std::string_view name = nb::borrow<nb::str>(key).c_str();
      size_t index = 0;
      while (index < parameter_count_ && name != parameter_name(index)) ++index;
      if (index < parameter_count_ && objects_[index].is_valid())
        refuse(std::string(name) + " was given twice");
      if (index < parameter_count_) {
        objects_[index] = nb::borrow(value);
      } else if (name == "out" || name == "out_") {
        bind_outputs(value);
      } else {
        refuse("it has no argument " + std::string(name));
      }
    }
  }

  nb::object run() {
    for (size_t i = 0; i < definition_.input_count; ++i)
      ports_[i] = read_port("input", definition_.inputs[i], objects_[i]);
    for (size_t i = 0; i < attributes_.size(); ++i)
      attributes_[i] =
          read_attribute(definition_.attributes[i], objects_[definition_.input_count + i]);
    bool lacks_output = false;
    for (size_t i = 0; i < definition_.output_count; ++i) {
      output_port(i) = read_port("output", definition_.outputs[i], output(i));
      lacks_output |= !is_given(output(i));
    }
    const ow_call call = {ports_.data(), attributes_.data(),
                          ports_.data() + definition_.input_count};
    if (lacks_output) make_outputs(call);

    check(without_gil([&] { return ow_operator_run(op_, &call); }));
    return results();
  }

 private:
  const char* parameter_name(size_t index) const {
    return index < definition_.input_count
               ? definition_.inputs[index].name
               : definition_.attributes[index - definition_.input_count].name;
  }
  nb::object& output(size_t index) { return objects_[parameter_count_ + index]; }
  ow_tensors& output_port(size_t index) { return ports_[definition_.input_count + index]; }

  [[noreturn]] void refuse(const std::string& cause) const {
    const std::string_view description = ow_operator_description(op_);
    raise("InvalidArgumentError", std::string(definition_.name) + ": " + cause +
                                      ". The operator is " +
                                      std::string(description.substr(0, description.find('\n'))));
  }

  void bind_outputs(nb::handle out) {
    if (out.is_none()) return;
    const size_t count = definition_.output_count;
    const bool is_bare = !is_list(out) || (count == 1 && definition_.outputs[0].arity == OW_LIST);
    const size_t given = is_bare ? 1 : nb::len(out);
    if (given != count)
      refuse("out has " + std::to_string(given) + " entries, but takes one for each output");
    for (size_t i = 0; i < count; ++i) output(i) = is_bare ? nb::borrow(out) : nb::object(out[i]);
  }

  const ow_tensor& view(const char* role, const ow_port_def& port, nb::handle array) {
    try {
      return views_.emplace_back(array).tensor();
    } catch (const std::invalid_argument& error) {
      refuse(std::string("the ") + role + " " + port.name +
             " takes NumPy or DLPack arrays on the CPU, not " + error.what());
    }
  }

  ow_tensors read_port(const char* role, const ow_port_def& port, nb::handle object) {
    if (!is_given(object)) return {};
    if (port.arity != OW_LIST) return {&view(role, port, object), 1};
    if (!is_list(object))
      refuse(std::string("the ") + role + " " + port.name + " takes a list of arrays");
    std::vector<ow_tensor>& tensors = lists_.emplace_back();
    for (const nb::handle array : object) tensors.push_back(view(role, port, array));
    return {tensors.data(), tensors.size()};
  }

  ow_value read_attribute(const ow_attribute_def& attribute, nb::handle object) {
    if (!is_given(object)) return {};
    const ow_value value = values_.read(object, attribute.fallback.kind);
    if (value.kind == OW_VALUE_ABSENT)
      refuse(std::string("the attribute ") + attribute.name + " cannot be " +
             nb::repr(object).c_str());
    return value;
  }

  void make_outputs(const ow_call& call) {
    std::vector<ow_tensor_type> types(definition_.output_count);
    check(ow_operator_infer(op_, &call, types.data()));
    for (size_t i = 0; i < types.size(); ++i) {
      if (is_given(output(i))) continue;
      if (const int32_t input = types[i].updated_input; input >= 0) {
        output(i) = objects_[input].is_valid() ? objects_[input] : nb::none();
        output_port(i) = ports_[input];
        continue;
      }
      output(i) = new_array(types[i].dtype, types[i].shape);
      ArrayView& fresh = views_.emplace_back(output(i));
      fresh.mark_fresh();
      output_port(i) = {&fresh.tensor(), 1};
    }
  }

  nb::object results() {
    if (definition_.output_count == 0) return nb::none();
    if (definition_.output_count == 1) return output(0);
    nb::list all;
    for (size_t i = 0; i < definition_.output_count; ++i) all.append(output(i));
    return nb::tuple(all);
  }

  const ow_operator* op_;
  const ow_operator_def& definition_;
  size_t parameter_count_;
  std::vector<nb::object> objects_;  // inputs, attributes, outputs
  std::vector<ow_tensors> ports_;
  std::vector<ow_value> attributes_;
  std::list<ArrayView> views_;
  std::list<std::vector<ow_tensor>> lists_;
  ValueStore values_;
};

}  // namespace

nb::object call_operator(const ow_operator* op, const nb::args& positional,
                         const nb::kwargs& named) {
  Call call(op);
  call.bind(positional, named);
  return call.run();
}

}  // namespace opwright::python
