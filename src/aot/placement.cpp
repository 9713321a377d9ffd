#include "aot/placement.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/pages.h"
#include "base/words.h"
#include "firmware/lower.h"

namespace opwright::aot {
namespace {

using firmware::Buffer;
using firmware::Program;
using firmware::Role;
using Names = std::vector<std::string>;

constexpr const char* kDefaultArena = "main";

// Null for the default arena.
MemoryUse* use_of(Placement& placement, const std::string& name) {
  for (MemoryUse& use : placement.uses) {
    if (use.memory.name == name) return &use;
  }
  return nullptr;
}

size_t limit_of(const MemoryUse* use) {
  return use == nullptr ? SIZE_MAX : use->memory.bytes.value_or(SIZE_MAX);
}

class ArenaPlacer {
 public:
  ArenaPlacer(Program& program, const Places& places, Placement& placement)
      : program_(program), placement_(placement), ranks_(program.buffers.size()) {
    placement.layout.arena_names.clear();
    activations_ =
        arenas_for(places.activations.empty() ? Names{kDefaultArena} : places.activations);
    state_ = places.state.empty() ? activations_ : arenas_for(places.state);
    program.arena_bytes.resize(placement.layout.arena_names.size());
  }

  void place() {
    const Names& names = placement_.layout.arena_names;
    for (bool has_spilt = true; has_spilt;) {
      plan();
      has_spilt = false;
      for (uint32_t arena = 0; arena < names.size() && !has_spilt; ++arena)
        has_spilt = spill(arena, limit_of(use_of(placement_, names[arena])));
    }
    for (size_t arena = 0; arena < names.size(); ++arena) {
      if (MemoryUse* use = use_of(placement_, names[arena])) {
        use->has_arena = true;
        use->arena_bytes = program_.arena_bytes[arena];
      }
    }
  }

 private:
  std::vector<uint32_t> arenas_for(const Names& memories) {
    Names& names = placement_.layout.arena_names;
    std::vector<uint32_t> arenas;
    for (const std::string& memory : memories) {
      arenas.push_back(std::ranges::find(names, memory) - names.begin());
      if (arenas.back() == names.size()) names.push_back(memory);
    }
    return arenas;
  }

  const std::vector<uint32_t>& choices_of(const Buffer& buffer) const {
    return buffer.role == Role::kState ? state_ : activations_;
  }

  void plan() {
    for (size_t id = 0; id < ranks_.size(); ++id) {
      Buffer& buffer = program_.buffers[id];
      if (buffer.role != Role::kConstant) buffer.arena = choices_of(buffer)[ranks_[id]];
    }
    firmware::plan(program_);
  }

  // Those that have the most memories left to go to.
  std::vector<size_t> freest_buffers(uint32_t arena) const {
    std::vector<size_t> freest;
    size_t most = 1;
    for (size_t id = 0; id < ranks_.size(); ++id) {
      const Buffer& buffer = program_.buffers[id];
      const size_t left = choices_of(buffer).size() - 1 - ranks_[id];
      if (buffer.role == Role::kConstant || buffer.arena != arena || left < most) continue;
      if (left > most) freest.clear();
      most = left;
      freest.push_back(id);
    }
    return freest;
  }

  // Moves on those of them that reach beyond the limit, or else the largest.
  bool spill(uint32_t arena, size_t limit) {
    const std::vector<size_t> freest = freest_buffers(arena);
    if (program_.arena_bytes[arena] <= limit || freest.empty()) return false;
    const auto bytes_of = [&](size_t id) { return program_.buffers[id].bytes(); };
    std::vector<size_t> moving;
    std::ranges::copy_if(freest, std::back_inserter(moving), [&](size_t id) {
      return program_.buffers[id].offset + bytes_of(id) > limit;
    });
    if (moving.empty()) moving.push_back(std::ranges::max(freest, {}, bytes_of));
    for (const size_t id : moving) ++ranks_[id];
    return true;
  }

  Program& program_;
  Placement& placement_;
  std::vector<uint32_t> activations_;
  std::vector<uint32_t> state_;
  std::vector<size_t> ranks_;  // for each buffer, which of its choices it is in
};

// The largest go first, each to the first memory with room, or else to the last.
void place_constants(const Program& program, const Names& memories, Placement& placement) {
  if (memories.empty()) return;
  const auto bytes_of = [&](firmware::BufferId id) {
    return round_up(program.buffers[id].bytes(), firmware::kAlignment);
  };
  std::vector<firmware::BufferId> constants = used_constants(program);
  std::ranges::stable_sort(constants, std::greater(), bytes_of);
  for (const firmware::BufferId id : constants) {
    const auto name = std::find_if(memories.begin(), memories.end() - 1, [&](const auto& each) {
      const MemoryUse* use = use_of(placement, each);
      return use->bytes() + bytes_of(id) <= limit_of(use);
    });
    MemoryUse& use = *use_of(placement, *name);
    use.constant_bytes += bytes_of(id);
    if (!use.memory.section.empty()) placement.layout.sections[id] = use.memory.section;
  }
}

std::string describe_parts(const MemoryUse& use) {
  return fmt::format("{} for the arena, {} for constants", use.arena_bytes, use.constant_bytes);
}

}  // namespace

Placement place(Program& program, const Config& config) {
  Placement placement;
  placement.layout.prefix = config.prefix;
  for (const Memory& memory : config.memories) placement.uses.push_back({memory});
  ArenaPlacer(program, config.places, placement).place();
  place_constants(program, config.places.constants, placement);

  std::string excesses;
  for (const MemoryUse& use : placement.uses) {
    const size_t limit = limit_of(&use);
    if (use.bytes() > limit)
      excesses += fmt::format("\n  {} is {} too small: it has {}, and needs {} ({})",
                              use.memory.name, counted(use.bytes() - limit, "byte"), limit,
                              use.bytes(), describe_parts(use));
  }
  firmware::require(excesses.empty(), "the model does not fit:{}", excesses);
  return placement;
}

Files emit_arena_sections(const Placement& placement) {
  const std::string prefix = ascii::upper_case(placement.layout.prefix);
  std::string macros;
  for (const MemoryUse& use : placement.uses) {
    if (!use.has_arena || use.memory.section.empty()) continue;
    macros += fmt::format(
        "#define {}_MODEL_{}_ARENA_ATTRIBUTES __attribute__((aligned({}), section(\"{}\")))\n",
        prefix, ascii::upper_case(use.memory.name), firmware::kAlignment, use.memory.section);
  }
  if (macros.empty()) return {};
  return {{fmt::format("include/{}_arenas.h", placement.layout.prefix),
           fmt::format("/* Put one of these on the definition of each arena. */\n"
                       "#ifndef {0}_ARENAS_H\n#define {0}_ARENAS_H\n\n{1}\n#endif\n",
                       prefix, macros)}};
}

std::string describe(const Placement& placement) {
  std::string lines;
  for (const MemoryUse& use : placement.uses) {
    if (use.bytes() == 0) continue;
    lines += fmt::format("  {}: {}{} bytes ({})\n", use.memory.name, use.bytes(),
                         use.memory.bytes ? fmt::format(" of {}", *use.memory.bytes) : "",
                         describe_parts(use));
  }
  return lines;
}

}  // namespace opwright::aot
