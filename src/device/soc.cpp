#include "device/soc.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdio>
#include <mutex>
#include <string>

#include "base/settings.h"

namespace opwright::device {
namespace {

constexpr const char* kDefaultSoc = "Ascend910B1";
constexpr const char* kLoneCoreSoc = "Ascend910B-one-core";
constexpr uint64_t kBufferBytes = uint64_t{192} << 10;

thread_local uint64_t lone_buffer_bytes = 0;

struct KnownChip {
  std::string_view name;
  uint32_t cube_cores;
};

constexpr KnownChip kChips[] = {
    {"Ascend910B1", 24},    {"Ascend910B2", 24},    {"Ascend910B2C", 24},   {"Ascend910_9381", 24},
    {"Ascend910_9382", 24}, {"Ascend910_9391", 24}, {"Ascend910_9392", 24}, {"Ascend910B3", 20},
    {"Ascend910B4", 20},    {"Ascend910B4-1", 20},  {"Ascend910_9362", 20}, {"Ascend910_9363", 20},
    {"Ascend910_9372", 20}, {"dav-2201", 24},       {"dav-c220", 24},       {"dav-c220-vec", 24},
    {"dav-c220-cube", 24}};

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](unsigned char x, unsigned char y) {
    return x == y || std::tolower(x) == std::tolower(y);
  });
}

// Names are handed out as C strings, so they are set once and never freed.
struct Choice {
  std::mutex mutex;
  std::string soc = text_setting("OPWRIGHT_SOC").value_or("");
  std::string foreign_architecture;
  std::atomic<bool> is_announced = false;
};

Choice& choice() {
  static auto* const instance = new Choice;
  return *instance;
}

}  // namespace

ow_soc describe_soc(std::string_view name) {
  if (name == kLoneCoreSoc) return {1, 1, 1};
  static const auto chosen_cores = integer_setting("OPWRIGHT_CORES", 2, 128);
  const auto* chip = std::ranges::find_if(
      kChips, [&](const KnownChip& each) { return equal_ignoring_case(each.name, name); });
  const bool is_known = chip != std::end(kChips);
  const uint32_t cubes =
      chosen_cores ? *chosen_cores / 2 : (is_known ? *chip : kChips[0]).cube_cores;
  return {cubes, 2 * cubes, is_known ? 1U : 0U};
}

LoneCore::LoneCore(uint64_t bytes) { lone_buffer_bytes = bytes; }

LoneCore::~LoneCore() { lone_buffer_bytes = 0; }

uint64_t buffer_bytes() { return lone_buffer_bytes != 0 ? lone_buffer_bytes : kBufferBytes; }

const char* soc_name() {
  if (lone_buffer_bytes != 0) return kLoneCoreSoc;
  const std::lock_guard lock(choice().mutex);
  return choice().soc.empty() ? kDefaultSoc : choice().soc.c_str();
}

void note_built_for(std::string_view name) {
  const std::lock_guard lock(choice().mutex);
  if (!name.starts_with("dav-")) {
    if (choice().soc.empty()) choice().soc = name;
  } else if (describe_soc(name).is_modelled == 0) {
    choice().foreign_architecture = name;
  }
}

void announce_substitution() {
  if (choice().is_announced) return;
  const char* soc = soc_name();
  const std::lock_guard lock(choice().mutex);
  const std::string name = describe_soc(soc).is_modelled == 0 ? soc : choice().foreign_architecture;
  if (name.empty() || choice().is_announced.exchange(true)) return;
  std::fprintf(stderr, "opwright: %s is not modelled; running on the A2/A3 model (dav-2201)\n",
               name.c_str());
}

}  // namespace opwright::device
