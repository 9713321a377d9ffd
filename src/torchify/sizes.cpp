#include "torchify/sizes.h"

#include <algorithm>

#include "base/error.h"

namespace opwright::torchify {
namespace {

constexpr int kDeepestProduct = 16;

// Such a number says how the work is divided, and nothing about the data.
bool is_tuning(std::string_view name) {
  return name_has(name, {"tile", "block", "core", "buffer"});
}

std::string text_of(const std::vector<Dimension>& shape) {
  std::string text;
  for (const Dimension& dimension : shape)
    text += (text.empty() ? "" : " * ") + dimension.code.grouped().text();
  return text;
}

class SizeFinder {
 public:
  SizeFinder(Operator& op, const Options& options)
      : op_(op), options_(options), program_(op.trace.program) {}

  void run() {
    for (Buffer& buffer : op_.buffers) take_given_shape(buffer);
    tiling_ = tiling_values(op_);
    for (Buffer& buffer : op_.buffers) {
      if (buffer.type != nullptr) tensors_.push_back(&buffer);
      if (buffer.type != nullptr && !buffer.has_given_shape) buffer.shape = shape_of(buffer);
    }
    for (const Buffer* tensor : tensors_) {
      if (tensor->is_input()) free_sizes_of(*tensor);
    }
    if (!new_sizes_.empty()) require_shapes();
    if (has_unlinked_twin()) op_.sizes.clear();
    find_scalars();
    for (Buffer* tensor : tensors_) describe(*tensor);
  }

 private:
  Names needs(const Code& code, const Names& given = {}) const {
    return program_.slice(code, op_.trace.launch_step, given).variables;
  }

  bool is_host_number(const Code& code) const {
    const Variable* variable = program_.variable(code.text());
    return variable != nullptr && program_.is_number(*variable);
  }

  void take_given_shape(Buffer& buffer) {
    const auto given = setting_for(options_.shapes, buffer.parameter);
    if (!given) return;
    for (const Code& code : Code(*given).without({"[", "]"}).split()) {
      if (buffer.is_input() && code.size() == 1 && code[0].is_name() && !is_host_number(code) &&
          !program_.project().declares(code.text())) {
        program_.insert({Code("const uint32_t"), code.text()}, "--shape", 0);
        ++op_.trace.launch_step;
        new_sizes_.insert(code.text());
      }
      buffer.shape.push_back({code});
    }
    if (buffer.shape.empty())
      fail(OW_INVALID_ARGUMENT, "--shape {0} takes sizes, as in {0}=rows,128", buffer.parameter);
    buffer.has_given_shape = true;
    // The host's own count stays, as a check, unless its tiling is set aside.
    const bool has_own_tiling = std::ranges::any_of(options_.tilings, [](const std::string& value) {
      return value.find('=') != std::string::npos;
    });
    if (buffer.bytes.empty() || has_own_tiling) {
      const size_t element = buffer.type != nullptr ? buffer.type->bytes : 1;
      buffer.bytes = buffer.capacity =
          Code(fmt::format("size_t({}) * {}", element, text_of(buffer.shape)));
    }
  }

  void require_shapes() const {
    for (const Buffer* tensor : tensors_) {
      if (!tensor->has_given_shape)
        fail(OW_INVALID_ARGUMENT,
             "'{0}' is a size that the host does not have, so every tensor needs its shape. Pass "
             "--shape {1}=SIZE,...",
             *new_sizes_.begin(), tensor->parameter);
    }
  }

  // Whether a variable is better seen as the factors that define it.
  bool gives_way(const Code& name, const std::vector<Code>& factors) const {
    const bool is_told = is_host_number(name) && needs(tiling_).contains(name.text());
    const auto is_constant = [&](const Code& factor) {
      return factor.size() == 1 && factor[0].is_name() && !is_host_number(factor);
    };
    if (std::ranges::any_of(factors, [](const Code& factor) { return factor[0] == "sizeof"; }))
      return true;
    if (factors.size() == 1)
      return !program_.definition(factors[0]).empty() || is_host_number(factors[0]);
    if (std::ranges::all_of(factors, is_constant)) return true;
    if (!is_told)
      return !is_host_number(name) || !needs(block_count(op_)).contains(name.text()) ||
             std::ranges::any_of(factors,
                                 [&](const Code& factor) { return is_host_number(factor); });
    const Names told_besides = needs(tiling_, {name.text()});
    return std::ranges::any_of(factors, [&](const Code& factor) {
      return !is_tuning(factor.text()) &&
             std::ranges::any_of(needs(factor), [&](const std::string& part) {
               return !is_tuning(part) && told_besides.contains(part);
             });
    });
  }

