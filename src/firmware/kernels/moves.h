// Kernels that only move bytes. Steps and sizes are in bytes.
#pragma once

#include <cstddef>

#include "firmware/kernels/bytes.h"

namespace opwright::firmware {

struct ow_filling {
  int32_t bytes;
  int32_t value;
};

inline void ow_fill(const ow_filling* filling, uint8_t* to) {
  memset(to, filling->value, (size_t)filling->bytes);
}

struct ow_run {
  int32_t count;
  int32_t from_step;
  int32_t to_step;
};

template <int32_t Bytes>
void ow_move(const ow_run* run, const uint8_t* from, uint8_t* to) {
  const ptrdiff_t from_step = run->from_step, to_step = run->to_step;
  for (int32_t i = 0, count = run->count; i < count; ++i)
    memcpy(to + i * to_step, from + i * from_step, Bytes);
}

// Each of `count` pieces is named by `depth` indices.
struct ow_gathering {
  int32_t count;
  int32_t bytes;
  int32_t counts_from_end;  // if an index is negative
  int32_t depth;
  int32_t sizes[6];
};

template <typename Index>
int32_t ow_gather(const ow_gathering* p, const uint8_t* from, const Index* indices, uint8_t* to) {
  for (int32_t i = 0; i < p->count; ++i, to += p->bytes) {
    size_t piece = 0;
    for (int32_t axis = 0; axis < p->depth; ++axis) {
      Index index = *indices++;
      if (index < 0 && p->counts_from_end) index = (Index)(index + p->sizes[axis]);
      if (index < 0 || index >= p->sizes[axis]) return 1;
      piece = piece * (size_t)p->sizes[axis] + (size_t)index;
    }
    memcpy(to, from + piece * (size_t)p->bytes, (size_t)p->bytes);
  }
  return 0;
}

// Each of `count` elements comes from its own column, and from the row that its index names.
struct ow_picking {
  int32_t count;
  int32_t rows;
  int32_t columns;
  int32_t bytes;
};

template <typename Index>
int32_t ow_pick(const ow_picking* p, const uint8_t* from, const Index* indices, uint8_t* to) {
  for (int32_t i = 0; i < p->count; ++i, to += p->bytes) {
    if (indices[i] < -p->rows || indices[i] >= p->rows) return 1;
    const ptrdiff_t row = (ptrdiff_t)indices[i] + (indices[i] < 0 ? p->rows : 0);
    memcpy(to, from + (row * p->columns + i % p->columns) * p->bytes, (size_t)p->bytes);
  }
  return 0;
}

// A part of a tensor whose place is known only at run time. It has `rows` runs of `bytes`.
struct ow_part {
  int32_t rows;
  int32_t bytes;
  int32_t rank;
  int32_t sizes[6];
  int32_t last_starts[6];
  int32_t steps[6];
};

// Where a row lies in the whole. A part that would stick out is moved inside.
template <typename Index>
ptrdiff_t ow_row_of_part(const ow_part* part, const Index* starts, int32_t row) {
  ptrdiff_t offset = 0;
  for (int32_t axis = part->rank - 1; axis >= 0; --axis) {
    const Index last = part->last_starts[axis];
    ptrdiff_t index = (ptrdiff_t)(starts[axis] < 0 ? 0 : starts[axis] > last ? last : starts[axis]);
    if (axis < part->rank - 1) {
      index += row % part->sizes[axis];
      row /= part->sizes[axis];
    }
    offset += index * part->steps[axis];
  }
  return offset;
}

template <typename Index>
void ow_write_part(const ow_part* part, const uint8_t* from, const Index* starts, uint8_t* whole) {
  for (int32_t row = 0; row < part->rows; ++row, from += part->bytes)
    memcpy(whole + ow_row_of_part<Index>(part, starts, row), from, (size_t)part->bytes);
}

template <typename Index>
int32_t ow_read_part(const ow_part* part, const uint8_t* whole, const Index* starts, uint8_t* to) {
  for (int32_t axis = 0; axis < part->rank; ++axis) {
    if (starts[axis] < 0 || starts[axis] > part->last_starts[axis]) return 1;
  }
  for (int32_t row = 0; row < part->rows; ++row, to += part->bytes)
    memcpy(to, whole + ow_row_of_part<Index>(part, starts, row), (size_t)part->bytes);
  return 0;
}

inline void ow_copy_if_apart(const ow_length* bytes, const uint8_t* from, uint8_t* to) {
  if (from != to) ow_copy(bytes, from, to);
}

// Place i of the batch for the offset k is place i * block + k - before in space.
struct ow_blocked_axis {
  int32_t in_space;
  int32_t in_batch;
  int32_t block;
  int32_t before;
};

struct ow_blocking {
  int32_t images;
  ow_blocked_axis y;
  ow_blocked_axis x;
  int32_t bytes;
  int32_t goes_to_batch;
};

// Pixels that lie outside the space are passed over.
inline void ow_move_blocks(const ow_blocking* p, const uint8_t* from, uint8_t* to) {
  const size_t bytes = (size_t)p->bytes;
  size_t in_batch = 0;
  for (int32_t batch = 0; batch < p->y.block * p->x.block * p->images; ++batch) {
    const int32_t offset = batch / p->images;
    for (int32_t i = 0; i < p->y.in_batch; ++i) {
      const int32_t y = i * p->y.block + offset / p->x.block - p->y.before;
      for (int32_t j = 0; j < p->x.in_batch; ++j, in_batch += bytes) {
        const int32_t x = j * p->x.block + offset % p->x.block - p->x.before;
        if (y < 0 || y >= p->y.in_space || x < 0 || x >= p->x.in_space) continue;
        const int32_t pixel = (batch % p->images * p->y.in_space + y) * p->x.in_space + x;
        const size_t in_space = (size_t)pixel * bytes;
        memcpy(to + (p->goes_to_batch ? in_batch : in_space),
               from + (p->goes_to_batch ? in_space : in_batch), bytes);
      }
    }
  }
}

}  // namespace opwright::firmware
