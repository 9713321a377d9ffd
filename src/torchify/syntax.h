// As much of C++'s grammar as it takes to follow a host program, before preprocessing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "torchify/code.h"

namespace opwright::torchify {

// Also a parameter or a field.
struct Variable {
  Code type;  // with specifiers, * and &
  std::string name;
  Code extents;      // of an array, with the brackets
  Code initializer;  // with its = or its brackets

  bool is_pointer() const;
  bool is_number() const;
  // What stands in the initializer's brackets, or after its =.
  std::vector<Code> arguments() const;
  // The one expression that it starts as, or nothing.
  Code value() const;
  // Of a pointer, an array or a container; else the type itself.
  Code element_type() const;
  // Without the semicolon.
  Code declaration() const;
};

inline Code initializer_of(const Code& value) { return Code("= " + value.text()); }

// Empty if the statement declares none.
std::vector<Variable> parse_variables(const Code& statement);
std::vector<Variable> parse_parameters(const Code& list);

struct Function {
  std::string name;
  std::string owner;  // its class
  std::vector<std::string> template_parameters;
  Code specifiers;
  std::vector<Variable> parameters;
  Code member_initializers;
  Code body;
};

// Gives nothing unless it is a function's definition.
std::optional<Function> parse_function(const Code& declaration);

struct Class {
  std::string name;
  std::vector<std::string> template_parameters;
  std::vector<Variable> fields;
  std::vector<Function> methods;
  Code body;
};

std::optional<Class> parse_class(const Code& declaration);

// Those of a declaration in a namespace, or of a local type.
std::vector<std::string> declared_names(const Code& declaration);

// The place after what starts at `first`: in a namespace or a class, and in a function.
size_t end_of_declaration(const Code& code, size_t first);
size_t end_of_statement(const Code& code, size_t first);

}  // namespace opwright::torchify
