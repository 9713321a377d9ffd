// A LiteRT model on the host, with the kernels that firmware gets, and so with the same values.
#pragma once

#include <mutex>

#include "engine/library_call.h"
#include "engine/profile.h"
#include "firmware/interpreter.h"
#include "formats/bytes.h"
#include "formats/model_port.h"

namespace opwright::engine {

// Their names are made unique, and valid UTF-8.
std::vector<formats::ModelPort> ports_of(const ir::Graph& graph, std::span<const ir::ValueId> ids);

// Thread-safe: runs take turns, since they share the state.
class LitertModel {
 public:
  LitertModel(ir::Graph graph, const ir::Registry& users);

  const firmware::Program& program() const { return interpreter_.program(); }
  std::vector<ir::Array> run(std::span<const ir::Array> inputs, Profile* profile);
  void reset();

 private:
  std::mutex mutex_;
  std::list<LibraryCall> calls_;
  firmware::Interpreter interpreter_;
};

}  // namespace opwright::engine
