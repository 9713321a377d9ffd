#include "check/footprint.h"

namespace opwright::check {

void Access::start(const char* operand, const ow_span& tensor, Mode how) {
  role = operand;
  span = &tensor;
  mode = how;
  allocation = nullptr;
  ranges_.clear();
  is_sorted_ = true;
}

void Access::add_rows(uint64_t rows, uint64_t pitch, uint64_t bytes, uint64_t offset) {
  if (rows == 0 || bytes == 0) return;
  if (pitch <= bytes) return add(offset, (rows - 1) * pitch + bytes);
  for (uint64_t row = 0; row < rows; ++row) add(offset + row * pitch, bytes);
}

bool Access::finish() {
  if (is_sorted_) return !ranges_.empty();
  std::sort(ranges_.begin(), ranges_.end(),
            [](const Range& a, const Range& b) { return a.begin < b.begin; });
  size_t last = 0;
  for (const Range& range : ranges_) {
    if (range.begin > ranges_[last].end) ranges_[++last] = range;
    ranges_[last].end = std::max(ranges_[last].end, range.end);
  }
  ranges_.resize(last + 1);
  is_sorted_ = true;
  return true;
}

uint64_t Access::bytes() const {
  uint64_t total = 0;
  for (const Range& range : ranges_) total += range.bytes();
  return total;
}

Access& Footprint::add(const char* role, const ow_span& span, Access::Mode mode) {
  if (count_ == accesses_.size()) accesses_.emplace_back();
  accesses_[count_].start(role, span, mode);
  return accesses_[count_++];
}

namespace {

void trace(Footprint& print, aicore::Core& /*core*/, const announced::Run& run) {
  print.orders_itself = run.pipe == OW_PIPE_ALL;
  print.is_fill = print.orders_itself && run.writes;
  print.pipe = print.orders_itself ? OW_PIPE_S : run.pipe;
  print
      .add(run.writes ? kDestination : kSource, *run.span,
           run.writes ? Access::kWrite : Access::kRead)
      .add(0, run.bytes);
}

void trace(Footprint& print, aicore::Core& /*core*/, const announced::Scalar& scalar) {
  print.pipe = OW_PIPE_S;
  print
      .add("the element", scalar.element,
           scalar.use == announced::Scalar::kWrite ? Access::kWrite : Access::kRead)
      .add(0, scalar.bytes);
}

void trace(Footprint& /*print*/, aicore::Core& /*core*/, const announced::Exposure& /*exposure*/) {}
void trace(Footprint& /*print*/, aicore::Core& /*core*/, const announced::Flush& /*flush*/) {}

}  // namespace

void Footprint::read(aicore::Core& core, const aicore::Announced& instruction) {
  pipe = OW_PIPE_V;
  orders_itself = is_atomic = is_fill = is_small_product = pads_with_garbage = false;
  excess_mask = count_ = 0;
  fields.clear();
  std::visit([&](const auto& shape) { trace(*this, core, shape); }, instruction);
  size_t kept = 0;
  for (size_t i = 0; i < count_; ++i) {
    if (!accesses_[i].finish() || accesses_[i].span->memory >= OW_MEMORY_COUNT) continue;
    if (kept != i) std::swap(accesses_[kept], accesses_[i]);
    ++kept;
  }
  count_ = kept;
}

}  // namespace opwright::check
