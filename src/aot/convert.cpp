#include "aot/convert.h"

#include "aot/ascendc/operators.h"
#include "aot/emit/build_files.h"
#include "aot/emit/self_test.h"
#include "aot/graph/onnx_model.h"
#include "aot/graph/zero_filters.h"
#include "aot/output_folder.h"
#include "aot/placement.h"
#include "aot/plugins/operators.h"
#include "aot/report/report.h"
#include "aot/verify/verify.h"
#include "base/words.h"
#include "firmware/lower.h"
#include "litert/reader.h"
#include "toolchain/files.h"

namespace opwright::aot {
namespace {

ir::Graph read_graph(const formats::Bytes& bytes, const std::filesystem::path& path,
                     const ir::Registry& users) {
  if (litert::is_litert(bytes.all()) || path.extension() == ".tflite")
    return litert::read_model(bytes);
  if (path.extension() == ".owm")
    fail(OW_UNSUPPORTED, "it is compiled for this host; convert the model that it was made from");
  return read_onnx(bytes, path.string(), users);
}

Verification verify_files(const Files& files, const ModuleFacts& module, const Samples& samples) {
  const toolchain::TemporaryDirectory folder;
  write_files(folder.path(), files);
  Verification verification;
  try {
    verification = verify(folder.path(), module, samples);
  } catch (const Error& error) {
    verification.failure = error.what();
  }
  if (!verification.has_passed())
    fail(OW_KERNEL_FAULT, "the verification failed, so nothing was written: {}",
         verification.failure);
  return verification;
}

std::string summarise(const Config& config, const ModuleFacts& module) {
  return fmt::format("Wrote {} for {}: {}, {} of arena, {} of constants\n", config.output.string(),
                     config.target, counted(module.operators().size(), "operator"),
                     counted(module.arena_bytes(), "byte"),
                     counted(module.constant_bytes(), "byte"));
}

}  // namespace

std::string convert(const Config& config, const Registry& registry) {
  check_config(config);
  check_output(config.output, config.replaces_output);
  const Target& target = target_named(config.target);
  const formats::Bytes bytes = formats::Bytes::of_file(config.model.string());

  std::optional<AscendcOperators> projects;
  if (!config.operator_projects.empty()) projects.emplace(config);
  const ir::Registry users = projects ? projects->registry() : ir::Registry();

  ir::Graph graph;
  firmware::Program program;
  PluginOperators plugins(registry, config);
  formats::about(config.model.string(), [&] {
    graph = read_graph(bytes, config.model, users);
    firmware::Lowerings lowerings = lowerings_for(target);
    plugins.claim(graph, lowerings);
    if (projects) projects->add_to(lowerings);
    firmware::prepare(graph);
    // A smoke check takes its values from the graph as it is, and so checks the folding too.
    ir::Graph folded = graph;
    if (config.folds_zero_filters) fold_zero_filters(folded);
    program = firmware::lower(folded, lowerings);
  });
  const Placement placement = place(program, config);
  const Samples samples = config.golden.empty()
                              ? seeded_samples(graph, program, plugins.is_used() ? nullptr : &users)
                              : read_samples(config.golden.string(), program);

  const ModuleFacts module = {program, target, placement.layout, config.model.filename().string()};
  Files files = emit_model(program, target, placement.layout);
  files.merge(emit_arena_sections(placement));
  if (projects) projects->emit(program, files);
  plugins.emit(program, files);
  std::optional<Verification> verification;
  if (config.verifies) verification = verify_files(files, module, samples);
  files.merge(emit_build_files(module, files));
  files.merge(emit_self_test(module, samples));
  files.merge(emit_report(module, verification ? &*verification : nullptr));

  write_output(config.output, files, config.replaces_output);
  return summarise(config, module) + describe(placement) +
         (verification ? describe(*verification, module) : "");
}

}  // namespace opwright::aot
