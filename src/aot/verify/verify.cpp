#include "aot/verify/verify.h"

#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>

#include "aot/display.h"
#include "aot/resources/harness.h"
#include "aot/verify/comparison.h"
#include "aot/verify/harness.h"
#include "base/elements.h"
#include "formats/bytes.h"

namespace opwright::aot {
namespace {

// A checksum says nothing of floats, which may round another way.
std::vector<Tap> taps_of(const ModuleFacts& module, const Samples& samples) {
  std::vector<Tap> taps;
  const std::vector<const firmware::Step*> operators = module.operators();
  for (size_t i = 0; i < operators.size(); ++i) {
    for (const firmware::Port& port : operators[i]->results) {
      if (samples.taps.contains(port.number) && kind_of(port.type.dtype) != Kind::kReal &&
          module.program.buffers.at(port.buffer).role != firmware::Role::kConstant)
        taps.push_back({i, &port});
    }
  }
  return taps;
}

// From the configurable fault status register of Armv7-M and Armv8-M.
std::string cause_of(const harness_fault& fault) {
  const auto has = [&](int bit) { return (fault.status >> bit & 1) != 0; };
  if (has(12) || has(20)) return "its stack overflowed";
  if (has(15)) return fmt::format("it accessed {:#010x}, where there is no memory", fault.address);
  if (has(16) || has(19)) return "it met an undefined instruction";
  if (has(24)) return "it made an unaligned access";
  if (has(0) || has(8) || has(17)) return "it jumped to where there is no code";
  return fmt::format("CFSR is {:#010x}", fault.status);
}

// Follows the records of a run.
class Judge {
 public:
  Judge(const ModuleFacts& module, const Samples& samples, const std::vector<Tap>& taps,
        const Harness& harness)
      : module_(module), samples_(samples), taps_(taps), harness_(harness) {
    for (size_t i = 0; i < samples.outputs.size(); ++i) {
      const std::optional<std::string>& values = samples.outputs[i];
      const bool is_float = module.program.outputs[i].type.dtype == OW_DTYPE_FLOAT32;
      tolerances_.push_back(values && is_float ? absolute_tolerance(*values) : 0);
      result_.outputs_compared += values ? 1 : 0;
    }
  }

  Verification judge(const Harness::Run& run) {
    ending_ = run.ending;
    formats::Cursor cursor(run.records);
    while (cursor.rest().size() >= 3 * sizeof(uint32_t)) {
      const auto kind = cursor.number<uint32_t>();
      const auto index = cursor.number<uint32_t>();
      const auto size = cursor.number<uint32_t>();
      if (size > cursor.rest().size()) break;
      follow(kind, index, cursor.take(size));
    }
    if (!is_done_ || !ending_.empty()) stop(ending_.empty() ? "stopped too soon" : ending_);
    if (!output_failure_.empty()) result_.failure = output_failure_;
    if (!tap_failure_.empty())
      result_.failure += (output_failure_.empty() ? "" : "; ") + tap_failure_;
    if (harness_.board() != nullptr) result_.measurements = measurements(*harness_.board());
    return result_;
  }

 private:
  void follow(uint32_t kind, uint32_t index, std::string_view data) {
    switch (kind) {
      case HARNESS_SAMPLE:
        sample_ = index;
        break;
      case HARNESS_OUTPUT:
        return check_output(index, data);
      case HARNESS_TAP:
        return check_tap(taps_.at(index), data);
      case HARNESS_INIT_FAILED:
        stop(fmt::format("returned {} from init", int32_t(index)));
      case HARNESS_RUN_FAILED:
        stop(fmt::format("returned {} from run", int32_t(index)));
      case HARNESS_UNDERRUN:
        stop("wrote before the start of " + arena_called(index));
      case HARNESS_OVERRUN:
        stop("wrote past the end of " + arena_called(index));
      case HARNESS_FAULT:
        stop(describe_fault(index, data));
      case HARNESS_COST:
        return note_cost(index != 0, formats::Cursor(data).number<harness_cost>());
      case HARNESS_OPERATOR_TICKS:
        operator_ticks_ = data;
        break;
      case HARNESS_DONE:
        is_done_ = true;
        context_bytes_ = index;
        break;
      default:
        stop("damaged the harness's memory");
    }
  }

  [[noreturn]] void stop(const std::string& event) const {
    fail(OW_KERNEL_FAULT, "on sample {}, the module {}", sample_, event);
  }

