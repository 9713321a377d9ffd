// The usual frame of a kernel that works row by row: double-buffered queues in and out.
#pragma once

#include "kernel_operator.h"

template <typename T, int kInputs>
class Rows {
 public:
  __aicore__ Rows(uint32_t rows, uint32_t columns) : rows_(rows), columns_(columns) {
    for (auto& queue : inputs_) pipe_.InitBuffer(queue, 2, columns * sizeof(T));
    pipe_.InitBuffer(output_, 2, columns * sizeof(T));
  }

  __aicore__ AscendC::LocalTensor<float> scratch_row() {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe_.InitBuffer(buffer, columns_ * sizeof(float));
    return buffer.Get<float>();
  }

  // Calls compute(output, inputs) for each of this core's rows.
  template <typename Compute>
  __aicore__ void run(GM_ADDR const (&sources)[kInputs], GM_ADDR destination, Compute compute) {
    const uint64_t first = rows_ * AscendC::GetBlockIdx() / AscendC::GetBlockNum();
    const uint64_t end = rows_ * (AscendC::GetBlockIdx() + 1) / AscendC::GetBlockNum();
    for (uint64_t row = first; row < end; ++row) {
      AscendC::LocalTensor<T> tiles[kInputs];
      for (int i = 0; i < kInputs; ++i) {
        tiles[i] = inputs_[i].template AllocTensor<T>();
        AscendC::DataCopy(tiles[i], row_of(sources[i], row), columns_);
        inputs_[i].EnQue(tiles[i]);
      }
      for (int i = 0; i < kInputs; ++i) tiles[i] = inputs_[i].template DeQue<T>();
      AscendC::LocalTensor<T> result = output_.template AllocTensor<T>();
      compute(result, tiles);
      output_.EnQue(result);
      for (int i = 0; i < kInputs; ++i) inputs_[i].FreeTensor(tiles[i]);
      result = output_.template DeQue<T>();
      AscendC::DataCopy(row_of(destination, row), result, columns_);
      output_.FreeTensor(result);
    }
  }

 private:
  __aicore__ AscendC::GlobalTensor<T> row_of(GM_ADDR matrix, uint64_t row) const {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(matrix), uint64_t{rows_} * columns_);
    return tensor[row * columns_];
  }

  uint32_t rows_;
  uint32_t columns_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> inputs_[kInputs];
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> output_;
};
