#pragma once

#include <map>

#include "formats/bytes.h"
#include "onnx/proto.h"

namespace opwright::onnx {

// Gives a model's tensors. Large ones stay in their files, where they need not be aligned.
class TensorReader {
 public:
  // `path` is the absolute one of the model's file, or empty if it came from memory.
  TensorReader(const formats::Bytes& model, const std::string& path) : model_(model), path_(path) {}

  ir::Array read(const TensorProto& tensor);

 private:
  ir::Array read_dense(std::string_view message);
  ir::Array read_sparse(std::string_view message);
  const formats::Bytes& external_file(const std::string& location);

  const formats::Bytes& model_;
  const std::string& path_;
  std::map<std::string, formats::Bytes> files_;
};

}  // namespace opwright::onnx
