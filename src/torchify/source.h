// A source as its author wrote it, with the branches of #if that a build for the device takes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "toolchain/files.h"
#include "torchify/code.h"

namespace opwright::torchify {

namespace fs = std::filesystem;

// The bodies of the macros that are defined.
using Macros = std::map<std::string, Code, std::less<>>;

// What stands in a file or a namespace. Each piece starts where the one before it ends, so it has
// the comments that lead to it.
struct Piece {
  enum class Kind {
    kDeclaration,
    kDirective,
    kOpening,  // of a namespace or an #if
    kElse,
    kClosing,
    kSkipped  // a branch that is not taken
  };

  bool is_directive(std::string_view name) const {
    return kind == Kind::kDirective && code[0] == name;
  }
  bool is_function_macro() const { return code[2] == "(" && !code[2].is_spaced; }
  // What an #include names, without its quotes or brackets.
  std::string included() const;

  Kind kind;
  size_t first;  // in the text, after the comments
  size_t end;
  Code code;  // of a directive, without the #
  std::vector<std::string> names;
  std::string scope;  // the named namespaces around it, as "::a::b"
};

struct Source {
  // Calls `include` for each #include as it is met, which may define more macros.
  Source(fs::path file, Macros& macros, const std::function<void(const std::string&)>& include);

  fs::path path;
  std::string text;
  std::vector<Piece> pieces;
};

}  // namespace opwright::torchify
