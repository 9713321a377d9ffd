#pragma once

#include "firmware/kernels/dots.h"

namespace opwright::firmware {

// Steps are in elements.
struct ow_factor {
  int32_t length;  // the rows of the left one, or the columns of the right one
  int32_t step;
  int32_t depth_step;
  int32_t zero_point;
};

struct ow_matrix_product {
  int32_t depth;
  ow_factor left;
  ow_factor right;
  ow_result result;
};

template <typename T, typename Sum, auto Finish>
void ow_multiply_matrices(const ow_matrix_product* p, const T* left, const T* right,
                          const int32_t* scale, T* output) {
  const int32_t depth = p->depth;
  const int32_t left_step = p->left.depth_step, right_step = p->right.depth_step;
  const T left_zero = (T)p->left.zero_point, right_zero = (T)p->right.zero_point;
  for (int32_t row = 0; row < p->left.length; ++row) {
    for (int32_t column = 0; column < p->right.length; ++column) {
      const T* a = left + row * p->left.step;
      const T* b = right + column * p->right.step;
      Sum sum = 0;
      for (int32_t i = 0; i < depth; ++i)
        sum += (Sum)((a[i * left_step] - left_zero) * (b[i * right_step] - right_zero));
      *output++ = (T)Finish(&p->result, sum, scale, 0);
    }
  }
}

}  // namespace opwright::firmware
