#include "onnx/writer.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "ops/arguments.h"
#include "ops/builtins.h"
#include "passes/passes.h"

namespace opwright::onnx {
namespace {

using ir::Array;
using ir::ValueId;
using ops::refuse;

// Larger constants are left to the compiler, which has fast kernels.
constexpr int64_t kMostFolded = 1024;

bool is_small(const ir::Type& type) {
  return type.is_static() && ir::count_of(type.dims) <= kMostFolded;
}

const ir::Value& value_of(const Value& value) {
  if (value.writer == nullptr)
    refuse("a tensor is missing{}", value.items ? ", and a sequence is in its place" : "");
  return (*value.writer)[value.id];
}

Array single(const Value& value) {
  if (ir::count_of(value.fixed_dims()) != 1)
    refuse("{} is no single number", describe(value.type()));
  return value.known();
}

}  // namespace

ir::Type Value::type() const { return value_of(*this).type; }
int64_t Value::rank() const { return std::ssize(value_of(*this).type.dims); }
int64_t Value::axis(int64_t axis) const { return static_cast<int64_t>(ops::axis_in(axis, rank())); }
int64_t Value::size(int64_t axis) const { return value_of(*this).type.dims[this->axis(axis)]; }
bool Value::is_constant() const { return value_of(*this).data != nullptr; }

Array Value::known() const {
  return is_constant() ? Array(value_of(*this)) : writer->settle(id, true);
}
Dims Value::wholes() const { return known().wholes(); }
int64_t Value::whole() const { return single(*this).wholes()[0]; }
double Value::real() const { return real_at(single(*this).view(), 0); }
Dims Value::fixed_dims() const {
  return type().is_static() ? dims() : writer->settle(id, false).type.dims;
}
int64_t Value::fixed_size(int64_t axis) const {
  return size(axis) != ir::kUnknown ? size(axis) : fixed_dims()[this->axis(axis)];
}

Value Value::like(double number) const { return constant(Array::of_number(dtype(), number)); }
Value Value::list(const Dims& wholes) const { return constant(Array::of_wholes(wholes)); }

Value Value::constant(Array array) const {
  value_of(*this);
  return writer->innermost().constant(std::move(array));
}

Writer::Writer(const std::string& name, Writer* outer)
    : builder_(name, ops::builtins().at("Cast")),
      outer_(outer),
      root_(outer != nullptr ? outer->root_ : *this) {
  root_.innermost_ = this;
}

Writer::~Writer() { root_.innermost_ = outer_; }

void Writer::count_step() {
  constexpr size_t kMostSteps = 1'000'000;
  if (++root_.steps_ > kMostSteps)
    fail(OW_UNSUPPORTED, "with its functions expanded, it has more than {} nodes", kMostSteps);
}

Value Writer::input(const std::string& name, ir::Type type) {
  return {this, builder_.input(name, std::move(type))};
}

Value Writer::constant(Array array) { return {this, builder_.constant(std::move(array))}; }

ValueId Writer::local(const Value& value) {
  const ir::Value& original = value_of(value);
  if (value.writer == this) return value.id;
  const auto [place, is_new] = locals_.try_emplace({value.writer, value.id});
  if (!is_new) return place->second;
  if (original.data) return place->second = builder_.constant(original);
  place->second = builder_.input(fmt::format("outer:{}", captured_.size()), original.type);
  captured_.push_back(sources_[place->second] = value);
  if (value.writer->partial_.contains(value.id))
    partial_[place->second] = value.writer->partial_[value.id];
  return place->second;
}

Array Writer::partly_known(ValueId id) const {
  if ((*this)[id].data) return (*this)[id];
  if (partial_.contains(id)) return partial_.at(id);
  const ir::Type& type = (*this)[id].type;
  return {type, Array::of_wholes(Dims(ir::count_of(type.dims), kUnknownElement)).data};
}

Dims Writer::elements_of(ValueId id) const {
  if (!is_small((*this)[id].type)) refuse("{} is no short list", describe((*this)[id].type));
  return partly_known(id).wholes();
}

// Its outputs if they are known by now, or nothing. A shape is followed even if only a part of it
// is.
std::vector<Array> Writer::foreseen(const ir::Node& node) {
  const auto is_known = [&](ValueId id) { return (*this)[id].data != nullptr; };
  const auto has_small_type = [&](ValueId id) { return is_small((*this)[id].type); };
  if (!node.op->has(ir::kPure)) return {};
  const ir::Type& result = (*this)[node.outputs[0]].type;
  if (node.op->has(ir::kView) && std::ranges::all_of(node.inputs, is_known))
    return {{result, (*this)[node.inputs[0]].data}};
  if (!std::ranges::all_of(node.outputs, has_small_type)) return {};
  const auto data_end = node.inputs.begin() + node.input_counts[0];
  const bool is_whole = std::ranges::all_of(node.inputs, is_known);
  const bool moves_sizes = node.op->has(ir::kMovesElements) && result.dtype == OW_DTYPE_INT64 &&
                           std::all_of(node.inputs.begin(), data_end, has_small_type) &&
                           std::all_of(data_end, node.inputs.end(), is_known);
  std::vector<Array> arrays;
  if (node.op->has(ir::kReadsOnlyShapes)) {
    Dims dims = (*this)[node.inputs[0]].type.dims;
    std::ranges::replace(dims, ir::kUnknown, kUnknownElement);
    arrays = {Array::of_wholes(dims)};
  } else if (is_whole || moves_sizes) {
    for (const ValueId input : node.inputs) arrays.push_back(partly_known(input));
    try {
      arrays = evaluate(node, arrays);
    } catch (const Error&) {
      return {};  // it may be in a branch that is never taken
    }
  }
  const auto is_partial = [](const Array& array) {
    return std::ranges::count(array.wholes(), kUnknownElement) > 0;
  };
  if (is_whole || std::ranges::none_of(arrays, is_partial)) return arrays;
  for (size_t i = 0; i < arrays.size(); ++i) partial_[node.outputs[i]] = arrays[i];
  return {};
}

Values Writer::add(std::shared_ptr<const ir::OpDef> op, const std::vector<Values>& ports,
                   ir::Settings settings) {
  count_step();
  ir::NodeRequest request = {std::move(op), {}, std::move(settings), {}, origin()};
  for (const Values& port : ports) {
    std::vector<ValueId>& ids = request.inputs.emplace_back();
    for (const Value& value : port) ids.push_back(local(value));
  }
  Values outputs;
  for (const ValueId id : builder_.add(std::move(request))) outputs.push_back({this, id});
  std::vector<Array> arrays = foreseen(builder_.graph().nodes.back());
  for (size_t i = 0; i < arrays.size(); ++i) outputs[i] = constant(std::move(arrays[i]));
  return outputs;
}

ir::Graph Writer::build(const Values& outputs) {
  std::vector<ValueId> ids;
  for (const Value& output : outputs) ids.push_back(local(output));
  ir::Graph graph = builder_.build(std::move(ids));
  passes::remove_dead_code(graph);
  return graph;
}

Array Writer::settle(ValueId id, bool needs_values) const {
  root_.steps_ += builder_.graph().nodes.size() / 16;
  root_.count_step();
  ir::Graph cone = builder_.graph();
  cone.outputs = {id};
  passes::remove_dead_code(cone);
  // A first try fixes the shapes, and often that is enough.
  const auto has_open_shape = [&](ValueId input) { return !root_[input].type.is_static(); };
  if (std::ranges::any_of(root_.builder_.graph().inputs, has_open_shape))
    throw Unsettled{{}, origin()};
  std::vector<bool> are_read(cone.values.size());
  are_read[id] = true;
  for (const ir::Node& node : cone.nodes) {
    for (const ValueId input : node.inputs) are_read[input] = true;
  }
  Unsettled unsettled = {{}, origin()};
  for (const ValueId input : std::exchange(cone.inputs, {})) {
    if (!are_read[input]) continue;
    if (outer_ == nullptr) {
      unsettled.inputs.insert(cone.values[input].name);
    } else if (sources_.contains(input)) {
      static_cast<Array&>(cone.values[input]) = sources_.at(input).known();
    } else {
      fail(OW_UNSUPPORTED, "{}: it needs {} that changes from one turn of a loop to the next",
           origin(), needs_values ? "a value" : "a shape");
    }
  }
  if (!unsettled.inputs.empty()) throw Unsettled(unsettled);
  return evaluate(cone, {})[0];
}

}  // namespace opwright::onnx
