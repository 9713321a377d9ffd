// LiteRT's subgraphs and resource variables. A handle is a tensor with nothing but a name, so all
// of them are resolved here, and none exists at run time.
#include <algorithm>

#include "firmware/assembler.h"
#include "firmware/interpreter.h"
#include "firmware/lower.h"
#include "firmware/lowerings.h"

namespace opwright::firmware {
namespace {

const ir::Graph& subgraph(const Operation& operation, size_t attribute) {
  return *operation.node().attributes.at(attribute).graph();
}

}  // namespace

void Assembler::test(StepKind kind, const Tensor& condition) {
  require(condition.dtype() == OW_DTYPE_BOOL && condition.count() == 1,
          "its condition is {}, but must be one bool", describe(condition.type));
  begin_step(kind, nullptr);
  note_use(condition.buffer, false);
}

void Assembler::lower_if(const Operation& operation) {
  test(StepKind::kIf, operation.input(0));
  for (size_t branch = 0; branch < 2; ++branch) {
    const std::vector<Tensor> results = lower_graph(
        subgraph(operation, branch), {operation.inputs().begin() + 1, operation.inputs().end()});
    require(results.size() == operation.outputs().size(), "a branch gives {} tensors, not {}",
            results.size(), operation.outputs().size());
    begin_step(StepKind::kOperator, &operation.node());
    for (size_t i = 0; i < results.size(); ++i) copy(results[i], operation.output(i));
    begin_step(branch == 0 ? StepKind::kElse : StepKind::kEnd, nullptr);
  }
}

void Assembler::lower_while(const Operation& operation) {
  const ir::Graph& body = subgraph(operation, 1);
  std::vector<Tensor> carried = operation.inputs();
  const size_t count = carried.size();
  require(operation.outputs().size() == count && body.inputs.size() == count &&
              body.outputs.size() == count,
          "it and its body must take and give as many tensors");
  const auto changes = [&](size_t i) {
    return carried[i].is_present() && (body.outputs[i] != body.inputs[i] ||
                                       program_.buffers[carried[i].buffer].role == Role::kState);
  };
  begin_step(StepKind::kOperator, &operation.node());
  for (size_t i = 0; i < count; ++i) {
    if (!changes(i)) continue;
    copy(carried[i], operation.output(i));
    carried[i] = operation.output(i);
  }

  begin_step(StepKind::kLoop, nullptr);
  const std::vector<Tensor> condition = lower_graph(subgraph(operation, 0), carried);
  require(condition.size() == 1, "its condition gives {} tensors, not one", condition.size());
  test(StepKind::kBreakUnless, condition[0]);
  std::vector<Tensor> results = lower_graph(body, carried);
  begin_step(StepKind::kOperator, &operation.node());
  for (size_t i = 0; i < count; ++i) {
    // A body that swaps two tensors must not lose the first.
    if (!results[i].is_present() || results[i].buffer == carried[i].buffer ||
        std::ranges::count(carried, results[i].buffer, &Tensor::buffer) == 0)
      continue;
    const Tensor kept = activation(results[i]);
    copy(results[i], kept);
    results[i] = kept;
  }
  for (size_t i = 0; i < count; ++i) {
    if (changes(i)) copy(results[i], carried[i]);
  }
  begin_step(StepKind::kEnd, nullptr);

  for (size_t i = 0; i < count; ++i) {
    const ir::Type& type = operation.output(i).type;
    require(carried[i].dtype() == type.dtype && carried[i].bytes() == type.bytes(),
            "it passes {} for {}", describe(carried[i].type), describe(type));
    carried[i].type = type;
    frame_->tensors[operation.node().outputs[i]] = carried[i];
  }
}

// It is run here, and what it assigns is how the variables start.
void Assembler::lower_call_once(const Operation& operation) {
  Assembler once(portable_lowerings());
  once.lowered_nodes_ = lowered_nodes_;
  Program program = once.assemble(subgraph(operation, 0));
  require(program.inputs.empty(), "its subgraph takes inputs");
  if (std::ranges::count(program.steps, StepKind::kLoop, &Step::kind) > 0)
    fail(OW_UNSUPPORTED, "a loop in its subgraph is not supported");
  plan(program);
  Interpreter interpreter(std::move(program));
  interpreter.run();
  lowered_nodes_ = once.lowered_nodes_;
  for (const auto& [name, assigned] : once.variables_) {
    ir::Array initial = ir::Array::copy_of(assigned.type.view(interpreter.data(assigned.buffer)));
    const auto* first = static_cast<const char*>(initial.data.get());
    if (std::all_of(first, first + assigned.bytes(), std::logical_not())) initial.data.reset();
    initial.type = assigned.type;
    require(variables_.emplace(name, add_buffer(Role::kState, std::move(initial), name)).second,
            "the variable {} is used before it", name);
  }
}

const Tensor& Assembler::variable(const Operation& operation, const ir::Type& type) {
  const Tensor& handle = operation.optional_input(0);
  require(!handle.is_present() && !handle.name.empty(), "its first input is no variable's handle");
  auto found = variables_.find(handle.name);
  if (found == variables_.end())
    found = variables_.emplace(handle.name, add_buffer(Role::kState, {type}, handle.name)).first;
  return found->second;
}

bool Assembler::lower_control(const Operation& operation) {
  const std::string& key = operation.key();
  if (key == "IF") {
    lower_if(operation);
  } else if (key == "WHILE") {
    lower_while(operation);
  } else if (key == "CALL_ONCE") {
    lower_call_once(operation);
  } else if (key == "VAR_HANDLE") {
    require(!operation.output().is_present(), "its output is no handle");
    frame_->tensors[operation.node().outputs[0]] = Tensor{
        .name = fmt::format("{}:{}", operation.text("container"), operation.text("shared_name"))};
  } else if (key == "READ_VARIABLE") {
    begin_step(StepKind::kOperator, &operation.node());
    copy(variable(operation, operation.output().type), operation.output());
    finish_step(operation);
  } else if (key == "ASSIGN_VARIABLE") {
    begin_step(StepKind::kOperator, &operation.node());
    copy(operation.input(1), variable(operation, operation.input(1).type));
  } else {
    return false;
  }
  return true;
}

}  // namespace opwright::firmware
