// The verbs that take a model, and what they share.
#pragma once

#include <string>
#include <vector>

#include "opwright/cpp/model.h"

namespace opwright::cli {

// As the options were given.
struct ModelRequest {
  std::string path;
  std::vector<std::string> inputs;  // FILE.npz, FILE.npy or NAME=FILE.npy
  std::string output;
  std::vector<std::string> libraries;
  std::vector<std::string> shapes;  // NAME=SIZE,...
  std::string precision = "float32";
  int threads = 0;
  int runs = 0;  // zero for as many as fit in a few seconds
  bool wants_profile = false;
  bool wants_operators = false;

  ow::ModelOptions options() const;
  // By the file's ending, or by an option that only a model takes.
  bool names_model() const;
};

int run_model(const ModelRequest& request);
int inspect(const ModelRequest& request);
int bench(const ModelRequest& request);
int compile(const ModelRequest& request);

// Throws if the output is the model itself, or one of its inputs.
void refuse_to_replace(const ModelRequest& request);
// The arguments of `opwright run` for it.
std::vector<std::string> run_arguments(const ModelRequest& request);

ow::Model::Tensors read_inputs(const ModelRequest& request, const ow::Model& model);
// Those, or else made-up ones: normal reals, and integers of one.
ow::Model::Tensors sample_inputs(const ModelRequest& request, const ow::Model& model);
// A line for each output, with its distance from that of float32. Nothing for a float32 model.
std::string describe_error(const ModelRequest& request, const ow::Model& model);

}  // namespace opwright::cli
