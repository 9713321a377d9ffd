#include "aot/ascendc/operators.h"

#include <algorithm>

#include "aot/embedded.h"
#include "aot/emit/c_text.h"
#include "oplib/graph_operator.h"

namespace opwright::aot {
namespace {

using firmware::Port;

// Words are aligned for any field.
std::string tiling_words(const std::vector<unsigned char>& bytes) {
  std::vector<uint64_t> words(bytes.size() / sizeof(uint64_t) + 1);
  std::ranges::copy(bytes, reinterpret_cast<unsigned char*>(words.data()));
  std::vector<std::string> literals;
  literals.reserve(words.size());
  for (const uint64_t word : words) literals.push_back(fmt::format("{:#018x}u", word));
  return wrapped_list(literals, "    ");
}

}  // namespace

AscendcOperators::AscendcOperators(const Config& config)
    : config_(config),
      compiler_(toolchain::Installation::of_this_program()),
      build_(compiler_, opbuild::find_projects(config.operator_projects), {}) {
  build_.add_kernels();
  const toolchain::TemporaryDirectory folder;
  const std::string path = folder.path() / "libops.so";
  build_.linker().link(path);
  const oplib::Library library({&path, 1}, nullptr);
  for (const auto& [name, op] : library.registry().entries())
    registry_.add(oplib::for_graphs(library.at(name)));
}

void AscendcOperators::add_to(firmware::Lowerings& lowerings) {
  engine::add_library_lowerings(
      registry_, lowerings,
      [this](const auto& op, firmware::Operation& operation) { lower(op, operation); });
}

void AscendcOperators::lower(const std::shared_ptr<const ir::OpDef>& op,
                             firmware::Operation& operation) {
  const engine::LibraryCall call(op, operation);
  const auto order = std::ranges::find_if(
      build_.orders(), [&](const opbuild::KernelOrder& each) { return each.op.name == op->name; });
  Use use = {op, parameters_of(call), fitter_.fit(*order, call)};
  if (use.fit.tiling.kernel == nullptr) return;
  operation.scratch(use.fit.buffer_bytes);
  operation.scratch(use.fit.workspace_bytes);
  operation.call_external(false);
  uses_.emplace(operation.step_name(), std::move(use));
}

std::string AscendcOperators::step_source(const firmware::Step& step, const Use& use,
                                          const std::string& symbol,
                                          AscendcSources& sources) const {
  const firmware::External& external = step.external.value();  // NOLINT(*-optional-access)
  std::vector<Port> tensors;
  std::ranges::copy_if(external.inputs, std::back_inserter(tensors),
                       [](const Port& port) { return port.buffer != firmware::kNoBuffer; });
  tensors.insert(tensors.end(), external.outputs.begin(), external.outputs.end());
  std::vector<const Port*> ports;
  for (const std::optional<size_t> index : use.parameters)
    ports.push_back(index ? &tensors[*index] : nullptr);
  ports.push_back(use.fit.workspace_bytes > 0 ? &external.scratch[1] : nullptr);

  const auto pointer = [&](const Port* port) {
    if (port == nullptr) return std::string("NULL");
    return fmt::format("ctx->tensor_ptrs[{}_tensor_{}]", config_.prefix, port->number);
  };
  // On the host, too, outputs and the workspace start as zeros.
  std::string clearing;
  for (size_t i = use.op->inputs.size(); i < ports.size(); ++i) {
    if (ports[i] == nullptr) continue;
    const auto updated = i < use.op->port_count() ? use.op->port(i).updated_input : std::nullopt;
    const bool is_copy = updated && ports[*updated] != nullptr;
    clearing += fmt::format("  {}({}, {}, {});\n", is_copy ? "memcpy" : "memset", pointer(ports[i]),
                            is_copy ? pointer(ports[*updated]) : "0", ports[i]->type.bytes());
    if (is_copy) ports[*updated] = ports[i];
  }
  std::string regions;
  for (size_t i = 0; i < ports.size(); ++i) {
    regions +=
        fmt::format("      {{{}, {}, {:d}}},\n", pointer(ports[i]),
                    ports[i] != nullptr ? ports[i]->type.bytes() : 0, i >= use.op->inputs.size());
  }
  return filled_resource("ascendc_step.c.in",
                         {{"operator", string_literal(use.op->name)},
                          {"prefix", config_.prefix},
                          {"name", step.name},
                          {"launch", sources.launch_header()},
                          {"isa", sources.prefix()},
                          {"symbol", symbol},
                          {"tiling", tiling_words(use.fit.tiling.data)},
                          {"tiling_bytes", std::to_string(use.fit.tiling.data.size())},
                          {"regions", regions},
                          {"blocks", std::to_string(use.fit.tiling.blocks)},
                          {"buffer", pointer(&external.scratch[0])},
                          {"buffer_bytes", std::to_string(use.fit.buffer_bytes)},
                          {"clearing", clearing}});
}

void AscendcOperators::emit(const firmware::Program& program, Files& files) const {
  if (uses_.empty()) return;
  AscendcSources sources(toolchain::Installation::of_this_program(), config_.prefix);
  std::map<std::string, std::string> symbols;  // by all that tells two kernels apart
  Instructions instructions;
  for (const firmware::Step& step : program.steps) {
    const auto found = uses_.find(step.name);
    if (found == uses_.end()) continue;
    const Fit& fit = found->second.fit;
    const std::string& name = found->second.op->name;
    const auto [symbol, is_new] = symbols.try_emplace(
        name + fit.kernel.before, fmt::format("{}_{}_kernel", config_.prefix, step.name));
    if (is_new)
      sources.add_kernel(symbol->second, name, fit.kernel, fit.tiling.key, fit.tiling_sizes);
    instructions.insert(fit.instructions.begin(), fit.instructions.end());
    files[fmt::format("src/{}_{}.c", config_.prefix, step.name)] =
        step_source(step, found->second, symbol->second, sources);
  }
  sources.add_instructions(instructions);
  files.merge(sources.files());
}

}  // namespace opwright::aot
