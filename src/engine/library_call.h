// A user's operator as a node of a LiteRT model, or of any graph that is lowered for firmware.
#pragma once

#include <list>

#include "firmware/operation.h"
#include "ir/node_call.h"
#include "ir/registry.h"

namespace opwright::engine {

using LowerLibraryCall =
    std::function<void(const std::shared_ptr<const ir::OpDef>&, firmware::Operation&)>;

// Under each key by which a model may name an operator: LeakyGelu, LEAKYGELU and LEAKY_GELU. The
// built-in operators of those names stay as they are.
void add_library_lowerings(const ir::Registry& users, firmware::Lowerings& lowerings,
                           const LowerLibraryCall& lower);

// A custom node's inputs are the operator's in order, and its options are the attributes.
class LibraryCall {
 public:
  // Throws if the node does not suit the operator, or states other outputs than it infers.
  LibraryCall(const std::shared_ptr<const ir::OpDef>& op, const firmware::Operation& operation);

  const ir::Node& node() const { return node_; }
  // The inputs that are present, and then the outputs.
  const std::vector<firmware::Tensor>& tensors() const { return tensors_; }
  // With an address for each tensor; with none, only the constants have values.
  ir::NodeCall bind(std::span<void* const> addresses = {}) const;

 private:
  void check_outputs() const;

  ir::Node node_;
  std::vector<firmware::Tensor> tensors_;
};

// Lowerings for the interpreter, which run the operators on the emulated chip. They keep their
// calls in `calls`, which must outlive the program.
firmware::Lowerings host_lowerings(const ir::Registry& users, std::list<LibraryCall>& calls);

}  // namespace opwright::engine
