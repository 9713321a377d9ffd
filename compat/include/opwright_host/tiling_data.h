// The classes that BEGIN_TILING_DATA_DEF makes. Saved, one has the layout of a C structure with the
// same fields, padded to 8 bytes. Needs only C++11.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "opwright/runtime.h"

namespace opwright {
namespace host {

template <int kNumber>
struct FieldNumber {};

// Calls visitor.field(name, value) or visitor.nested(name, value) for each field, in order.
template <typename Data, int kNumber = 0, bool kIsDone = kNumber == Data::kOpwrightFieldCount>
struct Fields {
  template <typename Visitor>
  static void visit(Data& data, Visitor& visitor) {
    data.opwright_visit(visitor, FieldNumber<kNumber>());
    Fields<Data, kNumber + 1>::visit(data, visitor);
  }
};

template <typename Data, int kNumber>
struct Fields<Data, kNumber, true> {
  template <typename Visitor>
  static void visit(Data& /*data*/, Visitor& /*visitor*/) {}
};

constexpr size_t aligned_up(size_t bytes, size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

// Gives each field its offset, and copies it to or from a buffer if there is one.
struct FieldPlacer {
  unsigned char* saved_to;
  const unsigned char* loaded_from;
  size_t end;
  size_t alignment;

  void align(size_t wanted) {
    end = aligned_up(end, wanted);
    if (wanted > alignment) alignment = wanted;
  }

  template <typename Value>
  void field(const char* /*name*/, Value& value) {
    align(alignof(Value));
    if (saved_to != nullptr) std::memcpy(saved_to + end, &value, sizeof value);
    if (loaded_from != nullptr) std::memcpy(&value, loaded_from + end, sizeof value);
    end += sizeof value;
  }

  template <typename Data>
  void nested(const char* /*name*/, Data& data) {
    FieldPlacer alone = {nullptr, nullptr, 0, 1};
    Fields<Data>::visit(data, alone);
    align(alone.alignment);
    const size_t start = end;
    Fields<Data>::visit(data, *this);
    end = start + aligned_up(alone.end > 0 ? alone.end : 1, alone.alignment);
  }
};

template <typename Data>
class TilingData {
 public:
  // Kernels get the library's structures from its headers, so none is generated for them.
  using OpwrightPlain = void;

  size_t GetDataSize() const { return aligned_up(place(nullptr, nullptr), 8); }

  // Writes nothing into a buffer that is too small. SetDataSize then fails the tiling.
  void SaveToBuffer(void* buffer, size_t capacity) const {
    if (buffer == nullptr || capacity < place(nullptr, nullptr)) {
      ow_log(OW_LOG_ERROR, "SaveToBuffer: the tiling data does not fit into the buffer");
      return;
    }
    std::memset(buffer, 0, capacity < GetDataSize() ? capacity : GetDataSize());
    place(buffer, nullptr);
  }

  // The fields are saved there when this object is destroyed.
  void SetDataPtr(void* buffer) { destination_.buffer = buffer; }

  // Converts from and to the structure that kernels see.
  template <typename Plain>
  void opwright_assign(const Plain& plain) {
    static_assert(std::is_same<Plain, typename Data::OpwrightPlain>::value, "another structure");
    place(nullptr, &plain);
  }
  template <typename Self = Data>
  typename Self::OpwrightPlain opwright_plain() const {
    typename Self::OpwrightPlain plain;
    place(&plain, nullptr);
    return plain;
  }

 protected:
  void save_to_destination() const {
    if (destination_.buffer != nullptr) place(destination_.buffer, nullptr);
  }

 private:
  // A copy of the data does not inherit it.
  struct Destination {
    Destination() = default;
    Destination(const Destination& /*other*/) {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
    Destination& operator=(const Destination& /*other*/) { return *this; }
    void* buffer = nullptr;
  };

  size_t place(void* saved_to, const void* loaded_from) const {
    FieldPlacer placer = {static_cast<unsigned char*>(saved_to),
                          static_cast<const unsigned char*>(loaded_from), 0, 1};
    Fields<Data>::visit(const_cast<Data&>(static_cast<const Data&>(*this)), placer);
    return placer.end;
  }

  Destination destination_;
};

}  // namespace host
}  // namespace opwright

#define OPWRIGHT_VISIT_FIELD(how, name, member)                                           \
  template <typename OpwrightVisitor>                                                     \
  void opwright_visit(OpwrightVisitor& visitor,                                           \
                      ::opwright::host::FieldNumber<__COUNTER__ - kOpwrightFirstField>) { \
    visitor.how(#name, this->member);                                                     \
  }

#define BEGIN_TILING_DATA_DEF(Name)                        \
  class Name : public ::opwright::host::TilingData<Name> { \
   public:                                                 \
    Name() = default;                                      \
    Name(const Name&) = default;                           \
    Name& operator=(const Name&) = default;                \
    ~Name() { this->save_to_destination(); }               \
    static const char* opwright_name() { return #Name; }   \
    static constexpr int kOpwrightFirstField = __COUNTER__ + 1;

#define TILING_DATA_FIELD_DEF(type, name)                                 \
  void set_##name(type opwright_value) { name##_field = opwright_value; } \
  type get_##name() const { return name##_field; }                        \
  OPWRIGHT_VISIT_FIELD(field, name, name##_field)                         \
  type name##_field = {};

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                  \
  void set_##name(const type* opwright_values) {                      \
    std::memmove(name##_field, opwright_values, sizeof name##_field); \
  }                                                                   \
  type* get_##name() { return name##_field; }                         \
  const type* get_##name() const { return name##_field; }             \
  OPWRIGHT_VISIT_FIELD(field, name, name##_field)                     \
  type name##_field[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
  OPWRIGHT_VISIT_FIELD(nested, name, name)       \
  type name;

#define END_TILING_DATA_DEF                                                     \
  static constexpr int kOpwrightFieldCount = __COUNTER__ - kOpwrightFirstField; \
  }                                                                             \
  ;

// The host's twin of AscendC::tiling::Name, from the same list of fields.
#define OPWRIGHT_HOST_TILING(Name, FIELDS)       \
  BEGIN_TILING_DATA_DEF(Name)                    \
  using OpwrightPlain = ::AscendC::tiling::Name; \
  FIELDS(TILING_DATA_FIELD_DEF)                  \
  END_TILING_DATA_DEF
