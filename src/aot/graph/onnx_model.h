// ONNX models, made ready for firmware::prepare and firmware::lower.
#pragma once

#include "formats/bytes.h"
#include "ir/graph.h"
#include "ir/registry.h"

namespace opwright::aot {

// All its sizes are fixed; an open first axis of an input counts as 1. Throws for any other open
// size. Weights in files of their own are looked for beside `path`.
ir::Graph read_onnx(const formats::Bytes& bytes, const std::string& path,
                    const ir::Registry& users);

}  // namespace opwright::aot
