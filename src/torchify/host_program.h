// The host's code as one straight list of statements, in which no two variables share a name. It
// knows what each statement may change, so it can tell which of them a value needs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "torchify/arithmetic.h"
#include "torchify/project.h"

namespace opwright::torchify {

struct Step {
  Code code;
  std::string place;
  Names declared;
  Names changed;
  const Global* global = nullptr;  // which this declares again, so that it can take another value
};

struct Slice {
  std::set<size_t> steps;
  Names variables;
};

class HostProgram {
 public:
  explicit HostProgram(const Project& project) : project_(&project) {}

  const Project& project() const { return *project_; }
  const std::vector<Step>& steps() const { return steps_; }

  std::string unused_name(const std::string& wanted) const;
  void add(const Code& statement, const std::string& place, Names declared = {});
  void declare(const Variable& variable, const std::string& place, const Global* global = nullptr);
  void insert(const Variable& variable, const std::string& place, size_t position);
  // Withdraws a declaration that no statement has used, and says whether it could.
  bool withdraw(const std::string& name);

  const Variable* variable(std::string_view name) const;
  bool is_number(const Variable& variable) const;
  size_t step_of(std::string_view name) const;
  bool is_changed(std::string_view name) const;
  // The variables in the code, and the mutable globals that its calls can reach.
  Names variables_in(const Code& code) const;

  // The one expression that `a`, `a.b` or `a[2]` ever has, or nothing.
  Code definition(const Code& path) const;
  // The variable or member that a pointer or reference leads back to, as text.
  std::string origin(const Code& expression) const;
  // Each of `sizes` stands for itself in the formula, as "sizes.NAME".
  Value value(const Code& expression, const Names& sizes = {}) const;

  // What the code needs of the steps before `end`, if the `given` variables come from outside.
  Slice slice(const Code& wanted, size_t end, const Names& given = {}) const;

 private:
  Names changed_by(const Code& statement, const Names& declared) const;
  bool changes_argument(const Code& statement, size_t callee, size_t index) const;
  std::string first_variable(const Code& code) const;
  bool is_mutable_global(std::string_view name) const;
  Code field_definition(const Variable& object, const std::string& field) const;
  Value value(const Code& expression, const Names& sizes, int depth) const;

  const Project* project_;
  std::vector<Step> steps_;
  std::map<std::string, Variable, std::less<>> variables_;
};

// Whether running the code may read a file.
bool reads_file(const Project& project, const Code& code);

}  // namespace opwright::torchify
