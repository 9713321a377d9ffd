// y = activation(a * b + bias). The cube unit hands each tile of the product to a vector core,
// which applies the activation before the tile reaches global memory.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "matmul_activation_tiling.h"

using namespace AscendC;

namespace {

template <typename T>
__aicore__ inline GlobalTensor<T> global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

__aicore__ inline int32_t smaller(int32_t a, int32_t b) { return a < b ? a : b; }
__aicore__ inline int32_t divide_up(int32_t value, int32_t unit) {
  return (value + unit - 1) / unit;
}

struct Region {
  int64_t row;
  int64_t column;
  int32_t rows;
  int32_t columns;
};

// Parts are counted down each column first.
__aicore__ inline Region part_of(const Region& whole, int32_t rows, int32_t columns,
                                 int32_t index) {
  const int32_t down = divide_up(whole.rows, rows);
  const int32_t row = index % down * rows;
  const int32_t column = index / down * columns;
  return {whole.row + row, whole.column + column, smaller(rows, whole.rows - row),
          smaller(columns, whole.columns - column)};
}

template <typename T>
class FusedProduct {
 public:
  using Factor = MatmulType<TPosition::GM, CubeFormat::ND, T>;
  // Each row of a tile starts on a block, also where N is ragged.
  using Tile = MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>;
  using Bias = MatmulType<TPosition::GM, CubeFormat::ND, float>;
  using Product = Matmul<Factor, Factor, Tile, Bias>;

  __aicore__ inline FusedProduct(TPipe& pipe, Product& product, const TCubeTiling& tiling)
      : product_(product), tiling_(tiling) {
    pipe.InitBuffer(sums_, 1, tiling.baseM * tiling.baseN * sizeof(float));
    pipe.InitBuffer(results_, 1, tiling.baseM * tiling.baseN * sizeof(float));
  }

  __aicore__ inline void run(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR y) {
    const Region own = part_of({0, 0, tiling_.M, tiling_.N}, tiling_.singleCoreM,
                               tiling_.singleCoreN, static_cast<int32_t>(GetBlockIdx()));
    product_.SetTensorA(global<T>(a)[own.row * tiling_.Ka]);
    product_.SetTensorB(global<T>(b)[own.column]);
    if (tiling_.isBias != 0) product_.SetBias(global<float>(bias)[own.column]);
    product_.SetTail(own.rows, own.columns);
    for (int32_t index = 0; product_.Iterate(); ++index)
      finish_tile(part_of(own, tiling_.baseM, tiling_.baseN, index), global<float>(y));
    product_.End();
  }

 private:
  static constexpr int32_t kFloatsPerBlock = 8;

  __aicore__ inline void finish_tile(const Region& tile, const GlobalTensor<float>& y) {
    LocalTensor<float> sums = sums_.AllocTensor<float>();
    product_.GetTensorC(sums, 0, true);
    sums_.EnQue(sums);
    sums = sums_.DeQue<float>();

    LocalTensor<float> results = results_.AllocTensor<float>();
    const int32_t count = tile.rows * divide_up(tile.columns, kFloatsPerBlock) * kFloatsPerBlock;
    if (TILING_KEY_IS(KEY_RELU)) {
      Relu(results, sums, count);
    } else if (TILING_KEY_IS(KEY_GELU)) {
      Gelu(results, sums, count);
    } else if (TILING_KEY_IS(KEY_SILU)) {
      Silu(results, sums, count);
    }
    results_.EnQue(results);
    sums_.FreeTensor(sums);

    results = results_.DeQue<float>();
    const uint32_t row_bytes = tile.columns * sizeof(float);
    const uint32_t gap_bytes = (tiling_.N - tile.columns) * sizeof(float);
    DataCopyPad(y[tile.row * tiling_.N + tile.column], results,
                DataCopyExtParams{static_cast<uint16_t>(tile.rows), row_bytes, 0, gap_bytes, 0});
    results_.FreeTensor(results);
  }

  Product& product_;
  const TCubeTiling& tiling_;
  TQue<TPosition::VECIN, 1> sums_;
  TQue<TPosition::VECOUT, 1> results_;
};

}  // namespace

extern "C" __global__ __aicore__ void matmul_activation(GM_ADDR a, GM_ADDR b, GM_ADDR bias,
                                                        GM_ADDR y, GM_ADDR /*workspace*/,
                                                        GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(MatmulActivationTiling);
  GET_TILING_DATA_WITH_STRUCT(MatmulActivationTiling, plan, tiling);
  TPipe pipe;
  FusedProduct<DTYPE_A>::Product product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &plan.product);
  if (GetBlockIdx() >= plan.product.usedCoreNum) return;
  FusedProduct<DTYPE_A>(pipe, product, plan.product).run(a, b, bias, y);
}
