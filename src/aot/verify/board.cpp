#include "aot/verify/board.h"

#include <elf.h>

#include <algorithm>

#include "formats/bytes.h"

namespace opwright::aot {
namespace {

constexpr uint32_t kMebibyte = 1 << 20;
// Each instruction takes two to this power nanoseconds of the emulator's time.
constexpr int kTimeShift = 7;

constexpr Board kBoards[] = {
    {"mps2-an386", 0, 4 * kMebibyte, 0x21000000, 16 * kMebibyte, 0x40028018, 25},
    {"mps2-an500", 0, 4 * kMebibyte, 0x60000000, 16 * kMebibyte, 0x40028018, 25},
    {"mps2-an505", 0x10000000, 4 * kMebibyte, 0x80000000, 16 * kMebibyte, 0x50302018, 20},
    {"mps3-an547", 0, kMebibyte / 2, 0x60000000, 256 * kMebibyte, 0x49302018, 20}};

struct Section : Elf32_Shdr {
  std::string name;
};

template <typename T>
T read_at(std::string_view elf, size_t offset) {
  return formats::Cursor(elf, offset).number<T>();
}

std::string text_at(std::string_view elf, size_t offset) {
  const std::string_view rest = formats::Cursor(elf, offset).rest();
  return std::string(rest.substr(0, rest.find('\0')));
}

std::vector<Section> sections_of(std::string_view elf) {
  const auto header = read_at<Elf32_Ehdr>(elf, 0);
  if (header.e_machine != EM_ARM)
    fail(OW_INVALID_ARGUMENT, "the compiler did not make a program for 32-bit Arm");
  const auto entry = [&](size_t index) {
    return read_at<Elf32_Shdr>(elf, header.e_shoff + index * header.e_shentsize);
  };
  std::vector<Section> sections(header.e_shnum);
  for (size_t i = 0; i < sections.size(); ++i)
    sections[i] = {entry(i), text_at(elf, entry(header.e_shstrndx).sh_offset + entry(i).sh_name)};
  return sections;
}

}  // namespace

uint64_t Board::instructions_in(uint64_t ticks) const {
  const uint64_t ticks_in_thousand = uint64_t{megahertz} << kTimeShift;
  return (ticks * 1000 + ticks_in_thousand / 2) / ticks_in_thousand;
}

std::vector<std::string> Board::emulator(const std::string& image_path) const {
  std::vector<std::string> command = {"qemu-system-arm", "-M", std::string(name)};
  for (const char* device : {"-display", "-serial", "-monitor", "-nic"})
    command.insert(command.end(), {device, "none"});
  command.insert(command.end(),
                 {"-semihosting-config", "enable=on,target=native", "-icount",
                  fmt::format("shift={},align=off,sleep=off", kTimeShift), "-kernel", image_path});
  return command;
}

const Board& board_named(std::string_view name) {
  const auto* found = std::ranges::find(kBoards, name, &Board::name);
  if (found == std::end(kBoards)) fail(OW_UNSUPPORTED, "the board {} is not known", name);
  return *found;
}

size_t Image::code_bytes() const {
  size_t bytes = 0;
  for (const Section& section : sections_of(elf_)) {
    const bool is_stored = (section.sh_flags & SHF_ALLOC) != 0 && section.sh_type != SHT_NOBITS;
    if (is_stored && section.name != ".samples") bytes += section.sh_size;
  }
  return bytes - constant_bytes();
}

size_t Image::constant_bytes() const {
  for (const Section& section : sections_of(elf_)) {
    if (section.name == ".constants") return section.sh_size;
  }
  return 0;
}

void Image::require_fit(const Board& board) const {
  uint64_t code = 0;
  uint64_t ram = 0;
  for (const Section& section : sections_of(elf_)) {
    if ((section.sh_flags & SHF_ALLOC) == 0) continue;
    const uint64_t end = uint64_t{section.sh_addr} + section.sh_size;
    if (section.sh_addr >= board.ram_origin) {
      ram = std::max(ram, end - board.ram_origin);
    } else {
      code = std::max(code, end - board.code_origin);
    }
  }
  const auto check = [&](std::string_view what, uint64_t needed, uint64_t room) {
    if (needed <= room) return;
    fail(OW_OUT_OF_MEMORY,
         "the model does not fit the emulated board {} by {} bytes: it needs {} for {}, and has {}",
         board.name, needed - room, needed, what, room);
  };
  check("code", code, board.code_bytes);
  check("constants, arenas and the stack", ram, board.ram_bytes);
}

std::string Image::function_at(uint32_t address) const {
  const std::vector<Section> sections = sections_of(elf_);
  for (const Section& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    for (size_t at = 0; at < table.sh_size; at += sizeof(Elf32_Sym)) {
      const auto symbol = read_at<Elf32_Sym>(elf_, table.sh_offset + at);
      const uint32_t start = symbol.st_value & ~1U;  // the low bit marks Thumb code
      if (ELF32_ST_TYPE(symbol.st_info) == STT_FUNC && address - start < symbol.st_size)
        return text_at(elf_, sections.at(table.sh_link).sh_offset + symbol.st_name);
    }
  }
  return {};
}

}  // namespace opwright::aot
