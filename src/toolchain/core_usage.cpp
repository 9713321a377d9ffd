#include "toolchain/core_usage.h"

#include <algorithm>

#include "toolchain/declarator.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

bool is_cube_call(std::string_view word) {
  return is_one_of(word, {"Mmad", "Fixpipe", "LoadData", "LoadDataWithTranspose", "mad"}) ||
         word.starts_with("load_cbuf_to_c") || word.starts_with("copy_matrix_cc_to_");
}

// All vector work goes through UB, but for the calls that fill global memory.
bool names_vector_work(std::string_view word) {
  return is_one_of(word,
                   {"VECIN", "VECOUT", "VECCALC", "LCM", "UB", "InitOutput", "InitGlobalMemory"}) ||
         word.starts_with("copy_gm_to_ubuf") || word.starts_with("copy_ubuf_to_");
}

bool is_attribute(const Token& token) {
  return is_one_of(token.text, {"__attribute__", "alignas", "decltype", kShapeMark});
}

}  // namespace

std::string_view CoreUsage::block_shape() const {
  if (!has_cube_work) return "OW_BLOCK_VECTOR";
  return has_vector_work ? "OW_BLOCK_CUBE_AND_TWO_VECTORS" : "OW_BLOCK_CUBE";
}

CoreUsageFinder::CoreUsageFinder(const Tokens& tokens) : tokens_(tokens) {
  for (size_t i = 0; i < tokens.size();) {
    if (tokens[i] == "namespace" || (tokens[i] == "inline" && tokens[i + 1] == "namespace")) {
      while (i < tokens.size() && tokens[i] != "{" && tokens[i] != ";") ++i;
      ++i;
    } else if (tokens[i] == "extern" && tokens[i + 2] == "{") {
      i += 3;
    } else if (tokens[i] == "}" || tokens[i] == ";") {
      ++i;
    } else {
      const size_t end = end_of_declaration(i);
      add_declaration({i, end});
      i = end;
    }
  }
}

size_t CoreUsageFinder::end_of_declaration(size_t first) const {
  for (size_t i = first; i < tokens_.size(); ++i) {
    if (tokens_[i] == ";") return i + 1;
    if (!tokens_[i].opens()) continue;
    const bool is_brace = tokens_[i] == "{";
    i = tokens_.closing(i);
    // What goes on is a list of initialisers, or the name of a type.
    const bool goes_on = is_one_of(tokens_[i + 1].text, {",", "{", ">"});
    if (is_brace && !goes_on && tokens_[first] != "typedef") return std::min(i + 1, tokens_.size());
  }
  return tokens_.size();
}

void CoreUsageFinder::add_declaration(const Range& range) {
  bool is_device_code = false;
  for (size_t i = range.first; i < range.end; ++i) {
    if (tokens_[i] != "aicore") continue;
    is_device_code = true;
    if (const auto function = parse_declarator(tokens_, i + 1))
      device_functions_.insert(tokens_[function->name].text);
  }
  // The library's own code names every unit.
  const SourceFile& file = tokens_.files()[tokens_[range.first].file];
  const bool is_library = file.is_system || file.path.find("opwright_ascendc") != std::string::npos;
  if (is_library && !is_device_code) return;
  for (const std::string_view name : declared_names(range)) declarations_[name].push_back(range);
  for (size_t i = range.first; i < range.end && !tokens_[i].opens(); ++i) {
    if (tokens_[i] == "<") i = tokens_.closing_angle(i);
    if (tokens_[i] == "class" || tokens_[i] == "struct") classes_.insert(tokens_[i + 1].text);
  }
}

std::vector<std::string_view> CoreUsageFinder::declared_names(const Range& range) const {
  if (tokens_[range.first] == "typedef") return {tokens_[range.end - 2].text};
  std::vector<std::string_view> path;  // the last name so far, with its qualifiers
  for (size_t i = range.first; i < range.end; ++i) {
    const Token& token = tokens_[i];
    const bool starts_bases = token == ":" && tokens_[i - 1] != ":" && tokens_[i + 1] != ":";
    if (token == "<") {
      i = tokens_.closing_angle(i);
    } else if (token == "[" || (token == "(" && is_attribute(tokens_[i - 1]))) {
      i = tokens_.closing(i);
    } else if (token.opens() || token == "=" || starts_bases) {
      break;
    } else if (token.is_word() && !is_attribute(token) && token != "final") {
      if (tokens_[i - 1] != ":" && tokens_[i - 1] != "~") path.clear();
      path.push_back(token.text);
    }
  }
  for (const std::string_view name : path) {
    if (classes_.contains(name)) return {name};
  }
  if (path.size() > 1) path.erase(path.begin(), path.end() - 1);
  return path;
}

void CoreUsageFinder::note(size_t index, CoreUsage& usage) const {
  const Token& token = tokens_[index];
  if (token == kShapeMark && !usage.shape_mark) usage.shape_mark = index;
  // Vector kernels do have a LoadData of their own.
  const bool is_ours = tokens_[index - 3] == "AscendC" || !device_functions_.contains(token.text);
  const bool is_called = tokens_[index + 1] == "(" || tokens_[index + 1] == "<";
  const bool has_default_position = is_one_of(token.text, {"TBuf", "LocalMemAllocator"}) &&
                                    (tokens_[index + 1] != "<" || tokens_[index + 2] == ">");
  const bool is_client = token == "opwright_matmul_client";
  usage.has_cube_work |= is_client || token == "opwright_matmul_on_cube" || token == "MatmulImpl" ||
                         (is_cube_call(token.text) && is_called && is_ours);
  usage.has_vector_work |= is_client || has_default_position || names_vector_work(token.text);
}

CoreUsage CoreUsageFinder::of(size_t first, size_t end) const {
  CoreUsage usage;
  std::set<std::string_view> reached;
  std::vector<Range> ranges = {{first, end}};
  for (size_t next = 0; next < ranges.size(); ++next) {
    const Range range = ranges[next];
    for (size_t i = range.first; i < range.end; ++i) {
      const Token& token = tokens_[i];
      const bool is_member =
          tokens_[i - 1] == "." || (tokens_[i - 2] == "-" && tokens_[i - 1] == ">");
      if (!token.is_word() || is_member) continue;
      // Cube cores too are given results of the position VECIN.
      if (token == "MatmulType" && tokens_[i + 1] == "<") {
        i = tokens_.closing_angle(i + 1);
        continue;
      }
      note(i, usage);
      const auto found = declarations_.find(token.text);
      if (found != declarations_.end() && reached.insert(token.text).second)
        ranges.insert(ranges.end(), found->second.begin(), found->second.end());
    }
  }
  return usage;
}

}  // namespace opwright::toolchain
