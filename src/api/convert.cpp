#include "opwright/convert.h"

#include "aot/convert.h"
#include "aot/plugins/node.h"
#include "api/handles.h"
#include "api/interruptible.h"
#include "base/shared_library.h"
#include "litert/reader.h"
#include "toolchain/process.h"

using opwright::fail;
using opwright::api::guarded;
using opwright::api::keep_text;
using opwright::api::required;
namespace aot = opwright::aot;

struct ow_aot_registry {
  aot::Registry registry;
};

namespace {

// A failure waits in the reply until the hook has returned.
template <typename Function>
void record(ow_aot_reply* reply, Function function) {
  try {
    function();
  } catch (...) {
    if (!reply->refusal) reply->refusal = opwright::current_error();
  }
}

aot::Config config_of(const ow_aot_options& options) {
  // Callers of the first release know no field behind this one.
  if (options.size < offsetof(ow_aot_options, registry) + sizeof(void*))
    fail(OW_INVALID_ARGUMENT, "the options' size must be that of their structure");
  aot::Config config;
  if (options.config_path != nullptr) read_config_file(config, options.config_path);
  if (options.config_yaml != nullptr) read_config(config, options.config_yaml, {});
  for (const ow_aot_setting& setting : required(options.settings, options.setting_count))
    set_config(config, &required(setting.key), &required(setting.value));
  return config;
}

}  // namespace

void ow_aot_refuse(ow_aot_reply* reply, ow_status status, const char* message) {
  record(reply, [&] {
    throw opwright::Error(status == OW_UNSUPPORTED ? status : OW_INVALID_ARGUMENT,
                          &required(message));
  });
}

void ow_aot_set_parsed(ow_aot_reply* reply, const char* op_type, ow_aot_object parsed) {
  record(reply, [&] {
    reply->parsed = aot::Hook::share(parsed);
    reply->op_type = &required(op_type);
  });
}

void ow_aot_set_resolved(ow_aot_reply* reply, int has_init, ow_aot_hook emit) {
  reply->has_init = has_init != 0;
  record(reply, [&] { reply->emit = aot::Hook(emit); });
}

void ow_aot_add_scratch(ow_aot_reply* reply, size_t bytes) {
  record(reply, [&] { reply->scratch.push_back(bytes); });
}

void ow_aot_add_state(ow_aot_reply* reply, size_t bytes) {
  record(reply, [&] { reply->state.push_back(bytes); });
}

void ow_aot_may_overwrite(ow_aot_reply* reply, size_t input) {
  record(reply, [&] { reply->overwritable.push_back(input); });
}

void ow_aot_write_file(ow_aot_reply* reply, const char* path, const char* text, size_t bytes) {
  record(reply,
         [&] { reply->files.emplace_back(&required(path), std::string(&required(text), bytes)); });
}

ow_status ow_aot_registry_create(int allows_override, ow_aot_registry** registry) {
  return guarded([&] {
    ow_aot_registry*& result = required(registry);
    result = new ow_aot_registry{aot::Registry(allows_override != 0)};
  });
}

void ow_aot_registry_destroy(ow_aot_registry* registry) { delete registry; }

ow_status ow_aot_registry_add(ow_aot_registry* registry, ow_aot_table table, const char* key,
                              ow_aot_hook hook, int overwrites) {
  return guarded([&] {
    const aot::Hook owned(hook);
    required(registry).registry.add(table, &required(key), owned, overwrites != 0);
  });
}

ow_status ow_aot_registry_load(ow_aot_registry* registry, const char* path) {
  return guarded([&] {
    const auto entry = reinterpret_cast<const char* (*)(ow_aot_registry*)>(
        opwright::load_symbol(&required(path), "ow_aot_plugin"));
    if (entry == nullptr)
      fail(OW_INVALID_ARGUMENT, "{} is no plug-in for conversions: it lacks OW_AOT_PLUGIN", path);
    if (const char* failure = entry(&required(registry)))
      fail(OW_INVALID_ARGUMENT, "{}: {}", path, failure);
  });
}

void ow_aot_registry_freeze(ow_aot_registry* registry) {
  if (registry != nullptr) registry->registry.freeze();
}

int ow_aot_registry_is_frozen(const ow_aot_registry* registry) {
  return registry != nullptr && registry->registry.is_frozen() ? 1 : 0;
}

const char* ow_aot_registry_key(const ow_aot_registry* registry, ow_aot_table table, size_t index) {
  if (registry == nullptr || (table != OW_AOT_PARSERS && table != OW_AOT_OPERATORS)) return nullptr;
  const aot::Registry::Table& hooks = registry->registry.table(table);
  if (index >= hooks.size()) return nullptr;
  return std::next(hooks.begin(), static_cast<ptrdiff_t>(index))->first.c_str();
}

const char* ow_aot_custom_code_to_op_key(const char* code) {
  return keep_text(opwright::litert::custom_code_to_op_key(code != nullptr ? code : ""));
}

ow_status ow_aot_convert(const ow_aot_options* options, const char** summary) {
  return guarded([&] {
    const opwright::api::Interruptible waiting;
    const aot::Config config = config_of(required(options));
    try {
      const char* text =
          keep_text(options->registry != nullptr ? convert(config, options->registry->registry)
                                                 : convert(config, aot::Registry()));
      if (summary != nullptr) *summary = text;
    } catch (const opwright::toolchain::Interrupted&) {
      fail(OW_SYSTEM_ERROR, "the conversion was interrupted");
    }
  });
}