  void add_factors(const Code& expression, std::vector<Code>& factors, int depth) const {
    for (const Code& factor : factors_of(expression)) {
      const Code definition = program_.definition(factor);
      if (depth < kDeepestProduct && !definition.empty() &&
          gives_way(factor, factors_of(definition))) {
        add_factors(definition, factors, depth + 1);
      } else {
        factors.push_back(factor);
      }
    }
  }

  std::vector<Dimension> shape_of(const Buffer& tensor) const {
    std::vector<Code> factors;
    add_factors(tensor.bytes, factors, 0);
    const auto bytes = static_cast<double>(tensor.type->bytes);
    auto element = std::find_if(factors.rbegin(), factors.rend(), [&](const Code& factor) {
      return factor[0] == "sizeof" && program_.value(factor).number == bytes;
    });
    if (element == factors.rend() && bytes > 1)
      element = std::find_if(factors.rbegin(), factors.rend(), [&](const Code& factor) {
        return program_.value(factor).number == bytes;
      });
    if (element != factors.rend()) {
      factors.erase(std::next(element).base());
    } else if (bytes > 1) {
      factors = {Code(fmt::format("{} / {}", tensor.bytes.grouped().text(), tensor.type->bytes))};
    }
    std::vector<Dimension> shape;
    shape.reserve(factors.size());
    for (const Code& factor : factors) shape.push_back({factor});
    if (shape.empty()) shape.push_back({Code("1")});
    return shape;
  }

  bool can_be_free(const Code& code) const {
    const std::string name = code.text();
    if (!is_host_number(code) || needs(op_.trace.conditions).contains(name)) return false;
    if (!needs(tiling_).contains(name) && !needs(block_count(op_)).contains(name)) return false;
    // It must not follow from another number that the kernel is told.
    const Names told_besides = needs(tiling_, {name});
    return std::ranges::none_of(needs(code), [&](const std::string& part) {
      return part != name && !is_tuning(part) && is_host_number(Code(part)) &&
             told_besides.contains(part);
    });
  }

  void free_sizes_of(const Buffer& input) {
    std::vector<std::string> of_data;
    std::vector<std::string> of_work;
    for (const Dimension& dimension : input.shape) {
      const std::string name = dimension.code.text();
      if (input.has_given_shape && new_sizes_.contains(name) && !can_be_free(dimension.code)) {
        fail(OW_INVALID_ARGUMENT,
             "--shape {}: the kernel is never told '{}'. Use it in --tiling NAME=EXPRESSION, or "
             "give a number",
             input.parameter, name);
      }
      if (input.has_given_shape ? !is_host_number(dimension.code) : !can_be_free(dimension.code))
        continue;
      (is_tuning(name) && !input.has_given_shape ? of_work : of_data).push_back(name);
    }
    // As in blocks * length_per_block.
    if (of_work.size() > 1) std::erase(of_work, without_casts(block_count(op_)).text());
    for (const std::string& name : of_data.empty() && of_work.size() == 1 ? of_work : of_data) {
      if (!op_.given().contains(name))
        op_.sizes.push_back({name, program_.value(Code(name)).number});
    }
  }

  // A size that is written out again for another tensor would not grow with the first.
  bool has_unlinked_twin() const {
    const Names sizes = op_.given();
    const auto is_free = [&](const Buffer* tensor) {
      return std::ranges::any_of(needs(tensor->bytes),
                                 [&](const std::string& name) { return sizes.contains(name); });
    };
    const auto count = [&](const Buffer* tensor) {
      return program_.value(Code(text_of(tensor->shape))).number;
    };
    return std::ranges::any_of(tensors_, [&](const Buffer* fixed) {
      return !is_free(fixed) && !fixed->has_given_shape && count(fixed) &&
             std::ranges::any_of(tensors_, [&](const Buffer* other) {
               return is_free(other) && count(other) == count(fixed);
             });
    });
  }

  std::string first_holder(Code code) const {
    while (is_host_number(without_casts(program_.definition(code))))
      code = without_casts(program_.definition(code));
    return code.text();
  }

  void add_scalar(const std::string& name, const std::string& variable, const NumberType* type) {
    if (op_.given().contains(variable)) return;
    std::string unique = schema_name(name);
    while (std::ranges::count(op_.buffers, unique, &Buffer::name) +
               std::ranges::count(op_.scalars, unique, &Scalar::name) >
           0)
      unique += "_";
    op_.scalars.push_back({unique, variable, type, program_.value(Code(variable))});
  }

  const NumberType* type_of(const std::string& variable) const {
    const NumberType* type = program_.project().number_type(program_.variable(variable)->type);
    return type != nullptr ? type
                           : find_number_type(Code(
                                 program_.value(Code(variable)).is_integer ? "int64_t" : "float"));
  }

