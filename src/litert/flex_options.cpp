#include "litert/flex_options.h"

// Its verifier asserts on some bad input before it refuses it.
#define FLATBUFFERS_ASSERT(condition) static_cast<void>(sizeof(condition))
// So that it needs no library. No text is parsed as a number here.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>

#include <algorithm>

#include "base/error.h"

namespace opwright::litert {
namespace {

using flexbuffers::Reference;

[[noreturn]] void refuse() {
  fail(OW_INVALID_ARGUMENT, "its custom options are no FlexBuffers map, or a damaged one");
}

bool is_whole(const Reference& value) { return value.IsIntOrUint() || value.IsBool(); }

int64_t whole_of(const Reference& value) {
  if (value.IsUInt() && value.AsUInt64() > INT64_MAX)
    fail(OW_INVALID_ARGUMENT, "one of its options is beyond the range of int64");
  return value.AsInt64();
}

class Reader {
 public:
  // Parts may be shared, so that a few bytes stand for a huge tree.
  explicit Reader(size_t bytes) : budget_(64 * bytes + 65536) {}

  void read_map(const std::string& path, const flexbuffers::Map& map) {
    const flexbuffers::TypedVector keys = map.Keys();
    // The verifier does not compare these.
    if (keys.size() != map.size()) refuse();
    for (size_t i = 0; i < keys.size(); ++i) read(path + keys[i].AsKey(), map.Values()[i]);
  }

  CustomOptions options;

 private:
  void spend(size_t bytes) {
    if (bytes >= budget_) refuse();
    budget_ -= bytes + 1;
  }

  template <typename T>
  void add(const std::string& name, ow_value_kind kind, const T* data, size_t count = 1) {
    spend(count);
    options[name] = ir::AttributeValue({kind, count, data});
  }

  template <typename Vector>
  void read_list(const std::string& name, Vector list) {
    spend(list.size());
    std::vector<Reference> items;
    for (size_t i = 0; i < list.size(); ++i) items.push_back(list[i]);
    if (std::ranges::all_of(items, is_whole)) {
      std::vector<int64_t> wholes(items.size());
      std::ranges::transform(items, wholes.begin(), whole_of);
      add(name, OW_VALUE_INTS, wholes.data(), wholes.size());
    } else if (std::ranges::all_of(items, &Reference::IsNumeric)) {
      std::vector<double> reals(items.size());
      std::ranges::transform(items, reals.begin(), &Reference::AsDouble);
      add(name, OW_VALUE_FLOATS, reals.data(), reals.size());
    } else {
      for (size_t i = 0; i < items.size(); ++i) read(fmt::format("{}.{}", name, i), items[i]);
    }
  }

  void read(const std::string& name, const Reference& value) {
    spend(name.size());
    if (value.IsBool()) {
      const uint8_t flag = value.AsBool() ? 1 : 0;
      add(name, OW_VALUE_BOOL, &flag);
    } else if (value.IsIntOrUint()) {
      const int64_t whole = whole_of(value);
      add(name, OW_VALUE_INT, &whole);
    } else if (value.IsFloat()) {
      const double real = value.AsDouble();
      add(name, OW_VALUE_FLOAT, &real);
    } else if (value.IsKey()) {
      add(name, OW_VALUE_TEXT, value.AsKey(), std::strlen(value.AsKey()));
    } else if (value.IsString() || value.IsBlob()) {
      add(name, OW_VALUE_TEXT, value.AsBlob().data(), value.AsBlob().size());
    } else if (value.IsMap()) {
      read_map(name + '.', value.AsMap());
    } else if (value.IsVector()) {
      read_list(name, value.AsVector());
    } else if (value.IsTypedVector()) {
      read_list(name, value.AsTypedVector());
    } else if (value.IsFixedTypedVector()) {
      read_list(name, value.AsFixedTypedVector());
    }
  }

  size_t budget_;
};

}  // namespace

CustomOptions read_flex_options(std::string_view bytes) {
  if (bytes.empty()) return {};
  // The copy is aligned, and its zeros end any key, which the verifier does not see to.
  std::vector<uint64_t> words(bytes.size() / sizeof(uint64_t) + 2);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  const auto* data = reinterpret_cast<const uint8_t*>(words.data());
  if (bytes.size() > INT32_MAX / 2 || !flexbuffers::VerifyBuffer(data, bytes.size())) refuse();
  const Reference root = flexbuffers::GetRoot(data, bytes.size());
  if (!root.IsMap()) refuse();
  Reader reader(bytes.size());
  reader.read_map("", root.AsMap());
  return std::move(reader.options);
}

}  // namespace opwright::litert
