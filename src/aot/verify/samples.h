// Inputs of a model, and the outputs that they should give.
#pragma once

#include <map>

#include "firmware/program.h"
#include "ir/registry.h"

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

  // One sample of an input or an output.
  std::string_view part_of(std::string_view all, size_t sample) const {
    return all.substr(all.size() / count * sample, all.size() / count);
  }
};

// A float may differ from the expected one by the first share of its size, plus the second share of
// the largest that its output holds in any sample.
inline constexpr double kRelativeTolerance = 1e-4;
inline constexpr double kRangeTolerance = 1e-5;
// That second part, for all of an output of float32.
double absolute_tolerance(std::string_view expected);

bool has_state(const firmware::Program& program);

// From a .npz, with the taps that lie beside it. Throws if it does not suit the program.
Samples read_samples(const std::string& path, const firmware::Program& program);

// Seeded inputs. The outputs are those of the portable kernels, and of the users' operators, on
// this host. There are none if `users` is null, as a plug-in's C cannot run here. `graph` is the
// prepared one that `program` was lowered from.
Samples seeded_samples(const ir::Graph& graph, const firmware::Program& program,
                       const ir::Registry* users);

}  // namespace opwright::aot
