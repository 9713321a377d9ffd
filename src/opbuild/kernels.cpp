#include "opbuild/kernels.h"

#include <algorithm>

#include "base/error.h"
#include "ir/describe.h"
#include "opbuild/kernel_entry.h"
#include "toolchain/cache.h"
#include "toolchain/progress.h"

namespace opwright::opbuild {
namespace {

using toolchain::CompileFlags;
using toolchain::Compiler;

// An operator's source under one signature, and the others for which it reads the same.
struct Variant {
  const KernelOrder* order;
  std::vector<ir::Signature> signatures;
  std::string digest;
  KernelSurvey survey;
};

struct Unit {
  toolchain::Source source;
  CompileFlags flags;
};

// The user's file comes by a flag, as no #include could spell every path. The generated files are
// in the cache, so that the same text has the same paths, and so the same cached object.
Unit unit_of(const Variant& variant, const KernelEntry& entry) {
  const KernelOrder& order = *variant.order;
  const fs::path folder =
      toolchain::cached_directory("builds", entry.before + entry.after, [&](const fs::path& empty) {
        toolchain::write_file(empty / "before_kernel.h", entry.before);
        toolchain::write_file(empty / "after_kernel.cpp", entry.after);
      });
  Unit unit{{(folder / "after_kernel.cpp").string(), toolchain::Language::kAscendC}, order.flags};
  unit.flags.launch_function = "::opwright::ascendc::launch_operator";
  unit.flags.preprocessor = type_flags(order.op, variant.signatures.front()) +
                            order.flags.preprocessor +
                            Command{"-D",       "OPWRIGHT_BUILDS_OPERATOR",
                                    "-include", (folder / "before_kernel.h").string(),
                                    "-include", fs::absolute(order.source).string()};
  return unit;
}

// The compiler has said why, but would name a generated file.
template <typename Step>
auto compile_step(const Variant& variant, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    if (!std::string_view(error.what()).ends_with("did not compile")) throw;
    const KernelOrder& order = *variant.order;
    fail(error.status(), "{} did not compile for {}({})", order.source.string(), order.op.name,
         ir::describe(order.op, variant.signatures.front()));
  }
}

void survey(const Compiler& compiler, Variant& variant) {
  Unit unit =
      unit_of(variant,
              {"#define OPWRIGHT_SURVEYS_KERNEL\n#include <opwright_ascendc/operator_kernel.h>\n"});
  unit.flags.preprocessor.emplace_back("-w");
  const std::string text =
      compile_step(variant, [&] { return compiler.preprocess(unit.source, unit.flags); });
  variant.digest = toolchain::digest(text);
  variant.survey = survey_kernel(text);
  // What an #if on the key hides from the survey may still depend on the types.
  if (variant.survey.needs_constant_key)
    variant.digest += ir::describe(variant.order->op, variant.signatures.front());
}

std::vector<Variant> distinct_variants(const Compiler& compiler,
                                       const std::vector<KernelOrder>& orders) {
  std::vector<Variant> all;
  for (const KernelOrder& order : orders) {
    for (const ir::Signature& signature : order.op.signatures) all.push_back({&order, {signature}});
  }
  toolchain::run_jobs("reading kernels", all.size(), [&](size_t i) { survey(compiler, all[i]); });

  std::vector<Variant> distinct;
  for (Variant& variant : all) {
    const auto twin = std::find_if(distinct.begin(), distinct.end(), [&](const Variant& other) {
      return other.order == variant.order && other.digest == variant.digest;
    });
    if (twin == distinct.end()) {
      distinct.push_back(std::move(variant));
    } else {
      twin->signatures.push_back(variant.signatures.front());
    }
  }
  return distinct;
}

}  // namespace

KernelSurvey survey_for(const Compiler& compiler, const KernelOrder& order,
                        const ir::Signature& signature) {
  Variant variant = {&order, {signature}};
  survey(compiler, variant);
  return variant.survey;
}

std::vector<BuiltKernel> build_kernels(const Compiler& compiler,
                                       const std::vector<KernelOrder>& orders) {
  const std::vector<Variant> variants = distinct_variants(compiler, orders);
  std::vector<std::pair<const Variant*, KernelEntry>> jobs;
  for (const Variant& variant : variants) {
    const KernelOrder& order = *variant.order;
    for (const auto key : keys_to_build(*order.host, variant.survey))
      jobs.emplace_back(&variant,
                        write_kernel_entry(*order.host, variant.survey, key, order.source));
  }

  std::vector<BuiltKernel> built(jobs.size());
  toolchain::run_jobs("compiling kernels", jobs.size(), [&](size_t i) {
    const Variant& variant = *jobs[i].first;
    const Unit unit = unit_of(variant, jobs[i].second);
    built[i] = {variant.order->op.name, variant.signatures, compile_step(variant, [&] {
                  return compiler.cached_object(unit.source, unit.flags);
                })};
  });
  return built;
}

CompileFlags parse_kernel_options(Command options) {
  std::erase_if(options, [](const std::string& option) {
    return option.empty() || option.starts_with("--tiling_key") || option.starts_with("--op_") ||
           option == "-sanitizer" || option == "--save-temp-files" || option == "--oom";
  });
  CompileFlags flags = toolchain::parse_compiler_arguments(options).flags;
  flags.built_for.clear();
  return flags;
}

}  // namespace opwright::opbuild
