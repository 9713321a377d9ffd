// Graphs as text.
#pragma once

#include "ir/graph.h"

namespace opwright::ir {

// For people: a line for each node.
std::string describe(const Graph& graph);

// An ONNX model in protobuf's text format, for viewers. It has only the small constants' values.
std::string as_onnx_text(const Graph& graph);

// Writes that to `folder`/ge_onnx_<a serial number>_<label>.pbtxt, and returns the path.
std::string dump(const Graph& graph, const std::string& folder, const std::string& label);

}  // namespace opwright::ir
