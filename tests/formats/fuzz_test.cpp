// The readers, on damaged files: each is read, or refused with an Error of the user's.
//
// OPWRIGHT_FUZZ_ROUNDS asks for more rounds, and OPWRIGHT_FUZZ_MODELS names a folder of more
// models.
#define XXH_INLINE_ALL
#include <gtest/gtest.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/settings.h"
#include "engine/model.h"
#include "formats/numpy.h"
#include "formats/owm.h"

namespace opwright {
namespace {

namespace fs = std::filesystem;
using formats::Bytes;

const fs::path kFixtures = OPWRIGHT_FIXTURES;

// Mostly where the structure is: near either end, and on bytes that look like small numbers.
std::string damaged(std::string bytes, std::mt19937& random) {
  constexpr size_t kNear = 3000;
  constexpr unsigned char kEdges[] = {0, 1, 2, 3, 0x7F, 0x80, 0xFF};
  for (size_t left = 1 + random() % 3; left > 0; --left) {
    size_t place = random() % (random() % 2 == 0 ? bytes.size() : std::min(bytes.size(), kNear));
    if (random() % 4 == 0) place = bytes.size() - 1 - place;
    const size_t kind = random() % 16;
    if (kind == 0) return bytes.substr(0, place);
    bytes[place] = static_cast<char>(kind < 6    ? kEdges[random() % sizeof kEdges]
                                     : kind < 12 ? bytes[place] + random() % 5 - 2
                                                 : random());
  }
  // Or else nothing would get past the checksum.
  if (formats::is_owm(bytes)) {
    const uint64_t sum = XXH3_64bits(bytes.data(), bytes.size() - sizeof sum);
    std::memcpy(bytes.data() + bytes.size() - sizeof sum, &sum, sizeof sum);
  }
  return bytes;
}

// Returns how many were refused.
int fuzz(const fs::path& path, int rounds, const std::function<void(const Bytes&)>& read) {
  const std::string whole(Bytes::of_file(path).all());
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    std::mt19937 random(round);
    try {
      read(Bytes::copy_of(damaged(whole, random)));
    } catch (const Error& error) {
      EXPECT_NE(error.status(), OW_INTERNAL_ERROR)
          << path << ", round " << round << ": " << error.what();
      ++refused;
    } catch (const std::exception& error) {
      ADD_FAILURE() << path << ", round " << round << ": " << error.what();
    }
  }
  return refused;
}

// A valid model may take any time, so only small ones run.
void load_and_run(const Bytes& bytes) {
  constexpr size_t kMostBytes = size_t{1} << 18;
  const engine::Model model(bytes, "", {.threads = 1});
  if (const engine::LitertModel* litert = model.litert()) {
    const firmware::Program& program = litert->program();
    if (program.arena_bytes[0] > kMostBytes ||
        std::ranges::count(program.steps, firmware::StepKind::kLoop, &firmware::Step::kind) > 0)
      return;
  }
  std::vector<ir::Array> inputs;
  std::vector<ir::Type> types;
  for (const formats::ModelPort& port : model.inputs()) {
    ir::Type& type = types.emplace_back(port.type);
    std::ranges::replace(type.dims, ir::kUnknown, 1);
    if (kind_of(type.dtype) == Kind::kNone || type.bytes() > kMostBytes) return;
    const ow_tensor values = inputs.emplace_back(ir::Array::make(type)).view();
    for (size_t i = 0, count = ops::size_of(values); i < count; ++i) store(values, i, Whole{i % 3});
  }
  model.run(inputs);
}

int rounds_or(int usual) {
  return integer_setting("OPWRIGHT_FUZZ_ROUNDS", 1, INT32_MAX).value_or(usual);
}

TEST(Fuzz, Models) {
  for (const char* name : {"network.onnx", "network.tflite", "version1.owm"}) {
    const int rounds = rounds_or(150);
    const int refused = fuzz(kFixtures / name, rounds, load_and_run);
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, rounds);
  }
}

TEST(Fuzz, MoreModels) {
  const auto folder = text_setting("OPWRIGHT_FUZZ_MODELS");
  if (!folder) GTEST_SKIP() << "OPWRIGHT_FUZZ_MODELS is not set";
  for (const auto& path : fs::directory_iterator(*folder)) fuzz(path, rounds_or(100), load_and_run);
}

TEST(Fuzz, Arrays) {
  const auto read = [](const Bytes& bytes) { formats::read_arrays(bytes.all()); };
  const std::string plain = testing::TempDir() + std::to_string(getpid()) + ".npy";
  formats::write_arrays(plain, {{{"", ir::Array::of_wholes({1, 2, 3})}}});
  for (const fs::path& path : {kFixtures / "inputs.npz", fs::path(plain)})
    EXPECT_GT(fuzz(path, rounds_or(1000), read), 0);
  fs::remove(plain);
}

}  // namespace
}  // namespace opwright
