#pragma once

#include "ir/graph.h"
#include "litert/table.h"

namespace opwright::litert {

// Adds a table Tensor to the graph's values, and if it is a variable, to those too. A resource has
// no data type.
void add_tensor(const Table& tensor, const std::vector<Table>& buffers, const formats::Bytes& file,
                ir::Graph& graph);

}  // namespace opwright::litert
