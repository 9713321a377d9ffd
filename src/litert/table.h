// A FlatBuffers table whose fields are verified as they are read, by their slots.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include "formats/bytes.h"

namespace opwright::litert {

// Every call throws if the file is corrupt. A table that is absent has only absent fields.
class Table {
 public:
  // The bytes are aligned, and outlive all their tables.
  static Table root_of(std::string_view file) { return {file, follow(file, file.data())}; }

  explicit operator bool() const { return table_ != nullptr; }

  template <typename T>
  T number(int slot, T fallback = 0) const {
    const char* field = address(slot);
    return field != nullptr ? formats::Cursor(file_, field - file_.data()).number<T>() : fallback;
  }

  // Of a string, or a vector of elements of that size.
  std::string_view bytes(int slot, size_t element_bytes = 1) const {
    const char* field = address(slot);
    if (field == nullptr) return {};
    formats::Cursor cursor(file_, follow(file_, field) - file_.data());
    return cursor.take(cursor.number<uint32_t>() * element_bytes);
  }

  template <typename T>
  std::vector<T> numbers(int slot) const {
    const std::string_view all = bytes(slot, sizeof(T));
    std::vector<T> values(all.size() / sizeof(T));
    if (!all.empty()) std::memcpy(values.data(), all.data(), all.size());
    return values;
  }

  Table table(int slot) const {
    const char* field = address(slot);
    return {file_, field != nullptr ? follow(file_, field) : nullptr};
  }

  std::vector<Table> tables(int slot) const {
    const std::string_view offsets = bytes(slot, sizeof(uint32_t));
    std::vector<Table> all;
    for (size_t i = 0; i < offsets.size(); i += sizeof(uint32_t))
      all.push_back({file_, follow(file_, &offsets[i])});
    return all;
  }

 private:
  Table(std::string_view file, const char* start)
      : file_(file), table_(reinterpret_cast<const flatbuffers::Table*>(start)) {
    // What lies past FlatBuffers' own limit is only ever weights.
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(file.data()),
                                   std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
    if (table_ != nullptr && !table_->VerifyTableStart(verifier))
      fail(OW_INVALID_ARGUMENT, "it is cut short, or corrupt");
  }

  static const char* follow(std::string_view file, const char* field) {
    const size_t position = field - file.data();
    const auto distance = formats::Cursor(file, position).number<uint32_t>();
    return formats::Cursor(file, position + distance).rest().data();
  }

  const char* address(int slot) const {
    if (table_ == nullptr) return nullptr;
    return reinterpret_cast<const char*>(
        table_->GetAddressOf(flatbuffers::FieldIndexToOffset(slot)));
  }

  std::string_view file_;
  const flatbuffers::Table* table_;
};

}  // namespace opwright::litert
