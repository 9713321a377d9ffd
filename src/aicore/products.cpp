#include <algorithm>
#include <memory>

#include "aicore/copy_unit.h"
#include "aicore/cube_unit.h"
#include "aicore/launch.h"
#include "aicore/matrix_writer.h"
#include "isa/fractal.h"
#include "simd/gemm.h"

namespace opwright::aicore {
namespace {

constexpr uint64_t kBlockRows = 528;
constexpr uint64_t kBlockColumns = simd::kGemmBlockColumns;
constexpr uint64_t kBlockPitch = kBlockColumns + 16;  // keeps rows in different cache sets
constexpr uint32_t kMaxMmadExtent = 4095;
// So many multiplications take longer than another thread needs to join in.
constexpr double kLongProduct = 0x1p21;

struct Scratch {
  simd::GemmScratch gemm;
  alignas(64) uint32_t sums[kBlockRows * kBlockPitch];
  alignas(64) uint32_t bias[kBlockColumns];
};

// It belongs to the thread and not to the core, so that it stays in the cache. No core waits in the
// middle of a product.
Scratch& scratch() {
  thread_local const Pages pages(sizeof(Scratch));
  return *reinterpret_cast<Scratch*>(pages.data());
}

// A product whose operands have been checked.
class Factors {
 public:
  Factors(Core& core, const ow_product& product)
      : core_(core), k_(product.k), sum_type_(isa::sum_type(static_cast<ow_type>(product.a.type))) {
    a_.type = static_cast<ow_type>(product.a.type);
    b_.type = static_cast<ow_type>(product.b.type);
    const simd::GemmKernels& kernels = core.simd().gemm;
    if (kernels.pack_a[a_.type] == nullptr || kernels.pack_b[b_.type] == nullptr ||
        isa::is_real(a_.type) != isa::is_real(b_.type)) {
      fail(OW_HAZARD_INVALID_ARGUMENT, "the chip cannot multiply {} by {}", isa::type_name(a_.type),
           isa::type_name(b_.type));
    }
    if (k_ > 0) {
      a_ = readable(core, "matrix A", product.a, product.m, k_);
      b_ = readable(core, "matrix B", product.b, k_, product.n);
    }
    if (product.bias.span != nullptr)
      bias_ = readable(core, "the bias", product.bias, 1, product.n);
    if (1.0 * product.m * product.n * product.k > kLongProduct) core.launch().expect_long_work();
  }

  ow_type sum_type() const { return sum_type_; }

  // Calls visit(row, column, rows, columns) for parts that each fit the scratch.
  template <typename Visit>
  static void for_each_block(const ow_product& product, Visit visit) {
    const uint64_t height = isa::divide_up(product.m, isa::divide_up(product.m, kBlockRows));
    for (uint64_t column = 0; column < product.n; column += kBlockColumns) {
      for (uint64_t row = 0; row < product.m; row += height) {
        visit(row, column, std::min(height, product.m - row),
              std::min(kBlockColumns, product.n - column));
      }
    }
  }

  void multiply_block(const isa::Matrix& sums, bool accumulates, uint64_t row, uint64_t column,
                      uint64_t rows, uint64_t columns) const {
    Scratch& own = scratch();
    core_.account((rows + columns) * k_);
    const bool has_bias = bias_.data != nullptr && !accumulates;
    for (uint64_t i = 0; has_bias && i < columns; ++i) {
      const uint64_t bits = bias_.load(0, column + i);
      own.bias[i] = static_cast<uint32_t>(
          bias_.type == sum_type_ ? bits
                                  : isa::convert(sum_type_, bias_.type, OW_ROUND_NONE, bits));
    }
    simd::gemm(core_.simd().gemm,
               {a_.from(row, 0), b_.from(0, column), sums, rows, columns, k_,
                has_bias ? own.bias : nullptr, accumulates},
               own.gemm);
  }

  void multiply_all(const ow_product& product, const isa::Matrix& sums, bool accumulates) const {
    for_each_block(product, [&](uint64_t row, uint64_t column, uint64_t rows, uint64_t columns) {
      multiply_block(sums.from(row, column), accumulates, row, column, rows, columns);
    });
  }

