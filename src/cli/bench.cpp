#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/tensor.h"
#include "base/words.h"
#include "cli/models.h"
#include "cli/verbs.h"
#include "toolchain/progress.h"

namespace opwright::cli {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Zero runs are as many as fill the usual time.
std::vector<double> sorted_times(const std::function<double()>& time_run, size_t runs) {
  constexpr double kUsualMilliseconds = 2000;
  constexpr size_t kFewestRuns = 5;
  constexpr size_t kMostRuns = 100'000;
  toolchain::Progress progress("timing", runs);
  std::vector<double> times;
  const Clock::time_point start = Clock::now();
  while (runs > 0
             ? times.size() < runs
             : times.size() < kFewestRuns ||
                   (times.size() < kMostRuns && milliseconds_since(start) < kUsualMilliseconds)) {
    times.push_back(time_run());
    progress.advance();
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

int bench(const ModelRequest& request) {
  const Clock::time_point start = Clock::now();
  const ow::Model model(request.path, request.options());
  const double load = milliseconds_since(start);
  const ow::Model::Tensors named = sample_inputs(request, model);
  const std::vector<ow::Tensor> inputs = model.in_order(named);
  for (const auto& [name, tensor] : named)
    fmt::print("input {}: {}\n", name, describe(tensor.view()));
  const auto time_run = [&] {
    const Clock::time_point before = Clock::now();
    model.run_in_order(inputs);
    return milliseconds_since(before);
  };
  fmt::print("load: {:.1f} ms\nfirst run: {:.3f} ms\n", load, time_run());
  const std::vector<double> times = sorted_times(time_run, request.runs);
  fmt::print("median: {:.3f} ms (least {:.3f}, nine in ten within {:.3f}; {})\n{}",
             times[times.size() / 2], times[0], times[times.size() * 9 / 10],
             counted(times.size(), "run"), describe_error(request, model));
  if (request.wants_profile) fmt::print("\n{}", model.profile(named).table);
  return kSuccess;
}

}  // namespace opwright::cli
