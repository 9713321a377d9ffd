// Turns the kernels that a program calls, and all that they use, into C99. Names keep their ow_.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "aot/emit/declarations.h"

namespace opwright::aot {

struct KernelSignature {
  std::string name;  // in C
  bool returns_status = false;
  std::vector<std::string> pointees;  // of its arguments, as "const int8_t"
};

class KernelLibrary {
 public:
  // It has the built-in kernels and these, which outlive it.
  explicit KernelLibrary(const std::vector<std::string>& sources);

  // By a Kernel's name.
  const KernelSignature& use(const std::string& kernel);
  // Of a struct, as the host lays it out.
  std::string initialiser(const std::string& type, std::string_view bytes) const;
  // All that was used, each behind what it needs.
  std::string source() const;

 private:
  using Bindings = std::map<std::string_view, std::string>;

  struct Instance {
    const Declaration* declaration;
    std::string name;
    std::string text;
  };

  struct Field {
    std::string type;
    std::string_view name;
    std::vector<size_t> lengths;
  };

  void add(std::string_view source);
  std::string instantiate(const std::string& name, const std::vector<std::string>& arguments);
  std::string translate(std::span<const Token> tokens, const Bindings& bindings);
  std::vector<Field> fields_of(const std::string& type) const;
  size_t alignment_of(const std::string& type) const;
  std::string value_of(const std::string& type, std::span<const size_t> lengths,
                       std::string_view bytes, size_t& offset) const;

  std::map<std::string, std::shared_ptr<const Declaration>, std::less<>> declarations_;
  std::set<std::string> begun_;
  std::vector<Instance> instances_;
  std::map<std::string, KernelSignature> entries_;
};

}  // namespace opwright::aot