  std::string arena_called(size_t index) const {
    const std::vector<std::string>& names = module_.layout.arena_names;
    return names.size() > 1 ? "the arena " + names.at(index) : "its arena";
  }

  std::string describe_fault(uint32_t operator_index, std::string_view data) const {
    const std::vector<const firmware::Step*> operators = module_.operators();
    std::string text = "faulted";
    if (operator_index < operators.size()) text += " in " + operators[operator_index]->name;
    if (harness_.image() == nullptr) return fmt::format("{}: it {}", text, ending_);
    const auto fault = formats::Cursor(data).number<harness_fault>();
    const std::string function = harness_.image()->function_at(fault.instruction);
    if (!function.empty()) text += fmt::format(", at {:#x} in {}", fault.instruction, function);
    return fmt::format("{}: {}", text, cause_of(fault));
  }

  void check_output(size_t index, std::string_view found) {
    const std::optional<std::string>& expected = samples_.outputs.at(index);
    if (!expected) return;
    const firmware::Port& port = module_.program.outputs[index];
    const Comparison comparison =
        compare(port.type, found, samples_.part_of(*expected, sample_), tolerances_[index]);
    result_.largest_real_error =
        std::max(result_.largest_real_error, comparison.largest_real_error);
    if (comparison.difference.empty() || !output_failure_.empty()) return;
    output_failure_ = fmt::format("sample {}, output {} (\"{}\"): {}", sample_, index,
                                  printable(port.name), comparison.difference);
  }

  void check_tap(const Tap& tap, std::string_view found) {
    const auto sum = crc32_z(0, reinterpret_cast<const Bytef*>(found.data()), found.size());
    if (sum == samples_.taps.at(tap.port->number).at(sample_) || !tap_failure_.empty()) return;
    tap_failure_ =
        fmt::format("the first tap to differ is tensor {}, from {}, on sample {}", tap.port->number,
                    module_.operators()[tap.operator_index]->name, sample_);
  }

  void note_cost(bool is_run, const harness_cost& cost) {
    // The harness's own frames lie above what it measures.
    constexpr uint32_t kHarnessStackBytes = 1024;
    if (cost.stack_bytes > kBoardStackBytes - kHarnessStackBytes)
      stop(fmt::format("overflowed a stack of {} bytes", kBoardStackBytes));
    stack_bytes_ = std::max(stack_bytes_, cost.stack_bytes);
    if (is_run && sample_ == 0) ticks_ = cost.ticks;
  }

  Measurements measurements(const Board& board) const {
    Measurements result = {.board = std::string(board.name),
                           .code_bytes = harness_.image()->code_bytes(),
                           .constant_bytes = harness_.image()->constant_bytes(),
                           .stack_bytes = stack_bytes_,
                           .context_bytes = context_bytes_};
    formats::Cursor cursor(operator_ticks_);
    uint64_t sum = 0;
    result.operator_instructions.resize(module_.operators().size());
    for (uint64_t& instructions : result.operator_instructions) {
      const auto ticks = cursor.number<uint64_t>();
      instructions = board.instructions_in(ticks);
      sum += ticks;
    }
    // The counter has 32 bits. The operators' sum says how often it went round.
    result.instructions =
        board.instructions_in(sum + static_cast<int32_t>(ticks_ - static_cast<uint32_t>(sum)));
    return result;
  }

  const ModuleFacts& module_;
  const Samples& samples_;
  const std::vector<Tap>& taps_;
  const Harness& harness_;
  std::vector<double> tolerances_;
  Verification result_;
  std::string ending_;
  std::string output_failure_;
  std::string tap_failure_;
  std::string_view operator_ticks_;
  uint32_t sample_ = 0;
  uint32_t ticks_ = 0;
  uint32_t stack_bytes_ = 0;
  uint32_t context_bytes_ = 0;
  bool is_done_ = false;
};

}  // namespace

Verification verify(const std::filesystem::path& folder, const ModuleFacts& module,
                    const Samples& samples) {
  const std::vector<Tap> taps = taps_of(module, samples);
  const Harness harness(folder, module, samples, taps);
  Verification result = Judge(module, samples, taps, harness).judge(harness.run());
  result.golden_name = samples.golden_name;
  result.samples = samples.count;
  result.carries_state = samples.carries_state;
  result.taps_compared = taps.size();
  result.taps_known = samples.taps.size();
  result.compiler = fmt::format("{}", fmt::join(harness.compiler(), " "));
  return result;
}

}  // namespace opwright::aot
