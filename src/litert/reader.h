// LiteRT's .tflite files.
#pragma once

#include "formats/bytes.h"
#include "ir/graph.h"

namespace opwright::litert {

inline bool is_litert(std::string_view bytes) {
  return bytes.size() >= 8 && bytes.substr(4, 4) == "TFL3";
}

// "custom-noop" gives "CUSTOM_NOOP".
std::string custom_code_to_op_key(std::string_view code);

// The main subgraph; its value N is the file's tensor N. An operator's key is its name in the
// schema, and its attributes are its options. A custom one has the key of its code, and the texts
// `custom_code` and `custom_options`. Operators that nothing can lower are read too.
ir::Graph read_model(const formats::Bytes& bytes);

}  // namespace opwright::litert
