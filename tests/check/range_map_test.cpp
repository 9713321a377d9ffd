// Shadow memory against a plain array with a value for each byte.
#include "check/range_map.h"

#include <gtest/gtest.h>

#include <random>

namespace opwright::check {
namespace {

constexpr uintptr_t kBase = 1 << 20;

template <typename Map>
void expect_like_an_array(Map map, uintptr_t bytes, uintptr_t unit) {
  std::mt19937 random(bytes);
  const auto below = [&](uintptr_t limit) { return random() % limit; };
  std::vector<int> expected(bytes);
  for (int turn = 0; turn < 300; ++turn) {
    std::vector<Range> ranges;
    for (uintptr_t at = below(bytes); at < bytes && ranges.size() < 4; at += below(3) * unit) {
      const uintptr_t end = std::min(at + 1 + below(4 * unit), bytes);
      ranges.push_back({kBase + std::exchange(at, end), kBase + end});
    }
    const auto factor = static_cast<int>(below(2));
    const auto term = static_cast<int>(below(3));
    const auto change = [&](int& value, Range /*part*/) { value = (value * factor + term) % 3; };
    map.update(ranges, change);
    for (const Range& range : ranges) {
      for (uintptr_t at = range.begin; at < range.end; ++at) change(expected[at - kBase], range);
    }

    std::vector<int> found(bytes);
    map.for_each({kBase, kBase + bytes}, [&](int value, Range part) {
      std::fill_n(&found[part.begin - kBase], part.bytes(), value);
    });
    ASSERT_EQ(found, expected) << "after turn " << turn;
  }
}

TEST(RangeMap, HoldsWhatAnArrayWould) { expect_like_an_array(RangeMap<int>(), 100, 4); }

TEST(RangeMap, HoldsItAcrossPages) {
  constexpr uintptr_t kBytes = 150001;
  expect_like_an_array(PagedRangeMap<int>({kBase, kBase + kBytes}), kBytes, 12000);
}

}  // namespace
}  // namespace opwright::check
