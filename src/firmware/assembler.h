// Builds a program while a graph is lowered. Lowerings reach it through Operation.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "firmware/operation.h"

namespace opwright::firmware {

class Assembler {
 public:
  explicit Assembler(const Lowerings& lowerings) : lowerings_(lowerings) {}

  // Only once.
  Program assemble(const ir::Graph& graph);

  // The step that is being built.
  Step& step() { return program_.steps.back(); }
  Tensor constant(std::string name, ir::Array array);
  // Scratch or state of the current step.
  Tensor own(Role role, size_t bytes);
  void add(Call call);
  void define(std::string source);
  void call_external(const Operation& operation, bool has_init);
  void view(const Operation& operation);
  Operation* follower(const ir::Node& node);
  void absorb_follower(const ir::Node& node);

 private:
  // One use of a graph.
  struct Frame {
    const ir::Graph& graph;
    bool is_main;
    std::vector<std::optional<Tensor>> tensors;
    std::vector<uint32_t> readers;
    size_t position = 0;
    std::deque<Operation> followers;  // of the nodes behind that position, as far as asked for
    size_t absorbed = 0;
    std::vector<Tensor> owned;
  };

  std::vector<Tensor> lower_graph(const ir::Graph& graph, std::vector<Tensor> inputs);
  void lower_node(const ir::Node& node);
  void lower_operator(Operation& operation);
  void finish_step(const Operation& operation);
  Operation operation_of(const ir::Node& node);
  const Tensor& tensor_of(ir::ValueId id);
  Tensor add_buffer(Role role, ir::Array array, std::string name);
  Tensor activation(const Tensor& like);
  Port port_of(const Tensor& tensor, std::optional<ir::ValueId> id = {});
  void begin_step(StepKind kind, const ir::Node* node);
  void note_use(BufferId buffer, bool is_written);
  void copy(const Tensor& from, const Tensor& to);

  // These are in control_flow.cpp. It returns false for any other operator.
  bool lower_control(const Operation& operation);
  void lower_if(const Operation& operation);
  void lower_while(const Operation& operation);
  void lower_call_once(const Operation& operation);
  void test(StepKind kind, const Tensor& condition);
  const Tensor& variable(const Operation& operation, const ir::Type& type);

  const Lowerings& lowerings_;
  Program program_;
  Frame* frame_ = nullptr;
  uint32_t next_number_ = 0;
  size_t lowered_nodes_ = 0;
  std::unordered_multimap<size_t, BufferId> constants_;  // by the hash of their bytes
  std::map<std::string, uint32_t> step_names_;
  std::map<std::string, Tensor> variables_;
  std::map<std::string, std::set<std::string>> lacks_;  // the operators, and why
};

}  // namespace opwright::firmware
