// The options of `convert`.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/convert.h"

namespace opwright::cli {

inline CLI::App* add_convert_verb(CLI::App& app, ConvertRequest& request) {
  CLI::App* verb = app.add_subcommand("convert", "Turn a model into a C module for firmware");
  const auto add_setting = [&](const char* name, const char* key, const char* form,
                               const char* help) {
    const auto set = [&request, key](const std::string& value) { request.settings[key] = value; };
    return verb->add_option_function<std::string>(name, set, help)->type_name(form);
  };
  const auto add_switch = [&](const char* name, const char* key, const char* value,
                              const char* help) {
    verb->add_flag_callback(
        name, [&request, key, value] { request.settings[key] = value; }, help);
  };
  add_setting("model", "model", "MODEL", "A .tflite file, or a .onnx file of fixed shapes");
  add_setting("--target", "target", "NAME",
              "host, portable, cortex-m4, cortex-m7, cortex-m33, cortex-m55 or apollo510_evb");
  add_setting("-o,--output", "output", "DIR", "The module's folder");
  add_setting("--prefix", "prefix", "NAME", "Of its files and symbols (default: aot)");
  verb->add_option("--config", request.config, "Settings and memories; flags override it")
      ->type_name("YAML");
  verb->add_option("--plugin", request.plugins, "Custom operators: a .py file or a shared library")
      ->type_name("FILE")
      ->allow_extra_args(false);
  verb->add_option("--ops", request.operator_projects, "Custom operators: Ascend C projects")
      ->type_name("DIR")
      ->allow_extra_args(false);
  verb->add_flag("--allow-override", request.allows_override,
                 "Let plug-ins replace built-in operators");
  const auto set_verify = [&request](const std::string& golden) {
    request.settings["verify"] = golden.empty() ? "true" : golden;
  };
  verb->add_option_function<std::string>("--verify", set_verify,
                                         "Compile and run it, and compare with these values")
      ->type_name("[NPZ]")
      ->expected(0, 1);
  add_switch("--force", "force", "true", "Replace the module that is there");
  add_switch("--no-fold-zero-filters", "fold_zero_filters", "false",
             "Compute even the channels whose weights are all zero");
  verb->footer(
      "Examples:\n"
      "  opwright convert kws.tflite --target cortex-m55 --output out/kws --verify golden.npz\n"
      "  opwright convert --config config.yaml --plugin my_operator.py --force");
  return verb;
}

}  // namespace opwright::cli
