// From a graph of fixed shapes to a program.
#pragma once

#include "firmware/operation.h"

namespace opwright::firmware {

// Folds constants, fuses padding, and drops what is not needed.
void prepare(ir::Graph& graph);

// Throws one error that lists every operator that is not supported. The program is not planned.
Program lower(const ir::Graph& graph, const Lowerings& lowerings);

// Gives each buffer but the constants its offset, in the arena that it names.
void plan(Program& program);

// The first and the last step that need a buffer. Inputs start at the first step, outputs end at
// the last, and state does both.
struct Lifetime {
  size_t first;
  size_t last;
};

// For each buffer; none for a constant, or one that is not used.
std::vector<std::optional<Lifetime>> lifetimes(const Program& program);

}  // namespace opwright::firmware
