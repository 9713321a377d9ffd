// y = x + sin(alpha * x)^2 / alpha, a tile at a time.
#include "kernel_operator.h"
#include "snake_tiling.h"

using namespace AscendC;

__aicore__ inline void Snake(const LocalTensor<float>& y, const LocalTensor<float>& x,
                             const LocalTensor<float>& angle, float alpha, uint32_t count) {
  Muls(angle, x, alpha, count);
  PipeBarrier<PIPE_V>();
  Sin(y, angle, count);
  PipeBarrier<PIPE_V>();
  Mul(y, y, y, count);
  PipeBarrier<PIPE_V>();
  Muls(y, y, 1 / alpha, count);
  PipeBarrier<PIPE_V>();
  Add(y, y, x, count);
}

extern "C" __global__ __aicore__ void snake(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/,
                                            GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(SnakeTiling);
  GET_TILING_DATA_WITH_STRUCT(SnakeTiling, plan, tiling);
  GlobalTensor<float> input;
  GlobalTensor<float> output;
  input.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x), plan.length);
  output.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y), plan.length);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> arrivals;
  TQue<TPosition::VECOUT, 1> departures;
  TBuf<TPosition::VECCALC> angles;
  pipe.InitBuffer(arrivals, 2, plan.tile_length * sizeof(float));
  pipe.InitBuffer(departures, 2, plan.tile_length * sizeof(float));
  pipe.InitBuffer(angles, plan.tile_length * sizeof(float));

  const uint64_t first = GetBlockIdx() * plan.core_length;
  const uint64_t end =
      plan.length - first < plan.core_length ? plan.length : first + plan.core_length;
  for (uint64_t offset = first; offset < end; offset += plan.tile_length) {
    const uint32_t count = end - offset < plan.tile_length ? end - offset : plan.tile_length;
    // DataCopyPad counts bytes, so the last tile may have any length.
    const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
    LocalTensor<float> tile = arrivals.AllocTensor<float>();
    DataCopyPad(tile, input[offset], extent, DataCopyPadExtParams<float>{false, 0, 0, 0});
    arrivals.EnQue(tile);

    tile = arrivals.DeQue<float>();
    LocalTensor<float> result = departures.AllocTensor<float>();
    Snake(result, tile, angles.Get<float>(), plan.alpha, count);
    departures.EnQue(result);
    arrivals.FreeTensor(tile);

    result = departures.DeQue<float>();
    DataCopyPad(output[offset], result, extent);
    departures.FreeTensor(result);
  }
}
