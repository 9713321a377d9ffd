// Compiled models, .owm: an optimised graph, whose constants are used where they lie in the file.
//
//   "OWM\x1a", the version (32 bits), and the length of the description (64 bits)
//   the description: the inputs and outputs, and the graph, as owm.cpp writes them
//   the constants, each at a multiple of 64 bytes
//   XXH3's 64 bits of all that
//
// Numbers are little-endian. Operators, ports and attributes go by name, so they may gain optional
// ones with no new version.
#pragma once

#include "formats/bytes.h"
#include "formats/model_port.h"
#include "ir/graph.h"
#include "ir/registry.h"

namespace opwright::formats {

struct CompiledModel {
  std::vector<ModelPort> inputs;
  std::vector<ModelPort> outputs;
  ir::Graph graph;
};

bool is_owm(std::string_view bytes);

// Checks the graph as a builder would. `users` has the operators that are not built in.
CompiledModel read_owm(const Bytes& file, const ir::Registry& users);

void write_owm(const std::string& path, std::span<const ModelPort> inputs,
               std::span<const ModelPort> outputs, const ir::Graph& graph);

}  // namespace opwright::formats
