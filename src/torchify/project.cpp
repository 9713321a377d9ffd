#include "torchify/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "toolchain/sources.h"

namespace opwright::torchify {
namespace {

constexpr int kMostAliases = 16;

bool uses_pytorch(const fs::path& path) {
  const std::string text = toolchain::source_text(path);
  return name_has(text, {"<torch/", "\"torch/", "<pybind11/", "<aten/", "torch_npu/csrc"});
}

bool is_ours_to_read(const fs::path& relative) {
  const fs::path top = *relative.begin();
  return top != kExtensionFolder && top != "build";
}

}  // namespace

Code aliased_type(const Code& code, std::string_view name) {
  for (size_t i = code.find(name); i < code.size(); i = code.find(name, i + 1)) {
    if (code[i - 1] == "using" && code[i + 1] == "=") return code.part(i + 2, code.find(";", i));
    if (code[i + 1] != ";") continue;
    size_t start = i;
    while (start > 0 && !code[start].is_any({"typedef", ";", "{", "}"})) --start;
    if (code[start] == "typedef") return code.part(start + 1, i);
  }
  return {};
}

Project::Project(fs::path folder, const Macros& macros) : folder_(std::move(folder)) {
  std::vector<fs::path> compiled;
  for (auto entry = fs::recursive_directory_iterator(folder_); entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (toolchain::holds_no_sources(path) || !is_ours_to_read(path.lexically_relative(folder_))) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files_.push_back(path);
      if (toolchain::is_source(path) && !uses_pytorch(path)) compiled.push_back(path);
    }
  }
  std::ranges::sort(files_);
  std::ranges::sort(compiled);
  for (const fs::path& path : toolchain::without_included(compiled)) {
    Macros own = macros;
    const size_t known = sources_.size();
    units_.push_back(load(path, own));
    for (size_t i = known; i < sources_.size(); ++i) index(sources_[i], *units_.back());
  }
}

std::optional<fs::path> Project::find_header(const fs::path& from, const std::string& name) const {
  std::error_code ignored;
  const fs::path beside = (from.parent_path() / name).lexically_normal();
  if (fs::is_regular_file(beside, ignored)) return beside;
  for (const fs::path& file : files_) {
    if (file.has_extension() && file.string().ends_with("/" + name)) return file;
  }
  return std::nullopt;
}

const Source* Project::load(const fs::path& path, Macros& macros) {
  for (const Source& source : sources_) {
    if (source.path != path) continue;
    for (const Piece& piece : source.pieces) {
      if (piece.is_directive("define")) macros[piece.names[0]] = piece.code.part(2);
    }
    return &source;
  }
  if (!loading_.insert(path).second) return nullptr;
  Source source(path, macros, [&](const std::string& name) {
    if (const auto header = find_header(path, name)) load(*header, macros);
  });
  return &sources_.emplace_back(std::move(source));
}

void Project::index(const Source& source, const Source& unit) {
  for (const Piece& piece : source.pieces) {
    for (const std::string& name : piece.names) pieces_.emplace(name, &piece);
    if (piece.is_directive("define") && !piece.is_function_macro() && piece.code.size() > 2) {
      const Code initializer = initializer_of(piece.code.part(2));
      globals_.push_back(
          {{Code("const auto"), piece.names[0], {}, initializer}, &source, true, false});
    }
    if (piece.kind != Piece::Kind::kDeclaration) continue;
    if (const auto function = parse_function(piece.code)) {
      functions_.push_back({*function, &source, &unit, piece.scope});
    } else if (const auto type = parse_class(piece.code)) {
      classes_.push_back(*type);
      for (const Function& method : type->methods)
        functions_.push_back({method, &source, &unit, piece.scope});
    } else {
      for (const Variable& variable : parse_variables(piece.code)) {
        // With a parenthesis it is more likely a prototype.
        if (variable.initializer[0] != "(" && !variable.type.has("extern"))
          globals_.push_back({variable, &source, false, !piece.scope.empty()});
      }
    }
  }
}

const Definition* Project::function(std::string_view name, size_t arguments,
                                    std::string_view owner) const {
  for (const Definition& function : functions_) {
    const std::vector<Variable>& parameters = function.parameters;
    if (function.name != name || (function.owner != owner) || arguments > parameters.size())
      continue;
    if (arguments == parameters.size() || !parameters[arguments].initializer.empty())
      return &function;
  }
  return nullptr;
}

const Class* Project::find_class(std::string_view name) const {
  const auto found = std::ranges::find(classes_, name, &Class::name);
  return found == classes_.end() ? nullptr : &*found;
}

const Global* Project::global(std::string_view name) const {
  const auto found = std::ranges::find(globals_, name, &Global::name);
  return found == globals_.end() ? nullptr : &*found;
}

const Source* Project::included(const Source& from, const std::string& name) const {
  const auto found = std::ranges::find(sources_, find_header(from.path, name), &Source::path);
  return found == sources_.end() ? nullptr : &*found;
}

const NumberType* Project::number_type(Code type) const {
  for (int step = 0; step < kMostAliases && find_number_type(type) == nullptr; ++step) {
    const auto found = pieces_.find(type.back().text);
    if (found == pieces_.end()) return nullptr;
    const Piece& piece = *found->second;
    type =
        piece.is_directive("define") ? piece.code.part(2) : aliased_type(piece.code, found->first);
  }
  return find_number_type(type);
}

std::vector<const Piece*> Project::reached_pieces(const Code& code) const {
  std::vector<const Piece*> reached;
  Names seen;
  const auto visit = [&](const Code& user) {
    for (size_t i = 0; i < user.size(); ++i) {
      if (user[i - 1].is_any({".", "->"}) || !seen.insert(user[i].text).second) continue;
      for (auto [at, end] = pieces_.equal_range(user[i].text); at != end; ++at)
        reached.push_back(at->second);
    }
  };
  visit(code);
  for (size_t done = 0; done < reached.size();) visit(reached[done++]->code);
  return reached;
}

Names Project::reached_names(const Code& code) const {
  Names names = code.names();
  for (const Piece* piece : reached_pieces(code)) names.merge(piece->code.names());
  return names;
}

std::string Project::relative(const fs::path& path) const {
  return path.lexically_relative(folder_).string();
}

std::string Project::place(const Source& source, const Code& code) const {
  return fmt::format("{}:{}", relative(source.path), code[0].line);
}

}  // namespace opwright::torchify
