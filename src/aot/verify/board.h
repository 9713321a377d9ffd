// QEMU's boards, and the images that run on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opwright::aot {

struct Board {
  std::string_view name;
  uint32_t code_origin;  // where it boots
  uint32_t code_bytes;
  uint32_t ram_origin;  // of its large RAM, which holds all but the code
  uint32_t ram_bytes;
  uint32_t counter;  // the address of FPGAIO's
  uint32_t megahertz;

  uint64_t instructions_in(uint64_t ticks) const;
  std::vector<std::string> emulator(const std::string& image_path) const;
};

inline constexpr uint32_t kBoardStackBytes = 128 << 10;

const Board& board_named(std::string_view name);

// A program that was linked by resources/harness_board.ld.in.
class Image {
 public:
  explicit Image(std::string elf) : elf_(std::move(elf)) {}

  // All that flash would hold, but the module's constants and the samples.
  size_t code_bytes() const;
  size_t constant_bytes() const;
  // Throws, and says by how much, if it does not.
  void require_fit(const Board& board) const;
  // Empty if there is none.
  std::string function_at(uint32_t address) const;

 private:
  std::string elf_;
};

}  // namespace opwright::aot
