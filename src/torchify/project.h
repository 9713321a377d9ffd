// The sources of a direct-call project, and what they declare. Things are found by name alone.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "torchify/number_types.h"
#include "torchify/source.h"
#include "torchify/syntax.h"

namespace opwright::torchify {

inline constexpr const char* kExtensionFolder = "op_extension";

struct Definition : Function {
  bool is_kernel() const { return specifiers.has("__global__"); }

  const Source* source;
  const Source* unit;  // the first file that is compiled with it
  std::string scope;
};

// A variable outside any function, or a macro without parameters.
struct Global : Variable {
  const Source* source;
  bool is_macro;
  bool is_in_named_namespace;
};

class Project {
 public:
  // Leaves out what belongs to a PyTorch extension. `macros` are those that the build defines.
  Project(fs::path folder, const Macros& macros);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  const fs::path& folder() const { return folder_; }
  const std::deque<Source>& sources() const { return sources_; }
  const std::vector<const Source*>& units() const { return units_; }
  const std::deque<Definition>& functions() const { return functions_; }
  const std::vector<Global>& globals() const { return globals_; }

  // Each gives null if there is none. Of overloads, the first that takes so many arguments.
  const Definition* function(std::string_view name, size_t arguments,
                             std::string_view owner = {}) const;
  const Class* find_class(std::string_view name) const;
  const Global* global(std::string_view name) const;
  const Source* included(const Source& from, const std::string& name) const;
  // Follows aliases and macros.
  const NumberType* number_type(Code type) const;

  bool declares(std::string_view name) const { return pieces_.contains(name); }
  // The declarations that the code can reach, and every name in it and in them.
  std::vector<const Piece*> reached_pieces(const Code& code) const;
  Names reached_names(const Code& code) const;

  std::string relative(const fs::path& path) const;
  // "FILE:LINE".
  std::string place(const Source& source, const Code& code) const;

 private:
  std::optional<fs::path> find_header(const fs::path& from, const std::string& name) const;
  const Source* load(const fs::path& path, Macros& macros);
  void index(const Source& source, const Source& unit);

  fs::path folder_;
  std::vector<fs::path> files_;
  std::set<fs::path> loading_;
  std::deque<Source> sources_;
  std::vector<const Source*> units_;
  std::deque<Definition> functions_;
  std::deque<Class> classes_;
  std::vector<Global> globals_;
  std::multimap<std::string, const Piece*, std::less<>> pieces_;
};

// What `using NAME = ...;` or a typedef in the code makes of the name, or nothing.
Code aliased_type(const Code& code, std::string_view name);

}  // namespace opwright::torchify
