// What every Matmul object is, whatever its types. A product is computed on the core that asks for
// it and at once, so the asynchronous forms have nothing to wait for.
#pragma once

#include "opwright_ascendc/matmul_problem.h"
#include "opwright_ascendc/pipe.h"

namespace opwright::ascendc {

class MatmulEngine {
 public:
  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }

  void SetOrgShape(int m, int n, int ka, int kb, int result_columns = 0) {
    problem_.tiling.M = m;
    problem_.tiling.N = n;
    problem_.tiling.Ka = ka;
    problem_.tiling.Kb = kb;
    problem_.result_columns = result_columns;
    problem_.has_own_strides = true;
  }

  void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }

  // -1 leaves a size as it is.
  void SetTail(int m = -1, int n = -1, int k = -1) {
    if (m != -1) problem_.m = m;
    if (n != -1) problem_.n = n;
    if (k != -1) problem_.k = k;
    restart();
  }

  void DisableBias() { problem_.bias.span = {}; }
  void ClearBias() { DisableBias(); }

  void SetQuantScalar(uint64_t scale) {
    problem_.has_scale = true;
    problem_.scale = scale;
    problem_.scales = {};
  }

  void SetQuantVector(const TensorView<uint64_t>& scales) {
    problem_.has_scale = true;
    hold("SetQuantVector", problem_.scales, scales.span());
  }

  template <typename T>
  void SetWorkspace(const AscendC::GlobalTensor<T>& workspace) {
    workspace_ = workspace.span();
  }

  template <typename T>
  void SetWorkspace(const T* workspace, int bytes) {
    AscendC::GlobalTensor<uint8_t> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<const uint8_t*>(workspace), bytes);
    SetWorkspace(tensor);
  }

  void SetUserDefInfo(uint64_t info) { callback_info_ = info; }
  void SetSelfDefineData(uint64_t data) { callback_data_ = data; }
  void SetSubBlockIdx(uint8_t index) { sub_block_ = index; }
  uint8_t GetSubBlockIdx() const { return sub_block_; }

  // Scratch that only other chips need.
  void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& /*scratch*/) {}
  // As SetHF32Mode.
  void SetHF32(bool /*is_on*/ = false, int32_t /*rounding*/ = 0) {}
  void WaitIterateAll() {}
  void WaitIterateBatch() {}
  void WaitGetTensorC() {}
  void End() { restart(); }

  // The asynchronous form computes all tiles in its first call, and only counts them in the others.
  template <bool kIsSynchronous = true>
  bool Iterate(bool adds_to_last = false) {
    if (!runs_here()) return false;
    const ow_product product = problem_.product("Iterate");
    const MatmulTiles tiles = problem_.tiles("Iterate");
    const bool keeps_all = !kIsSynchronous && problem_.is_client;
    if (next_tile_ >= tiles.count()) {
      restart();
      return false;
    }
    if (!keeps_all) {
      keep(product, tiles, tiles[next_tile_], adds_to_last);
      due_tile_ = next_tile_;
    } else if (next_tile_ == 0 || due_tile_ == tiles.count()) {
      keep(product, tiles, {0, 0, tiles.m, tiles.n}, adds_to_last);
      due_tile_ = next_tile_ = 0;
    }
    keeps_all_ = keeps_all;
    ++next_tile_;
    return true;
  }

 protected:
  struct Callbacks {
    MatmulCopyOut copy_out;
    MatmulCopyIn copy_a;
    MatmulCopyIn copy_b;
  };

  // Strides of zero are those of the layouts.
  struct Batches {
    uint32_t of_a;
    uint32_t of_b;
    bool is_sequential;
    uint32_t stride_a;
    uint32_t stride_b;
    uint32_t stride_c;

    uint32_t count() const { return of_a > of_b ? of_a : of_b; }
  };

  MatmulEngine(const MatmulProblem& problem, const Callbacks& callbacks)
      : problem_(problem), callbacks_(callbacks) {}

  // In a mixed kernel a client works on the vector cores, and any other object on the cube core.
  bool runs_here() const {
    return (problem_.is_client ? ow_has_vector_unit() : ow_has_cube_unit()) != 0;
  }

  void initialise(const TCubeTiling* given, const MatmulApiStaticTiling& fixed) {
    TCubeTiling& tiling = problem_.tiling;
    tiling = given != nullptr ? *given : TCubeTiling();
    const auto choose = [&](int32_t& field, int32_t constant, int32_t fallback = 0) {
      if (constant >= 0 || given == nullptr) field = constant >= 0 ? constant : fallback;
    };
    choose(tiling.singleCoreM, fixed.singleCoreM);
    choose(tiling.singleCoreN, fixed.singleCoreN);
    choose(tiling.singleCoreK, fixed.singleCoreK);
    choose(tiling.baseM, fixed.baseM);
    choose(tiling.baseN, fixed.baseN);
    choose(tiling.baseK, fixed.baseK);
    choose(tiling.iterateOrder, fixed.iterateOrder);
    choose(tiling.M, fixed.M, tiling.singleCoreM);
    choose(tiling.N, fixed.N, tiling.singleCoreN);
    choose(tiling.Ka, fixed.Ka, tiling.singleCoreK);
    choose(tiling.Kb, fixed.Kb, tiling.singleCoreK);
    problem_.result_columns = 0;
    problem_.has_own_strides = false;
    problem_.is_initialised = given != nullptr || fixed.baseM > 0;
    has_bias_batch_ = fixed.cfg.isBiasBatch;
    SetSingleShape(tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK);
  }

  void set_a(const ow_span& span, bool is_transposed) {
    set_factor("SetTensorA", problem_.a, span, is_transposed);
  }
  void set_b(const ow_span& span, bool is_transposed) {
    set_factor("SetTensorB", problem_.b, span, is_transposed);
  }
  void set_bias(const ow_span& span) { hold("SetBias", problem_.bias.span, span); }

  // Writes the tile that is due to its place in `dst`, or densely to the start of `dst`.
  void deliver(const char* name, const ow_span& dst, uint8_t atomic, bool is_sequential) {
    if (!runs_here()) return;
    if (due_tile_ >= kept_tiles_.count())
      fail("%s: there is no result left to take: call Iterate first", name);
    const MatmulTiles::Tile tile = kept_tiles_[due_tile_];
    problem_.c.span = dst;
    const ow_matrix place =
        is_sequential ? problem_.c.within(tile.rows, tile.columns)
                      : from(problem_.result(kept_tiles_.m, kept_tiles_.n), tile.row, tile.column);
    if (callbacks_.copy_out != nullptr) return call_copy_out(name, place, tile);
    emit(problem_.output(name, place, atomic, tile.column), tile);
  }

  void advance() { due_tile_ += keeps_all_ ? 1 : 0; }

  // Where the tile that is due has been put.
  ow_span deliver_to_workspace(uint8_t atomic, bool is_sequential) {
    const uint64_t each = uint64_t{kept_tiles_.base_m} * kept_tiles_.base_n;
    const ow_span place = in_workspace("GetTensorC", is_sequential ? due_tile_ * each : 0);
    deliver("GetTensorC", place, atomic, is_sequential);
    advance();
    return place;
  }

  void iterate_all(const ow_span& dst, uint8_t atomic, bool is_sequential) {
    if (!runs_here()) return;
    const ow_product product = problem_.product("IterateAll");
    restart();
    if (product.m == 0 || product.n == 0) return;
    if (!is_sequential && !copies_in() && callbacks_.copy_out == nullptr) {
      problem_.c.span = dst;
      const ow_output output =
          problem_.output("IterateAll", problem_.result(product.m, product.n), atomic, 0);
      return ow_matmul(&product, &output);
    }
    const uint64_t each = is_sequential ? problem_.tiling.baseM * problem_.tiling.baseN : 0;
    for (uint64_t i = 0; Iterate(); ++i)
      deliver("IterateAll", advanced(dst, problem_.c.bytes(i * each)), atomic, is_sequential);
  }

  // Both vector cores of the block make this call, and the first one's arguments count.
  void iterate_all_shared(const ow_span& dst, uint8_t atomic, bool is_sequential) {
    if (!runs_here()) return;
    ow_matmul_meet();
    if (ow_core()->index_in_block == 0) iterate_all(dst, atomic, is_sequential);
    ow_matmul_meet();
  }

  // The operand with fewer matrices repeats each for neighbouring results.
  void iterate_batch(const ow_span& dst, const Batches& batches, uint8_t atomic,
                     uint64_t round = 0) {
    if (!runs_here()) return;
    constexpr const char* kName = "IterateBatch";
    const uint64_t count = batches.count();
    if (batches.of_a == 0 || batches.of_b == 0 ||
        count % batches.of_a + count % batches.of_b != 0) {
      fail("%s: batchA is %u and batchB is %u, but one must be a multiple of the other", kName,
           batches.of_a, batches.of_b);
    }
    if (copies_in() || callbacks_.copy_out != nullptr)
      refuse("%s: opwright does not support callbacks in batches yet", kName);
    const ow_product whole = problem_.product(kName);
    const TCubeTiling& t = problem_.tiling;
    MatmulOperand c = problem_.c;
    if (batches.is_sequential) c.layout = LayoutMode::NORMAL;
    c.span = dst;
    ow_span spans[3];
    for (uint64_t i = 0; i < count; ++i) {
      ow_product product = whole;
      product.a = batch_member(spans[0], problem_.a, whole.m, whole.k, t.ALayoutInfoB,
                               t.ALayoutInfoN * t.ALayoutInfoG, t.ALayoutInfoD, batches.stride_a,
                               round * batches.of_a + i / (count / batches.of_a));
      product.b = batch_member(spans[1], problem_.b, whole.k, whole.n, t.BLayoutInfoB,
                               t.BLayoutInfoN * t.BLayoutInfoG, t.BLayoutInfoD, batches.stride_b,
                               round * batches.of_b + i / (count / batches.of_b));
      const ow_matrix result =
          batch_member(spans[2], c, whole.m, whole.n, t.CLayoutInfoB,
                       t.CLayoutInfoN * t.CLayoutInfoG, t.CLayoutInfoS2, batches.stride_c, i);
      if (has_bias_batch_)
        product.bias.columns.first = static_cast<uint32_t>((round * count + i) * whole.n);
      const ow_output output = problem_.output(kName, result, atomic, 0);
      ow_matmul(&product, &output);
    }
  }

  // Round after round, each densely behind the one before in the workspace.
  void iterate_batches(uint32_t rounds, Batches batches, uint8_t atomic) {
    batches.is_sequential = true;
    batches.stride_c = 0;
    for (uint64_t round = 0; round < rounds; ++round) {
      iterate_batch(in_workspace("IterateNBatch", round * result_elements(batches.count())),
                    batches, atomic, round);
    }
    batch_elements_taken_ = 0;
  }

  ow_span next_batch(uint32_t matrices) {
    const ow_span place = in_workspace("GetBatchTensorC", batch_elements_taken_);
    batch_elements_taken_ += result_elements(matrices);
    return place;
  }

  uint64_t result_elements(uint32_t matrices) const {
    return matrices * problem_.c.elements(problem_.m, problem_.n);
  }

 private:
  void restart() { next_tile_ = 0; }
  bool copies_in() const { return callbacks_.copy_a != nullptr || callbacks_.copy_b != nullptr; }

  // The cube core cannot reach UB, so the chip too copies such a tensor when it is set.
  void hold(const char* name, ow_span& slot, const ow_span& span) {
    slot = span;
    if (!runs_here()) return;
    if (span.memory == OW_NO_MEMORY) fail("%s: the tensor has no buffer", name);
    if (span.memory == OW_UB) ow_matmul_stage(name, &slot, &slot);
  }

  void set_factor(const char* name, MatmulOperand& operand, const ow_span& span,
                  bool is_transposed) {
    hold(name, operand.span, span);
    operand.is_transposed = is_transposed;
    restart();
  }

  ow_span in_workspace(const char* name, uint64_t elements) const {
    if (workspace_.memory == OW_NO_MEMORY && runs_here())
      fail("%s: this form needs SetWorkspace first", name);
    return advanced(workspace_, problem_.c.bytes(elements));
  }

  static ow_matrix batch_member(ow_span& span, const MatmulOperand& operand, uint64_t rows,
                                uint64_t columns, uint64_t batches, uint64_t heads,
                                uint64_t head_columns, uint64_t given_step, uint64_t index) {
    const bool turns = operand.is_transposed;
    const MatmulBatch batch(operand, turns ? columns : rows, turns ? rows : columns, batches, heads,
                            head_columns, given_step);
    // In BSNGD, the heads of the next batch lie behind all the rows of this one.
    const uint64_t skipped = operand.layout == LayoutMode::BSNGD ? index / heads : 0;
    const uint64_t offset = skipped * (turns ? columns : rows) * batch.row_stride +
                            (index - skipped * heads) * batch.step;
    span = advanced(operand.span, operand.bytes(offset));
    ow_matrix matrix = operand.within(turns ? columns : rows, batch.row_stride);
    matrix.span = &span;
    return turns ? transposed(matrix) : matrix;
  }

  void keep(ow_product product, const MatmulTiles& tiles, const MatmulTiles::Tile& part,
            bool accumulates) {
    kept_tiles_ = tiles;
    product.m = part.rows;
    product.n = part.columns;
    product.a = from(product.a, part.row, 0);
    product.b = from(product.b, 0, part.column);
    product.bias = from(product.bias, 0, part.column);
    if (!copies_in()) return ow_matmul_keep(this, &product, accumulates);

    const auto base_k = static_cast<uint32_t>(problem_.tiling.baseK);
    if (problem_.tiling.baseK <= 0 || part.rows > tiles.base_m || part.columns > tiles.base_n)
      fail("%s: callbacks that copy in need a baseK, and the synchronous form", product.name);
    for (uint32_t term = 0; term < product.k; term += base_k) {
      ow_product step = product;
      step.k = product.k - term < base_k ? product.k - term : base_k;
      step.a = from(product.a, 0, term);
      step.b = from(product.b, term, 0);
      if (callbacks_.copy_a != nullptr) {
        step.a = call_copy_in(callbacks_.copy_a, problem_.a, callback_tiles_[0], tiles.base_m,
                              {part.row / tiles.base_m, term / base_k, part.rows, step.k});
      }
      if (callbacks_.copy_b != nullptr) {
        step.b = call_copy_in(callbacks_.copy_b, problem_.b, callback_tiles_[1], tiles.base_n,
                              {term / base_k, part.column / tiles.base_n, step.k, part.columns});
      }
      ow_matmul_keep(this, &step, accumulates || term > 0);
    }
  }

  void emit(const ow_output& output, const MatmulTiles::Tile& tile) const {
    ow_matmul_emit(this, &output, keeps_all_ ? tile.row : 0, keeps_all_ ? tile.column : 0,
                   tile.rows, tile.columns);
  }

  ow_matrix call_copy_in(MatmulCopyIn copy, const MatmulOperand& operand, ow_span& buffer,
                         uint64_t base, MatmulTiles::Tile tile) const {
    if (buffer.memory == OW_NO_MEMORY) {
      const auto padded = [&](uint64_t size) {
        const uint64_t unit = operand.strip_columns > 16 ? operand.strip_columns : 16;
        return (size + unit - 1) / unit * unit;
      };
      buffer =
          AscendC::TPipe::take(OW_L1, operand.bytes(padded(base) * padded(problem_.tiling.baseK)));
    }
    if (operand.is_transposed) tile = {tile.column, tile.row, tile.columns, tile.rows};
    ++ow_cube()->stands_in_for_cube;
    copy({buffer, AscendC::TPosition::A1}, operand.span.data, static_cast<int>(tile.row),
         static_cast<int>(tile.column), static_cast<int>(tile.rows), static_cast<int>(tile.columns),
         callback_info_, callback_data_);
    --ow_cube()->stands_in_for_cube;
    const ow_matrix matrix = nz_matrix(buffer, operand.type, operand.strip_columns,
                                       whole_fractal_rows(tile.rows) * operand.strip_columns);
    return operand.is_transposed ? transposed(matrix) : matrix;
  }

  void call_copy_out(const char* name, const ow_matrix& place, const MatmulTiles::Tile& tile) {
    ow_span& sums = callback_tiles_[2];
    if (sums.memory == OW_NO_MEMORY) {
      sums = AscendC::TPipe::take(OW_L0C, whole_fractal_rows(kept_tiles_.base_m) *
                                              whole_fractal_rows(kept_tiles_.base_n) * 4);
    }
    const uint64_t height = whole_fractal_rows(tile.rows);
    const bool is_real = problem_.a.type >= OW_FLOAT16;
    emit({name, nz_matrix(sums, is_real ? OW_FLOAT32 : OW_INT32, 16, height * 16), nullptr, 0, 0, 0,
          0, OW_MERGE_REPLACE},
         tile);

    const MatmulOperand& c = problem_.c;
    const bool is_nz = c.format == CubeFormat::NZ;
    AscendC::DataCopyOutParams params;
    if (problem_.has_scale) params.quantMode = problem_.scales.memory == OW_NO_MEMORY ? 1 : 2;
    params.cBurstNum = static_cast<uint16_t>(whole_fractal_rows(tile.columns) / 16);
    params.burstLen = static_cast<uint16_t>(tile.rows * 2);
    params.srcStride = static_cast<uint16_t>((height - tile.rows) * 2);
    params.dstStride = static_cast<uint32_t>(is_nz ? c.bytes(place.columns.group_step) / 32
                                                   : place.rows.group_step);
    params.oriNSize = static_cast<uint16_t>(tile.columns);
    params.quantScalar = problem_.scale;
    params.curM = static_cast<int>(tile.row / kept_tiles_.base_m);
    params.curN = static_cast<int>(tile.column / kept_tiles_.base_n);
    const uint64_t offset =
        place.rows.first * place.rows.group_step +
        (place.columns.first >> place.columns.group_bits) * place.columns.group_step;
    ++ow_cube()->stands_in_for_cube;
    callbacks_.copy_out(advanced(c.span.data, c.bytes(offset)), {sums, AscendC::TPosition::CO1},
                        &params, callback_info_, callback_data_);
    --ow_cube()->stands_in_for_cube;
  }

  MatmulProblem problem_;
  Callbacks callbacks_;
  MatmulTiles kept_tiles_;
  uint32_t next_tile_ = 0;  // of Iterate
  uint32_t due_tile_ = 0;   // of GetTensorC
  bool keeps_all_ = false;
  bool has_bias_batch_ = true;
  uint8_t sub_block_ = 0;
  uint64_t batch_elements_taken_ = 0;
  uint64_t callback_info_ = 0;
  uint64_t callback_data_ = 0;
  ow_span workspace_ = {};
  ow_span callback_tiles_[3] = {};
};

}  // namespace opwright::ascendc
