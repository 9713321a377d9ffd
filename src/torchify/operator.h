// All that the generators need to know of an operator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "torchify/options.h"
#include "torchify/trace.h"

namespace opwright::torchify {

struct Dimension {
  Code code;
  std::string size = {};  // the free size that it is, if it is one
  Value value = {};       // in terms of the free sizes
  std::optional<double> example = {};
};

// What one pointer of the kernel points to.
struct Buffer {
  enum class Role {
    kInput,
    kOutput,
    kUpdated,  // an input, of which the operator returns the changed copy
    kWorkspace,
    kUpload  // what the host computes: a tiling
  };

  bool is_input() const { return role == Role::kInput || role == Role::kUpdated; }
  bool is_output() const { return role == Role::kOutput || role == Role::kUpdated; }
  bool has_known_shape() const;

  std::string parameter;
  std::string name;  // in the schema
  size_t argument;   // of the launch
  Role role;
  Code bytes;     // that the host copies
  Code capacity;  // that it allocates
  Code host;      // what it copies in
  Code fill;      // of each byte before the launch, if any
  std::optional<size_t> copy_in;
  std::optional<size_t> copy_out;

  // Only of tensors:
  const NumberType* type = nullptr;
  std::vector<Dimension> shape;
  bool has_given_shape = false;
  bool checks_dimensions = false;  // and not just the number of elements
  std::string like;                // an earlier input, whose shape it has
};

// A variable of the host that the operator takes from its tensors.
struct Size {
  std::string name;
  std::optional<double> example;
  int64_t multiple = 1;
};

// One that it takes as an argument.
struct Scalar {
  std::string name;
  std::string variable;
  const NumberType* type;
  Value initial;
};

struct Operator {
  // The variables of `sizes` and `scalars`.
  Names given() const;

  std::string name;
  const Definition* kernel;
  const Definition* main;
  Trace trace;
  std::vector<Buffer> buffers;
  std::vector<Size> sizes;
  std::vector<Scalar> scalars;
};

// Throws if the project leaves something open, and names the option that settles it.
Operator find_operator(const Project& project, const Options& options);

// What follows "NAME=" in one of an option's values.
std::optional<std::string> setting_for(const std::vector<std::string>& values,
                                       const std::string& name);

// The name, changed if Python or the generated code has another use for it.
std::string schema_name(const std::string& name);

// All that the kernel is told, and heeds, besides its tensors: tilings and numbers.
Code tiling_values(const Operator& op);
Code block_count(const Operator& op);
// With every size too.
Code needed_values(const Operator& op);

}  // namespace opwright::torchify
