// The options of the verbs that take a model.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/models.h"

namespace opwright::cli {

inline void add_model_options(CLI::App& verb, ModelRequest& request, bool takes_inputs) {
  constexpr const char* kGroup = "For a model";
  const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* form,
                            const char* help) {
    verb.add_option(name, values, help)->type_name(form)->allow_extra_args(false)->group(kGroup);
  };
  if (takes_inputs)
    add_list("--input", request.inputs, "[NAME=]FILE",
             "Arrays by name in a .npz, or one in a .npy");
  add_list("--ops", request.libraries, "LIB", "A library of custom operators");
  add_list("--shape", request.shapes, "NAME=SIZE,...", "Fix the shape of an input");
  verb.add_option("--threads", request.threads, "How many (default: all)")
      ->type_name("N")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->group(kGroup);
  verb.add_option("--precision", request.precision, "Of products with weights (default: float32)")
      ->check(CLI::IsMember({"float32", "bf16"}))
      ->group(kGroup);
}

// For `run` and `check`.
inline void add_model_run_options(CLI::App& verb, ModelRequest& request) {
  add_model_options(verb, request, true);
  verb.add_option("--output", request.output, "Write the outputs as .npz, or the only one as .npy")
      ->type_name("FILE")
      ->group("For a model");
}

// Each stores what it will do in `chosen`, if it is the one that is given.
inline void add_model_verbs(CLI::App& app, ModelRequest& request,
                            int (*&chosen)(const ModelRequest&)) {
  const auto add_verb = [&](const char* name, const char* help,
                            int (*function)(const ModelRequest&), const char* example) {
    CLI::App* verb = app.add_subcommand(name, help);
    const char* files =
        function == compile ? "A .onnx or .owm file" : "A .onnx, .tflite or .owm file";
    verb->add_option("model", request.path, files)->type_name("MODEL");
    add_model_options(*verb, request, function != inspect);
    verb->callback([&chosen, function] { chosen = function; });
    verb->footer(std::string("Example:\n  ") + example);
    return verb;
  };
  CLI::App* inspect_verb = add_verb(
      "inspect", "Show a model's inputs, outputs, operators and memory, and what is unsupported",
      inspect, "opwright inspect bert.onnx --shape input_ids=1,128");
  inspect_verb->add_flag("--operators", request.wants_operators,
                         "List the supported operators of ONNX instead");
  CLI::App* bench_verb = add_verb("bench", "Time a model", bench,
                                  "opwright bench resnet50.onnx --threads 1 --profile");
  bench_verb->get_option("model")->required();
  bench_verb->add_option("--runs", request.runs, "How many (default: for two seconds)")
      ->type_name("N")
      ->check(CLI::Range(1, INT32_MAX).description(""));
  bench_verb->add_flag("--profile", request.wants_profile, "Also print the time of each node");
  CLI::App* compile_verb =
      add_verb("compile", "Save a model as .owm, which loads with no compiling", compile,
               "opwright compile resnet50.onnx -o resnet50.owm");
  compile_verb->get_option("model")->required();
  compile_verb->add_option("-o,--output", request.output, "The compiled model")
      ->type_name("OUT.owm")
      ->required();
}

}  // namespace opwright::cli
