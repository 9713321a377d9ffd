// Values over ranges of addresses: the form of all shadow memory here. Its size follows the number
// of accesses, and not the number of bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace opwright::check {

struct Range {
  uintptr_t begin;
  uintptr_t end;

  uint64_t bytes() const { return end - begin; }
  bool overlaps(const Range& other) const { return begin < other.end && other.begin < end; }
  Range within(const Range& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool operator==(const Range&) const = default;
};

// They ascend, and do not overlap.
using Ranges = std::span<const Range>;

// Addresses that were given no value have Value{}.
template <typename Value>
class RangeMap {
 public:
  // Calls change(value, range) for each part of the ranges that has one value.
  template <typename Change>
  void update(Ranges ranges, Change change, Range window = {0, UINTPTR_MAX}) {
    const Range whole = Range{ranges.front().begin, ranges.back().end}.within(window);
    auto first = first_after(cells_, whole.begin);
    if (ranges.size() == 1 && first != cells_.end() && first->range == whole)
      return change(first->value, whole);

    thread_local std::vector<Cell> fresh;
    fresh.clear();
    // A neighbour may join what comes out.
    if (first != cells_.begin() && std::prev(first)->range.end == whole.begin) --first;
    auto next = first;
    uintptr_t done = 0;
    const auto keep_up_to = [&](uintptr_t end) {
      for (; next != cells_.end() && next->range.begin < end; ++next) {
        append(fresh, next->range.within({done, end}), next->value);
        if (next->range.end > end) break;
      }
    };
    for (const Range& given : ranges) {
      const Range range = given.within(window);
      keep_up_to(range.begin);
      for (done = range.begin; done < range.end;) {
        const bool is_known = next != cells_.end() && next->range.begin <= done;
        Range part = {done, range.end};
        if (next != cells_.end())
          part.end = std::min(part.end, is_known ? next->range.end : next->range.begin);
        Value value = is_known ? next->value : Value{};
        change(value, part);
        append(fresh, part, value);
        if (is_known && part.end == next->range.end) ++next;
        done = part.end;
      }
    }
    if (next != cells_.end() && next->range.begin < done) keep_up_to(next->range.end);
    replace(first - cells_.begin(), next - first, fresh);
  }

  // Calls visit(value, range) for each part of `range` that has a value.
  template <typename Visit>
  void for_each(Range range, Visit visit) const {
    for (auto cell = first_after(cells_, range.begin);
         cell != cells_.end() && cell->range.begin < range.end; ++cell) {
      if (!(cell->value == Value{})) visit(cell->value, cell->range.within(range));
    }
  }

  void clear() { cells_.clear(); }

 private:
  struct Cell {
    Range range;
    Value value;
  };

  static auto first_after(auto& cells, uintptr_t address) {
    return std::partition_point(cells.begin(), cells.end(),
                                [&](const Cell& cell) { return cell.range.end <= address; });
  }

  static void append(std::vector<Cell>& cells, Range range, const Value& value) {
    if (range.begin >= range.end || value == Value{}) return;
    if (!cells.empty() && cells.back().range.end == range.begin && cells.back().value == value) {
      cells.back().range.end = range.end;
    } else {
      cells.push_back({range, value});
    }
  }

  void replace(size_t first, size_t count, const std::vector<Cell>& fresh) {
    if (fresh.size() > count) {
      cells_.insert(cells_.begin() + first + count, fresh.size() - count, Cell{});
    } else {
      cells_.erase(cells_.begin() + first + fresh.size(), cells_.begin() + first + count);
    }
    std::copy(fresh.begin(), fresh.end(), cells_.begin() + first);
  }

  std::vector<Cell> cells_;
};

// The same for one large extent, in which a change moves only the cells of its own pages. It
// ignores addresses outside the extent.
template <typename Value>
class PagedRangeMap {
 public:
  explicit PagedRangeMap(Range extent) : extent_(extent) {}

  template <typename Change>
  void update(Ranges ranges, Change change) {
    if (pages_.empty()) pages_.resize((extent_.bytes() + kPageBytes - 1) / kPageBytes);
    for (uintptr_t at = extent_.begin; at < extent_.end;) {
      while (!ranges.empty() && ranges.front().end <= at) ranges = ranges.subspan(1);
      if (ranges.empty() || ranges.front().begin >= extent_.end) return;
      const size_t page = (std::max(at, ranges.front().begin) - extent_.begin) / kPageBytes;
      const Range window = window_of(page);
      size_t count = 1;
      while (count < ranges.size() && ranges[count].begin < window.end) ++count;
      pages_[page].update(ranges.first(count), change, window);
      at = window.end;
    }
  }

  template <typename Visit>
  void for_each(Range range, Visit visit) const {
    range = range.within(extent_);
    if (pages_.empty() || range.begin >= range.end) return;
    const size_t last = (range.end - 1 - extent_.begin) / kPageBytes;
    for (size_t page = (range.begin - extent_.begin) / kPageBytes; page <= last; ++page)
      pages_[page].for_each(range, visit);
  }

  bool is_untouched() const { return pages_.empty(); }
  void clear() { pages_ = {}; }

 private:
  static constexpr size_t kPageBytes = size_t{32} * 1024;

  Range window_of(size_t page) const {
    const uintptr_t begin = extent_.begin + page * kPageBytes;
    return Range{begin, begin + kPageBytes}.within(extent_);
  }

  Range extent_;
  std::vector<RangeMap<Value>> pages_;
};

}  // namespace opwright::check
