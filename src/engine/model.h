// A model from a file, compiled.
#pragma once

#include <list>

#include "engine/litert_model.h"
#include "engine/session.h"
#include "onnx/document.h"

namespace opwright::engine {

struct ModelOptions {
  int threads = 0;  // zero for all
  passes::Precision precision = passes::Precision::kFloat32;
  ir::Registry users;
  std::map<std::string, ir::Dims> shapes;  // for inputs, in the place of those that the file states
};

// Thread-safe: runs share the weights, and each has an arena of its own.
class Model {
 public:
  // ONNX, LiteRT or .owm, by the contents. `path` is empty for bytes that come from memory.
  Model(const formats::Bytes& bytes, const std::string& path, const ModelOptions& options);

  const std::vector<formats::ModelPort>& inputs() const { return inputs_; }
  const std::vector<formats::ModelPort>& outputs() const { return outputs_; }

  // Blocks. `into` is empty, or has an array for each output; those with data are filled.
  std::vector<ir::Array> run(std::vector<ir::Array> inputs, std::span<const ir::Array> into = {},
                             Profile* profile = nullptr) const;

  // A LiteRT model's state is as it was at first. Other models have none.
  void reset() const;
  // Null for other models.
  const LitertModel* litert() const { return litert_.get(); }

  // Throws if the model has no one graph for all its inputs.
  const Program& program() const;
  void save(const std::string& path) const;

 private:
  // The graph for inputs of some shapes, and perhaps values.
  struct Variant {
    std::vector<ir::Array> inputs;
    std::shared_ptr<const Program> program;
  };

  void load_onnx(const formats::Bytes& bytes, const std::string& path, const ModelOptions& options);
  void load_litert(const formats::Bytes& bytes, const ModelOptions& options);
  void fix_shapes(const std::map<std::string, ir::Dims>& shapes);
  std::shared_ptr<const Program> compile(ir::Graph graph) const;
  void check(std::span<const ir::Array> inputs, std::span<const ir::Array> into) const;
  std::shared_ptr<const Program> variant_for(std::span<const ir::Array> inputs) const;

  Options options_;
  passes::Precision precision_;
  std::vector<formats::ModelPort> inputs_;
  std::vector<formats::ModelPort> outputs_;
  std::shared_ptr<const Program> program_;
  std::unique_ptr<LitertModel> litert_;

  // These are for a model that has neither.
  std::unique_ptr<const onnx::Document> document_;
  std::string obstacle_;
  mutable std::mutex mutex_;
  mutable std::list<Variant> variants_;  // the latest first
};

// For people. `is_supported` tells whether it would load.
std::string inspect(const formats::Bytes& bytes, const std::string& path,
                    const ModelOptions& options, bool& is_supported);

}  // namespace opwright::engine
