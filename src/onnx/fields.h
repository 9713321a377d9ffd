// Reads the fields of a protobuf message.
#pragma once

#include <protozero/pbf_reader.hpp>

#include "base/error.h"

namespace opwright::onnx {

// Protozero only asserts that a field is of the kind that is asked for.
class Fields {
 public:
  explicit Fields(std::string_view message) : reader_(message.data(), message.size()) {}

  // Calls visit(the field's number), which reads that field or leaves it.
  template <typename Visit>
  void for_each(Visit visit) {
    try {
      while (reader_.next()) {
        is_read_ = false;
        visit(reader_.tag());
        if (!is_read_) reader_.skip();
      }
    } catch (const protozero::exception&) {
      refuse();
    }
  }

  std::string_view bytes() {
    require(Wire::length_delimited);
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }

  int64_t whole() {
    require(Wire::varint);
    return reader_.get_int64();
  }

  // These take a repeated field whether it is packed or not.
  template <typename Add>
  void wholes(Add add) {
    if (reader_.wire_type() == Wire::varint) return add(whole());
    require(Wire::length_delimited);
    for (const int64_t each : reader_.get_packed_int64()) add(each);
  }

  template <typename Add>
  void floats(Add add) {
    is_read_ = true;
    if (reader_.wire_type() == Wire::fixed32) return add(reader_.get_float());
    require(Wire::length_delimited);
    for (const float each : reader_.get_packed_float()) add(each);
  }

  template <typename Add>
  void doubles(Add add) {
    is_read_ = true;
    if (reader_.wire_type() == Wire::fixed64) return add(reader_.get_double());
    require(Wire::length_delimited);
    for (const double each : reader_.get_packed_double()) add(each);
  }

 private:
  using Wire = protozero::pbf_wire_type;

  [[noreturn]] static void refuse() {
    fail(OW_INVALID_ARGUMENT, "it is cut short, corrupt, or no ONNX model");
  }

  void require(Wire wire) {
    if (reader_.wire_type() != wire) refuse();
    is_read_ = true;
  }

  protozero::pbf_reader reader_;
  bool is_read_ = false;
};

// Calls visit(fields, number) for each field.
template <typename Visit>
void read_message(std::string_view message, Visit visit) {
  Fields fields(message);
  fields.for_each([&](uint32_t number) { visit(fields, number); });
}

}  // namespace opwright::onnx
