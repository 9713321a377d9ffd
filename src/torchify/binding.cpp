#include "torchify/binding.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "toolchain/text.h"
#include "torchify/launch_code.h"

namespace opwright::torchify {
namespace {

using Strings = std::vector<std::string>;

std::string joined(const Strings& parts, std::string_view separator = ", ") {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::vector<const Buffer*> tensors_of(const Operator& op, bool (Buffer::*is_wanted)() const) {
  std::vector<const Buffer*> tensors;
  for (const Buffer& buffer : op.buffers) {
    if ((buffer.*is_wanted)()) tensors.push_back(&buffer);
  }
  return tensors;
}

std::string python_value(const Scalar& scalar) {
  if (scalar.type->name == "bool") return scalar.initial.number == 0 ? "False" : "True";
  const bool looks_whole = scalar.initial.formula.find_first_of(".e") == std::string::npos;
  return scalar.initial.formula + (scalar.type->is_floating() && looks_whole ? ".0" : "");
}

std::string product_of(const std::vector<Dimension>& shape, const Dimension* except = nullptr) {
  Strings factors;
  for (const Dimension& dimension : shape) {
    if (&dimension != except) factors.push_back(dimension.value.formula);
  }
  if (factors.empty()) return "1";
  if (factors.size() > 1) factors[0] = "c10::SymInt(" + factors[0] + ")";
  return joined(factors, " * ");
}

std::string shape_text(const Buffer& tensor) {
  Strings sizes;
  for (const Dimension& dimension : tensor.shape)
    sizes.push_back(dimension.value.is_known()
                        ? toolchain::replace_all(dimension.value.formula, "sizes.", "")
                        : "?");
  return "[" + joined(sizes) + "]";
}

size_t free_count(const Buffer& tensor) {
  return std::ranges::count_if(tensor.shape,
                               [](const Dimension& dimension) { return !dimension.size.empty(); });
}

// Its last dimensions must be there, and the first of the shape stands for all before them.
bool is_taken_by_dimensions(const Buffer& input) { return free_count(input) > 1; }

// Takes each size from the first input that has it.
std::string size_statements(const Operator& op) {
  std::string text;
  Names known;
  for (const Buffer* input : tensors_of(op, &Buffer::is_input)) {
    const size_t rank = input->shape.size();
    if (is_taken_by_dimensions(*input))
      text += fmt::format("  check_rank(kName, {0}, \"{0}\", {1}, \"{2}\");\n", input->name, rank,
                          shape_text(*input));
    for (size_t i = 0; i < rank; ++i) {
      const Dimension& dimension = input->shape[i];
      if (dimension.size.empty() || !known.insert(dimension.size).second) continue;
      const std::string others =
          input->has_known_shape() ? product_of(input->shape, &dimension) : "1";
      const std::string value = is_taken_by_dimensions(*input)
                                    ? fmt::format("extent({}, {}, {})", input->name, i, rank)
                                    : fmt::format("{}.sym_numel(){}", input->name,
                                                  others == "1" ? "" : " / (" + others + ")");
      text += fmt::format("  sizes.{} = {};\n", dimension.size, value);
    }
  }
  return text;
}

std::string shape_checks(const Operator& op) {
  std::string text;
  for (const Buffer* input : tensors_of(op, &Buffer::is_input)) {
    Strings sizes;
    for (const Dimension& dimension : input->shape) sizes.push_back(dimension.value.formula);
    const std::string subject = fmt::format("kName, {0}, \"{0}\"", input->name);
    if (!input->like.empty()) {
      text += fmt::format("  check_same_shape({0}, {1}, \"{1}\");\n", subject, input->like);
    } else if (input->has_known_shape()) {
      text += fmt::format(
          "  check_{}({}, {}, \"{}\");\n", input->checks_dimensions ? "shape" : "count", subject,
          input->checks_dimensions ? "{" + joined(sizes) + "}" : product_of(input->shape),
          shape_text(*input));
    }
  }
  for (const Size& size : op.sizes) {
    if (size.multiple > 1)
      text += fmt::format("  check_multiple(kName, sizes.{0}, \"{0}\", {1});\n", size.name,
                          size.multiple);
  }
  return text;
}

std::string output_expression(const Operator& op, const Buffer& output) {
  const std::vector<const Buffer*> inputs = tensors_of(op, &Buffer::is_input);
  const std::string options =
      fmt::format("{}.options().dtype(at::{})", inputs[0]->name, output.type->constant);
  const std::string& twin = output.is_input() ? output.name : output.like;
  if (!twin.empty()) return fmt::format("at::empty_symint({}.sym_sizes(), {})", twin, options);
  if (!output.has_known_shape()) return fmt::format("Output(at::{})", output.type->constant);

  Strings sizes;
  for (const Dimension& dimension : output.shape) sizes.push_back(dimension.value.formula);
  for (const Buffer* input : inputs) {
    if (!is_taken_by_dimensions(*input) || input->shape[0].size.empty() ||
        input->shape[0].size != output.shape[0].size)
      continue;
    sizes.erase(sizes.begin());
    return fmt::format("at::empty_symint(with_rows_of({}, {}, {{{}}}), {})", input->name,
                       input->shape.size(), joined(sizes), options);
  }
  return fmt::format("at::empty_symint(Shape{{{}}}, {})", joined(sizes), options);
}

}  // namespace

std::string schema_of(const Operator& op) {
  Strings parameters;
  for (const Buffer* input : tensors_of(op, &Buffer::is_input))
    parameters.push_back("Tensor " + input->name);
  for (const Scalar& scalar : op.scalars) {
    const char* type = scalar.type->is_floating()    ? "float"
                       : scalar.type->name == "bool" ? "bool"
                                                     : "int";
    parameters.push_back(fmt::format("{} {}{}", type, scalar.name,
                                     scalar.initial.is_known() ? "=" + python_value(scalar) : ""));
  }
  const Strings results(tensors_of(op, &Buffer::is_output).size(), "Tensor");
  return fmt::format("{}({}) -> {}", op.name, joined(parameters),
                     results.size() == 1 ? "Tensor" : "(" + joined(results) + ")");
}

std::vector<std::string> describe_tensors(const Operator& op) {
  Strings lines;
  for (const Buffer& buffer : op.buffers) {
    if (buffer.type == nullptr) continue;
    const char* role = !buffer.is_output() ? "input"
                       : buffer.is_input() ? "input and output"
                                           : "output";
    const std::string shape =
        buffer.like.empty() ? shape_text(buffer) : "shaped like " + buffer.like;
    lines.push_back(fmt::format("{} {}: {} {}", role, buffer.name, buffer.type->name, shape));
  }
  for (const Size& size : op.sizes)
    lines.push_back(size.multiple > 1
                        ? fmt::format("{} is any multiple of {}", size.name, size.multiple)
                        : size.name + " is free");
  if (op.sizes.empty())
    lines.emplace_back("the sizes are fixed: the launch does not follow the inputs");
  return lines;
}

Values binding_values(const Operator& op) {
  Values values = {{"SCHEMA", schema_of(op)},
                   {"SIZES", size_statements(op)},
                   {"SHAPE_CHECKS", shape_checks(op)}};
  Strings parameters;
  Strings arguments;
  Strings given;
  for (const Buffer* input : tensors_of(op, &Buffer::is_input)) {
    parameters.push_back("const at::Tensor& " + input->name);
    arguments.push_back(input->name);
    values["TYPE_CHECKS"] += fmt::format("  check_type(kName, {0}, \"{0}\", at::{1});\n",
                                         input->name, input->type->constant);
    values["INPUTS"] += fmt::format("{}{{{}, \"{}\"}}", values["INPUTS"].empty() ? "" : ", ",
                                    input->name, input->name);
  }
  for (const Size& size : op.sizes) {
    values["SIZE_FIELDS"] += fmt::format("  c10::SymInt {};\n", size.name);
    values["GIVEN_FIELDS"] += fmt::format("  int64_t {};\n", size.name);
    given.push_back(fmt::format("sizes.{}.guard_int(__FILE__, __LINE__)", size.name));
  }
  for (const Scalar& scalar : op.scalars) {
    parameters.push_back(carrier_of(scalar) + " " + scalar.name);
    arguments.push_back(scalar.name);
    given.push_back(scalar.name);
    values["GIVEN_FIELDS"] += fmt::format("  {} {};\n", carrier_of(scalar), scalar.variable);
    if (!scalar.type->is_floating()) {
      values["SIZE_FIELDS"] += fmt::format("  c10::SymInt {};\n", scalar.variable);
      values["SIZES"] = fmt::format("  sizes.{} = int64_t{{{}}};\n", scalar.variable, scalar.name) +
                        values["SIZES"];
    }
  }
  Strings outputs;
  Strings results;
  for (const Buffer* output : tensors_of(op, &Buffer::is_output)) {
    results.push_back(fmt::format("call.result({})", outputs.size()));
    outputs.push_back(output_expression(op, *output));
  }
  for (const char* key : {"SIZE_FIELDS", "GIVEN_FIELDS"}) values[key];
  values["PARAMETERS"] = joined(parameters);
  values["ARGUMENTS"] = joined(arguments);
  values["GIVEN"] = joined(given);
  values["OUTPUTS"] = joined(outputs, ",\n                ");
  values["RESULTS"] = results.size() == 1 ? results[0] : "{" + joined(results) + "}";
  values["RESULT"] = results.size() == 1
                         ? "at::Tensor"
                         : "std::tuple<" + joined(Strings(results.size(), "at::Tensor")) + ">";
  return values;
}

Values test_values(const Operator& op) {
  const auto ordinal = [](const std::optional<size_t>& copy) {
    return copy ? std::to_string(*copy) : "None";
  };
  Values values = {{"TEST_INPUTS", ""}, {"TEST_OUTPUTS", ""}};
  for (const Buffer* input : tensors_of(op, &Buffer::is_input)) {
    Strings sizes;
    for (const Dimension& dimension : input->shape)
      sizes.push_back(
          dimension.example
              ? Value::of(*dimension.example).formula
              : '"' + (dimension.size.empty() ? "size of " + input->name : dimension.size) + '"');
    if (!input->has_known_shape())
      sizes = {"\"size of " + (input->like.empty() ? input->name : input->like) + '"'};
    values["TEST_INPUTS"] +=
        fmt::format("    Input(\"{}\", torch.{}, [{}], copy={}),\n", input->name, input->type->name,
                    joined(sizes), ordinal(input->copy_in));
  }
  for (const Buffer* output : tensors_of(op, &Buffer::is_output))
    values["TEST_OUTPUTS"] += fmt::format("    Output(\"{}\", torch.{}, copy={}),\n", output->name,
                                          output->type->name, ordinal(output->copy_out));
  Strings required;
  for (const Scalar& scalar : op.scalars) {
    if (!scalar.initial.is_known())
      required.emplace_back(scalar.type->name == "bool" ? "True" : "1");
  }
  values["TEST_SCALARS"] = joined(required);
  values["HAS_FREE_SIZES"] = op.sizes.empty() ? "False" : "True";
  return values;
}

}  // namespace opwright::torchify
