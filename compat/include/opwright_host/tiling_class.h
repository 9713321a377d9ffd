// REGISTER_TILING_DATA_CLASS, which writes a class again as the structure that its kernel reads.
// Needs only C++11.
#pragma once

#include <string>
#include <vector>

#include "opwright_host/shape.h"
#include "opwright_host/tiling_data.h"

namespace opwright {
namespace host {

class StructureWriter {
 public:
  // With the structures that it holds.
  template <typename Data>
  static std::string source_of() {
    StructureWriter writer;
    Data data;
    Fields<Data>::visit(data, writer);
    const std::string name = Data::opwright_name();
    return writer.before_ + "#ifndef OPWRIGHT_HAS_" + name + "\n#define OPWRIGHT_HAS_" + name +
           "\nstruct " + name + " {\n" + writer.fields_ + "};\n#endif\n";
  }

  template <typename Value>
  void field(const char* name, Value& /*value*/) {
    add(type_name<Value>(), name);
  }
  template <typename Value, size_t kCount>
  void field(const char* name, Value (&/*values*/)[kCount]) {
    add(type_name<Value>(), name + ("[" + std::to_string(kCount) + "]"));
  }
  template <typename Data>
  void nested(const char* name, Data& /*data*/) {
    if (std::is_void<typename Data::OpwrightPlain>::value) before_ += source_of<Data>();
    add(Data::opwright_name(), name);
  }

 private:
  // By its kind and size, since a kernel does not see the host's aliases and enumerations.
  template <typename Value>
  static std::string type_name() {
    static_assert(std::is_arithmetic<Value>::value || std::is_enum<Value>::value,
                  "A tiling field must be a number. For a structure, use "
                  "TILING_DATA_FIELD_DEF_STRUCT.");
    if (std::is_same<Value, bool>::value) return "bool";
    if (std::is_floating_point<Value>::value) return sizeof(Value) == 4 ? "float" : "double";
    return (std::is_unsigned<Value>::value ? "uint" : "int") + std::to_string(8 * sizeof(Value)) +
           "_t";
  }

  void add(const std::string& type, const std::string& declarator) {
    fields_ += "  " + type + " " + declarator + ";\n";
  }

  std::string before_;
  std::string fields_;
};

struct TilingClass {
  const char* owner;  // an operator's name, perhaps followed by _KEY
  const char* name;
  std::string (*source)();
};

OPWRIGHT_PRIVATE inline std::vector<TilingClass>& tiling_classes() {
  static auto* const all = new std::vector<TilingClass>;
  return *all;
}

}  // namespace host
}  // namespace opwright

#define REGISTER_TILING_DATA_CLASS(Owner, Data)                                                   \
  __attribute__((unused)) static const bool opwright_registers_##Owner##_##Data =                 \
      (::opwright::host::tiling_classes().push_back(                                              \
           {#Owner, Data::opwright_name(), &::opwright::host::StructureWriter::source_of<Data>}), \
       true);