 private:
  Core& core_;
  uint64_t k_;
  ow_type sum_type_;
  isa::Matrix a_{};
  isa::Matrix b_{};
  isa::Matrix bias_{};
};

}  // namespace

void mmad(Core& core, const ow_product& product, const ow_matrix& sums, bool accumulates) {
  if (!core.has_cube_unit()) return;
  if (std::max({product.m, product.n, product.k}) > kMaxMmadExtent) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "m, n and k are {}, {} and {}, but the chip takes at most {}",
         product.m, product.n, product.k, kMaxMmadExtent);
  }
  if (product.m == 0 || product.n == 0 || product.k == 0) return core.account(0);
  const ChipMemory& memory = core.memory();
  memory.check("the destination", *sums.span, 0, isa::kFractalBytes, OW_L0C);
  memory.check("matrix A", *product.a.span, 0, isa::kFractalBytes, OW_L0A);
  memory.check("matrix B", *product.b.span, 0, isa::kFractalBytes, OW_L0B);
  if (product.bias.span != nullptr)
    memory.check("the bias", *product.bias.span, 0, 64, OW_BIAS_TABLE);
  const Factors factors(core, product);
  factors.multiply_all(product, writable(core, "the destination", sums, product.m, product.n),
                       accumulates);
}

// Sums never grow in the destination, since two cores may well write the same result to it.
void matmul(Core& core, const ow_product& product, const ow_output& output) {
  if (product.m == 0 || product.n == 0) return core.account(0);
  const Factors factors(core, product);
  const MatrixWriter writer(core, output, factors.sum_type(), product.m, product.n);
  const auto sums = isa::Matrix::row_major(scratch().sums, factors.sum_type(), kBlockPitch);
  Factors::for_each_block(product,
                          [&](uint64_t row, uint64_t column, uint64_t rows, uint64_t columns) {
                            factors.multiply_block(sums, false, row, column, rows, columns);
                            writer.write(sums, row, column, rows, columns);
                          });
}

void keep_product(Core& core, const void* owner, const ow_product& product, bool accumulates) {
  if (product.m == 0 || product.n == 0) return core.account(0);
  const Factors factors(core, product);
  MatmulStore::Sums& kept = core.matmul_store().sums[owner];
  if (accumulates && (kept.rows != product.m || kept.columns != product.n)) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "it adds {} by {} partial sums, but the last Iterate left {} by {}", product.m, product.n,
         kept.rows, kept.columns);
  }
  kept.elements.resize(uint64_t{product.m} * product.n);
  kept.rows = product.m;
  kept.columns = product.n;
  kept.type = factors.sum_type();
  factors.multiply_all(product, isa::Matrix::row_major(kept.elements.data(), kept.type, product.n),
                       accumulates);
}

void emit_product(Core& core, const void* owner, const ow_output& output, uint32_t first_row,
                  uint32_t first_column, uint32_t rows, uint32_t columns) {
  if (rows == 0 || columns == 0) return core.account(0);
  const MatmulStore::Sums& kept = core.matmul_store().sums[owner];
  if (uint64_t{first_row} + rows > kept.rows || uint64_t{first_column} + columns > kept.columns)
    fail(OW_HAZARD_INVALID_ARGUMENT, "no Iterate of this object has computed the result");
  const MatrixWriter writer(core, output, kept.type, rows, columns);
  core.account(uint64_t{rows} * columns * sizeof kept.elements[0]);
  const auto sums = isa::Matrix::row_major(kept.elements.data(), kept.type, kept.columns);
  writer.write(sums.from(first_row, first_column), 0, 0, rows, columns);
}

void stage_input(Core& core, const void* owner, ow_span& span) {
  const uint64_t bytes = span.end > span.data ? span.end - span.data : 0;
  const Byte* contents = core.local("the tensor", span, bytes);
  core.account(bytes);
  std::vector<Byte>& copy = core.matmul_store().inputs[owner];
  copy.assign(contents, contents + bytes);
  span = {copy.data(), copy.data(), copy.data() + bytes, OW_STAGING};
}

}  // namespace opwright::aicore