  // Whether it is a plain setting: a literal, or what the program is told when it starts.
  bool is_setting(const std::string& variable) const {
    const bool is_floating = type_of(variable)->is_floating();
    Code extents = is_floating ? Code() : block_count(op_);
    for (const Buffer& buffer : op_.buffers)
      if (!is_floating || buffer.type != nullptr) extents += Code(";" + buffer.bytes.text());
    const Code definition = program_.definition(Code(variable));
    return needs(Code(variable)).size() == 1 && !needs(extents).contains(variable) &&
           !needs(op_.trace.conditions).contains(variable) &&
           (program_.value(Code(variable)).number || definition.has("argv"));
  }

  bool equals_a_size(const std::string& variable) const {
    const auto number = program_.value(Code(variable)).number;
    return number && std::ranges::any_of(tensors_, [&](const Buffer* tensor) {
             const auto equals = [&](const Dimension& dimension) {
               return program_.value(dimension.code).number == number;
             };
             return equals({Code(text_of(tensor->shape))}) ||
                    std::ranges::any_of(tensor->shape, equals);
           });
  }

  void find_scalars() {
    for (const Launch::Argument& argument : op_.trace.launch.arguments) {
      const Code passed = without_casts(argument.code);
      if (argument.parameter == nullptr || !is_host_number(passed)) continue;
      const std::string variable = first_holder(passed);
      const std::string& name = argument.parameter->name;
      const bool is_wanted = std::ranges::count(options_.scalars, name) > 0;
      const bool is_layout =
          !type_of(variable)->is_floating() &&
          (is_tuning(name) || equals_a_size(variable) || name_has(name, {"len", "size"}));
      if (is_wanted || (is_setting(variable) && !is_layout))
        add_scalar(name, variable, type_of(variable));
    }
    for (const std::string& name : options_.scalars) {
      if (std::ranges::count(op_.scalars, schema_name(name), &Scalar::name) > 0) continue;
      if (!is_host_number(Code(name)) || !needs(needed_values(op_)).contains(name))
        fail(OW_INVALID_ARGUMENT,
             "--scalar {}: the launch depends on no number of that name that only the host has",
             name);
      add_scalar(name, name, type_of(name));
    }
    const Names told = needs(tiling_, op_.given());
    for (const Step& step : program_.steps()) {
      for (const std::string& name : step.declared) {
        if (told.contains(name) && is_host_number(Code(name)) && type_of(name)->is_floating() &&
            is_setting(name))
          add_scalar(name, name, type_of(name));
      }
    }
    // Those without a default go first.
    std::stable_partition(op_.scalars.begin(), op_.scalars.end(),
                          [](const Scalar& scalar) { return !scalar.initial.is_known(); });
  }

  void describe(Buffer& tensor) {
    size_t free = 0;
    for (Dimension& dimension : tensor.shape) {
      dimension.value = program_.value(dimension.code, op_.given());
      dimension.example = program_.value(dimension.code).number;
      if (std::ranges::count(op_.sizes, dimension.code.text(), &Size::name) > 0)
        dimension.size = dimension.code.text();
      free += dimension.size.empty() ? 0 : 1;
      if (tensor.has_given_shape && !dimension.value.is_known())
        fail(OW_INVALID_ARGUMENT,
             "--shape {}: '{}' is no number, and does not follow from the inputs' sizes",
             tensor.parameter, dimension.code.text());
    }
    const auto is_of_data = [&](const Dimension& dimension) {
      return !dimension.size.empty() ||
             (dimension.code[0].is_name() && !is_tuning(dimension.code.text()));
    };
    tensor.checks_dimensions =
        tensor.shape.size() > 1 && tensor.has_known_shape() &&
        (tensor.has_given_shape || free > 1 || std::ranges::all_of(tensor.shape, is_of_data));
    tensor.like = tensor.role == Buffer::Role::kUpdated ? "" : earlier_twin(tensor);
  }

  std::string earlier_twin(const Buffer& tensor) const {
    const bool is_named = !Code(text_of(tensor.shape)).names().empty();
    std::string twin;
    for (const Buffer* input : tensors_) {
      if (input == &tensor && tensor.is_input()) break;
      if (!input->is_input() || text_of(input->shape) != text_of(tensor.shape)) continue;
      // Two matrices may be of one size by chance.
      const bool is_same = is_named || input->bytes.text() == tensor.bytes.text();
      if (twin.empty() && (is_same || !tensor.is_input())) twin = input->name;
    }
    return twin;
  }

  Operator& op_;
  const Options& options_;
  HostProgram& program_;
  Code tiling_;
  Names new_sizes_;
  std::vector<Buffer*> tensors_;
};

}  // namespace

void find_sizes(Operator& op, const Options& options) { SizeFinder(op, options).run(); }

}  // namespace opwright::torchify
