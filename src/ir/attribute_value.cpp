#include "ir/attribute_value.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace opwright::ir {
namespace {

struct Lists {
  std::vector<AttributeValue> owners;
  std::vector<ow_value> views;
};

size_t bytes_in(const ow_value& value) { return value.count * element_bytes(value.kind); }

std::span<const ow_value> lists_in(const ow_value& value) {
  return {static_cast<const ow_value*>(value.data), value.count};
}

bool is_same(const ow_value& a, const ow_value& b) {
  if (a.kind != b.kind || a.count != b.count) return false;
  if (a.count == 0 || a.data == b.data) return true;
  if (a.kind == OW_VALUE_INT_LISTS) return std::ranges::equal(lists_in(a), lists_in(b), is_same);
  return a.kind != OW_VALUE_GRAPH && std::memcmp(a.data, b.data, bytes_in(a)) == 0;
}

template <typename Element>
AttributeValue converted(std::span<const int64_t> numbers, uint32_t kind) {
  const std::vector<Element> elements(numbers.begin(), numbers.end());
  return AttributeValue({kind, elements.size(), elements.data()});
}

}  // namespace

size_t element_bytes(uint32_t kind) {
  return kind == OW_VALUE_BOOL || kind == OW_VALUE_BOOLS || kind == OW_VALUE_TEXT ? 1
                                                                                  : sizeof(int64_t);
}

AttributeValue::AttributeValue(const ow_value& value) : view_(value) {
  if (value.kind == OW_VALUE_INT_LISTS) {
    auto lists = std::make_shared<Lists>();
    for (const ow_value& list : lists_in(value))
      lists->views.push_back(lists->owners.emplace_back(list).view());
    view_.data = lists->views.data();
    owner_ = std::move(lists);
    return;
  }
  auto words = std::make_shared<std::vector<uint64_t>>(bytes_in(value) / sizeof(uint64_t) + 1);
  if (value.count > 0) std::memcpy(words->data(), value.data, bytes_in(value));
  view_.data = words->data();
  owner_ = std::move(words);
}

AttributeValue::AttributeValue(std::shared_ptr<const Graph> graph)
    : view_{OW_VALUE_GRAPH, 1, graph.get()}, owner_(std::move(graph)) {}

std::shared_ptr<const Graph> AttributeValue::graph() const {
  return view_.kind == OW_VALUE_GRAPH ? std::static_pointer_cast<const Graph>(owner_) : nullptr;
}

std::optional<AttributeValue> AttributeValue::as_kind(uint32_t kind) const {
  if (view_.kind == kind) return *this;
  const bool wants_list = kind >= OW_VALUE_INTS && kind <= OW_VALUE_INT_LISTS;
  if (view_.kind != OW_VALUE_INT && !(view_.kind == OW_VALUE_INTS && wants_list))
    return std::nullopt;
  const std::span numbers(static_cast<const int64_t*>(view_.data), view_.count);
  const bool are_flags =
      std::ranges::all_of(numbers, [](int64_t each) { return each == 0 || each == 1; });
  if (kind == OW_VALUE_FLOAT || kind == OW_VALUE_FLOATS) return converted<double>(numbers, kind);
  if ((kind == OW_VALUE_BOOL || kind == OW_VALUE_BOOLS) && are_flags)
    return converted<uint8_t>(numbers, kind);
  if (kind == OW_VALUE_INTS || (wants_list && numbers.empty()))
    return converted<int64_t>(numbers, kind);
  return std::nullopt;
}

bool AttributeValue::operator==(const AttributeValue& other) const {
  return is_same(view_, other.view_);
}

}  // namespace opwright::ir
