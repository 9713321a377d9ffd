#pragma once

#include <optional>
#include <utility>

#include "opwright/cpp/tensor.h"

namespace ow {

// Immutable. Copies share it.
class Graph {
 public:
  // Takes it over.
  explicit Graph(ow_graph* graph) : graph_(graph, &ow_graph_destroy) {}

  std::string text() const {
    const char* text = nullptr;
    check(ow_graph_describe(handle(), &text));
    return text;
  }

  // Returns the path of a new ge_onnx_*.pbtxt.
  std::string dump(const std::string& folder = ".") const {
    const char* path = nullptr;
    check(ow_graph_dump(handle(), folder.c_str(), &path));
    return path;
  }

  // On the operators' plain references, without compiling.
  std::vector<Tensor> evaluate(const std::vector<Tensor>& inputs) const {
    std::vector<ow_array*> outputs(ow_graph_output_count(handle()));
    check(ow_graph_evaluate(handle(), Tensor::handles_of(inputs).data(), inputs.size(),
                            outputs.data()));
    return std::vector<Tensor>(outputs.begin(), outputs.end());
  }

  const ow_graph* handle() const { return graph_.get(); }

 private:
  std::shared_ptr<ow_graph> graph_;
};

// The value of an attribute, or a plain number.
class Attribute {
 public:
  // `owner` keeps what it points to.
  Attribute(ow_value view, std::shared_ptr<const void> owner)
      : view_(view), owner_(std::move(owner)) {}

  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  Attribute(T number) {
    if constexpr (std::is_same_v<T, bool>) {
      keep(OW_VALUE_BOOL, std::vector<uint8_t>{number});
    } else if constexpr (std::is_integral_v<T>) {
      if (std::is_unsigned_v<T> && static_cast<int64_t>(number) < 0)
        throw Error(OW_INVALID_ARGUMENT, "a plain number must fit int64; make this one a constant");
      keep(OW_VALUE_INT, Shape{static_cast<int64_t>(number)});
    } else {
      keep(OW_VALUE_FLOAT, std::vector<double>{number});
    }
  }
  Attribute(std::string text) { keep(OW_VALUE_TEXT, std::move(text)); }
  Attribute(const char* text) : Attribute(std::string(text)) {}
  Attribute(Shape integers) { keep(OW_VALUE_INTS, std::move(integers)); }
  Attribute(std::vector<double> reals) { keep(OW_VALUE_FLOATS, std::move(reals)); }
  Attribute(const Graph& graph)
      : view_{OW_VALUE_GRAPH, 1, graph.handle()}, owner_(std::make_shared<Graph>(graph)) {}

  const ow_value& view() const { return view_; }

 private:
  template <typename Elements>
  void keep(ow_value_kind kind, Elements elements) {
    const auto kept = std::make_shared<Elements>(std::move(elements));
    view_ = {kind, kept->size(), kept->data()};
    owner_ = kept;
  }

  ow_value view_{};
  std::shared_ptr<const void> owner_;
};

using Attributes = std::vector<std::pair<std::string, Attribute>>;

class GraphBuilder;

// A tensor in a graph that is being built.
class Value {
 public:
  Value(std::shared_ptr<ow_builder> builder, ow_edge edge)
      : builder_(std::move(builder)), edge_(edge) {}

  // A size of -1 is known only at run time.
  Type type() const {
    ow_tensor tensor{};
    check(ow_builder_describe(builder_.get(), edge_, &tensor));
    return Type::of(tensor);
  }

  GraphBuilder builder() const;
  ow_edge edge() const { return edge_; }

 private:
  std::shared_ptr<ow_builder> builder_;
  ow_edge edge_;
};

// What one input of an operator is given: a value, a list of them, a plain number, or nothing.
struct Input {
  Input() = default;
  Input(const Value& value) : values{value} {}
  Input(std::vector<Value> list) : values(std::move(list)) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  Input(T plain) : number(plain) {}

