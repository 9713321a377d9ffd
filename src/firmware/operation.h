// A node while it is lowered: its operands and attributes, and the calls that it becomes.
#pragma once

#include <map>

#include "base/error.h"
#include "firmware/tensor.h"

namespace opwright::firmware {

class Assembler;

// Files are not trusted: a lowering checks every shape and type that its kernel relies on. It
// throws OW_INVALID_ARGUMENT for what is wrong, and OW_UNSUPPORTED for what it cannot do.
class Operation {
 public:
  Operation(Assembler& assembler, const ir::Node& node, std::vector<Tensor> inputs,
            std::vector<Tensor> outputs)
      : assembler_(&assembler),
        node_(&node),
        inputs_(std::move(inputs)),
        outputs_(std::move(outputs)) {}

  const ir::Node& node() const { return *node_; }
  const std::string& key() const { return node_->op->name; }
  // Of the step that it becomes.
  const std::string& step_name() const;
  // The ports of an ONNX node are flattened; an optional one that is left out counts as one input.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& outputs() const { return outputs_; }
  // These throw if there is none.
  const Tensor& input(size_t index) const;
  const Tensor& output(size_t index = 0) const;
  // One that is not present, if there is none.
  const Tensor& optional_input(size_t index) const;

  // Attributes. A LiteRT operator's are its options, named and numbered as in the schema.
  bool has(std::string_view attribute) const;
  int64_t whole(std::string_view attribute) const;  // also a bool
  double real(std::string_view attribute) const;
  ir::Dims wholes(std::string_view attribute) const;
  std::string_view text(std::string_view attribute) const;

  // Equal constants are stored once, and those that no call uses not at all.
  Tensor constant(std::string_view purpose, ir::Array array);
  template <typename T>
  Tensor constant(std::string_view purpose, const std::vector<T>& values) {
    const ir::Type type = {dtype_of<T>(), {std::ssize(values)}};
    return constant(purpose, ir::Array::copy_of(type.view(values.data())));
  }
  // It lasts for this operator, and starts with any values.
  Tensor scratch(size_t bytes);
  // It lasts from run to run, and starts as zeros.
  Tensor state(size_t bytes);

  template <typename Parameters>
  void call(Kernel kernel, const Parameters& parameters, std::vector<Argument> arguments,
            ir::Dims loops = {}) {
    add({std::move(kernel), bytes_of_struct(parameters), std::move(arguments), std::move(loops)});
  }
  void add(Call call);
  // Adds kernels to the library, for this program alone. The same text is added once.
  void define(std::string source);
  // In the place of calls. The scratch and the state that were asked for go with it.
  void call_external(bool has_init);
  // In the place of calls: the first output is the first input's bytes.
  void view();

  // The first output may start where that input does. Only for inputs of the output's size.
  void may_overwrite(const Tensor& input);
  // The first output may overlap that input, if it starts at least `lead` bytes before it.
  void may_trail(const Tensor& input, size_t lead);
  // For the report.
  void count_multiplies(uint64_t count);

  // The next node, if it alone reads this one's only output. Else null.
  Operation* follower();
  // This operator's calls write the follower's output, and its own output is never stored. From
  // here on, may_overwrite and may_trail speak of the follower's output. The follower may then
  // absorb its own.
  void absorb_follower();

 private:
  const ow_value& attribute(std::string_view name) const;

  Assembler* assembler_;
  const ir::Node* node_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
};

using Lowering = std::function<void(Operation&)>;
// By the registry's key: LiteRT's are in capitals, as CONV_2D, and the graph engine's are not.
using Lowerings = std::map<std::string, Lowering, std::less<>>;

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> otherwise, Args... args) {
  if (!holds) fail(OW_INVALID_ARGUMENT, otherwise, std::move(args)...);
}
void require_dims(const Tensor& tensor, const ir::Dims& dims);
void require_rank(const Tensor& tensor, int64_t rank);
void require_dtype(const Tensor& tensor, int32_t dtype);

}  // namespace opwright::firmware
