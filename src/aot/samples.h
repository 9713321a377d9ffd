// Inputs of a model, and the outputs that they should give.
#pragma once

#include <map>

#include "firmware/program.h"

namespace opwright::aot {

struct Samples {
  size_t count = 0;
  bool carries_state = false;  // from one sample to the next
  // The elements of each input and output, one sample after another.
  std::vector<std::string> inputs;
  std::vector<std::optional<std::string>> outputs;
  // By a tensor's number, its CRC-32 for each sample.
  std::map<uint32_t, std::vector<uint32_t>> taps;
  std::string golden_name;  // the file without its folder; empty if the values are our own
};

// From a .npz, with the taps that lie beside it. Throws if it does not suit the program.
Samples read_samples(const std::string& path, const firmware::Program& program);

// Seeded inputs. The outputs are those of the portable kernels on this host, unless the program has
// a plug-in's operator. `graph` is the prepared one that `program` was lowered from.
Samples seeded_samples(const ir::Graph& graph, const firmware::Program& program);

}  // namespace opwright::aot
