#include "simd/routines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <cctype>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "simd/layers.h"
#include "simd/tables.h"

namespace opwright::simd {
namespace {

std::string name_of(int64_t target) {
  if (target == HWY_AVX3) return "avx512";
  if (target == HWY_EMU128 || target == HWY_SCALAR) return "portable";
  std::string name = hwy::TargetName(target);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

const std::vector<int64_t>& available_targets() {
  static const auto* const targets = new auto(hwy::SupportedAndGeneratedTargets());
  return *targets;
}

struct Tables : Routines, LayerKernels {};

// Highway is asked once, here, so that no call pays for dispatch.
void fill(Tables& table, int64_t target) {
  hwy::GetChosenTarget().Update(target);
  add_gemm(table);
  add_elementwise(table);
  add_functions(table);
  add_row_passes(table);
  add_conversions(table);
  add_comparisons(table);
  add_reductions(table);
  add_streaming(table);
  add_layer_products(table);
  add_layer_windows(table);
  add_activations(table);
  // Another library in the process may share Highway.
  hwy::GetChosenTarget().DeInit();
}

const Tables& tables_for(const std::string& target) {
  static std::mutex mutex;
  static auto* const tables = new std::map<std::string, Tables>;
  const std::lock_guard lock(mutex);
  for (const int64_t candidate : available_targets()) {
    if (name_of(candidate) != target) continue;
    const auto [entry, is_new] = tables->try_emplace(target);
    if (is_new) fill(entry->second, candidate);
    return entry->second;
  }
  fail(OW_INVALID_ARGUMENT, "OPWRIGHT_SIMD is '{}', but this CPU runs only {}", target,
       fmt::format("{}", fmt::join(supported_targets(), ", ")));
}

const Tables& chosen_tables() {
  static const Tables* const chosen = [] {
    const std::string target = text_setting("OPWRIGHT_SIMD").value_or(supported_targets().front());
    log(OW_LOG_INFO, "vector instructions run on {}", target);
    return &tables_for(target);
  }();
  return *chosen;
}

}  // namespace

std::vector<std::string> supported_targets() {
  std::vector<std::string> names;
  for (const int64_t target : available_targets()) names.push_back(name_of(target));
  return names;
}

const Routines& routines_for(const std::string& target) { return tables_for(target); }
const Routines& routines() { return chosen_tables(); }
const LayerKernels& layer_kernels_for(const std::string& target) { return tables_for(target); }
const LayerKernels& layer_kernels() { return chosen_tables(); }

}  // namespace opwright::simd
