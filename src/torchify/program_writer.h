// Adds statements to a HostProgram, in a form from which its sizes can be read:
//
//   std::vector<float> x(640);        const size_t x_size = 640; std::vector<float> x(640);
//   n = n + x.size();                 uint32_t n_2 = n + x_size;
//   Tiling tiling{n, 8};              const uint32_t tiles = 8; Tiling tiling = {n_2, tiles};
//
// All code that it is given must be in the program's names.
#pragma once

#include "torchify/host_program.h"

namespace opwright::torchify {

class ProgramWriter {
 public:
  explicit ProgramWriter(HostProgram& program) : program_(program) {}

  // Of the statements that are added from now on.
  const std::string& place() const { return place_; }
  void move_to(std::string place) { place_ = std::move(place); }

  void declare(Variable variable);
  // Gives its name, which may differ from the wanted one.
  std::string declare_number(const std::string& wanted, const Code& type, const Code& value);
  // Takes a name for what the program will not hold.
  void reserve(const std::string& name) { program_.add({}, place_, {name}); }
  // Gives a variable that was declared without them the arguments of its constructor.
  void initialize(const std::string& name, const Code& arguments);
  void add_expression(Code code);
  void add_statement(const Code& code);

  // With the latest variable for the name at `at`, or with the size that is asked for there.
  Code up_to_date(Code code, size_t at) const;
  bool knows_length(const std::string& vector) const { return lengths_.contains(vector); }

 private:
  Code with_plain_size(const Code& code, size_t at) const;
  void set_length(const std::string& vector, const Code& length);
  void note_length(const Variable& variable);
  Code named_field_value(const Variable& field, const Code& value);
  void name_field_values(Variable& variable);
  bool reassign(const std::string& name, const Code& value);

  HostProgram& program_;
  std::string place_;
  std::map<std::string, std::string> successors_;
  std::map<std::string, std::string> lengths_;  // of vectors
  std::map<std::string, std::string> literal_lengths_;
};

}  // namespace opwright::torchify