  std::vector<Value> values;
  std::optional<Attribute> number;
};

struct NodeOptions {
  std::string name;
  std::string origin;
  bool is_built_in = false;  // else a library's operator of that name comes first
};

// Checks each node as it is added, and throws Error. Copies share it. One thread at a time.
class GraphBuilder {
 public:
  // `libraries` are files that `opwright build` has made.
  explicit GraphBuilder(const std::string& name, const std::vector<std::string>& libraries = {}) {
    ow_builder* builder = nullptr;
    check(ow_builder_create(name.c_str(), &builder));
    builder_.reset(builder, &ow_builder_destroy);
    for (const std::string& path : libraries) {
      const char* file = path.c_str();
      ow_library* opened = nullptr;
      check(ow_library_open(&file, 1, nullptr, &opened));
      const std::shared_ptr<ow_library> library(opened, &ow_library_close);
      check(ow_builder_use(builder, opened));
    }
  }
  explicit GraphBuilder(std::shared_ptr<ow_builder> builder) : builder_(std::move(builder)) {}

  Value input(const std::string& name, int32_t dtype, const Shape& shape) const {
    return make(ow_builder_input, name.c_str(), dtype, shape.data(), shape.size());
  }
  Value constant(const Tensor& values) const {
    values.wait();
    const ow_tensor view = values.view();
    return make(ow_builder_constant, &view);
  }
  Value number(const Attribute& plain) const { return make(ow_builder_number, plain.view()); }

  // The graphs of a session share it by name.
  Value variable(const std::string& name, const Tensor& initial) const {
    initial.wait();
    const ow_tensor view = initial.view();
    return make(ow_builder_variable, name.c_str(), &view);
  }
  // From the next run on.
  void assign(const Value& variable, const Value& value) const {
    check(ow_builder_assign(builder_.get(), variable.edge(), value.edge()));
  }
  // A control edge.
  void order(const Value& earlier, const Value& later) const {
    check(ow_builder_order(builder_.get(), earlier.edge(), later.edge()));
  }

  // Returns all the outputs.
  std::vector<Value> op(const std::string& name, const std::vector<Input>& inputs,
                        const Attributes& attributes = {}, const NodeOptions& options = {}) const {
    std::vector<std::vector<ow_edge>> edges;
    std::vector<ow_edges> ports;
    for (const Input& input : inputs) {
      edges.push_back(edges_of(input.number ? std::vector{number(*input.number)} : input.values));
      ports.push_back({edges.back().data(), edges.back().size()});
    }
    std::vector<ow_named_value> named;
    for (const auto& [key, value] : attributes) named.push_back({key.c_str(), value.view()});
    const ow_node node = {name.c_str(),         options.is_built_in,   ports.data(),
                          ports.size(),         named.data(),          named.size(),
                          options.name.c_str(), options.origin.c_str()};
    ow_edge edge{};
    size_t count = 0;
    check(ow_builder_add(builder_.get(), &node, &edge, &count));
    std::vector<Value> outputs;
    for (; outputs.size() < count; ++edge.index) outputs.emplace_back(builder_, edge);
    return outputs;
  }

  Graph build(const std::vector<Value>& outputs) const { return Graph(build_handle(outputs)); }
  // The caller destroys it.
  ow_graph* build_handle(const std::vector<Value>& outputs) const {
    const std::vector<ow_edge> edges = edges_of(outputs);
    ow_graph* graph = nullptr;
    check(ow_builder_build(builder_.get(), {edges.data(), edges.size()}, &graph));
    return graph;
  }

 private:
  static std::vector<ow_edge> edges_of(const std::vector<Value>& values) {
    std::vector<ow_edge> edges;
    edges.reserve(values.size());
    for (const Value& value : values) edges.push_back(value.edge());
    return edges;
  }

  template <typename Function, typename... Arguments>
  Value make(Function function, Arguments... arguments) const {
    ow_edge edge{};
    check(function(builder_.get(), arguments..., &edge));
    return {builder_, edge};
  }

  std::shared_ptr<ow_builder> builder_;
};

inline GraphBuilder Value::builder() const { return GraphBuilder(builder_); }

}  // namespace ow
