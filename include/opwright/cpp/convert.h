// Converts models into C modules for firmware. C++17, all inline over convert.h.
#pragma once

#include "opwright/cpp/aot_operator.h"
#include "opwright/runtime.h"

namespace ow::aot {

// "custom-noop" gives "CUSTOM_NOOP".
inline std::string custom_code_to_op_key(const std::string& code) {
  return ow_aot_custom_code_to_op_key(code.c_str());
}

// The parsers and the operator classes, by key. Copies share them.
class RegistryContext {
 public:
  using Factory = std::function<std::unique_ptr<AotOperator>()>;

  explicit RegistryContext(bool allow_override = false) {
    ow_aot_registry* registry = nullptr;
    check(ow_aot_registry_create(allow_override ? 1 : 0, &registry));
    registry_.reset(registry, &ow_aot_registry_destroy);
  }

  void register_parser(const std::string& key, Parser parser, bool overwrite = false) {
    add(OW_AOT_PARSERS, key, overwrite,
        [parser = std::move(parser)](const ow_aot_node& node, ow_aot_reply* reply) {
          AirOperator parsed = parser(Node(node));
          ow_aot_set_parsed(reply, parsed.op_type.c_str(), object_of(std::move(parsed.options)));
        });
  }

  template <typename Operator>
  void register_operator(const std::string& key, bool overwrite = false) {
    register_operator(key, &std::make_unique<Operator>, overwrite);
  }
  void register_operator(const std::string& key, Factory make, bool overwrite = false) {
    add(OW_AOT_OPERATORS, key, overwrite,
        [make = std::move(make)](const ow_aot_node& node, ow_aot_reply* reply) {
          const std::shared_ptr<AotOperator> made = make();
          // A parser in another language has an object of another type.
          if (node.parsed.release == &release<std::any>)
            made->options_ = *static_cast<const std::any*>(node.parsed.self);
          call(*made, &AotOperator::resolve, node, reply);
          ow_aot_set_resolved(reply, made->has_init() ? 1 : 0,
                              hook_of([made](const ow_aot_node& planned, ow_aot_reply* files) {
                                call(*made, &AotOperator::emit, planned, files);
                              }));
        });
  }

  // A shared library with OW_AOT_PLUGIN.
  void load_plugin(const std::string& path) {
    check(ow_aot_registry_load(registry_.get(), path.c_str()));
  }

  void freeze() { ow_aot_registry_freeze(registry_.get()); }
  bool is_frozen() const { return ow_aot_registry_is_frozen(registry_.get()) != 0; }
  std::vector<std::string> parser_keys() const { return keys(OW_AOT_PARSERS); }
  std::vector<std::string> operator_keys() const { return keys(OW_AOT_OPERATORS); }
  const ow_aot_registry* handle() const { return registry_.get(); }

  // For OW_AOT_PLUGIN.
  static const char* customize(ow_aot_registry* registry, void (*customizer)(RegistryContext&)) {
    static thread_local std::string failure;
    try {
      RegistryContext borrowed(std::shared_ptr<ow_aot_registry>(std::shared_ptr<void>(), registry));
      customizer(borrowed);
      return nullptr;
    } catch (const std::exception& error) {
      failure = error.what();
      return failure.c_str();
    } catch (...) {
      return "the plug-in threw what is no std::exception";
    }
  }

 private:
  using Call = std::function<void(const ow_aot_node&, ow_aot_reply*)>;

  explicit RegistryContext(std::shared_ptr<ow_aot_registry> registry)
      : registry_(std::move(registry)) {}

  template <typename T>
  static void release(void* self) {
    delete static_cast<T*>(self);
  }

  template <typename T>
  static ow_aot_object object_of(T value) {
    return {new T(std::move(value)), &release<T>};
  }

  static ow_aot_hook hook_of(Call function) {
    const auto guarded = [](void* self, const ow_aot_node* node, ow_aot_reply* reply) {
      try {
        (*static_cast<Call*>(self))(*node, reply);
      } catch (const Error& error) {
        ow_aot_refuse(reply, error.status(), error.what());
      } catch (const std::exception& error) {
        ow_aot_refuse(reply, OW_INVALID_ARGUMENT, error.what());
      } catch (...) {
        ow_aot_refuse(reply, OW_INVALID_ARGUMENT, "the plug-in threw what is no std::exception");
      }
    };
    return {guarded, object_of(std::move(function))};
  }

  static void call(AotOperator& op, void (AotOperator::*stage)(), const ow_aot_node& node,
                   ow_aot_reply* reply) {
    op.node_ = std::make_unique<Node>(node);
    op.reply_ = reply;
    (op.*stage)();
    op.reply_ = nullptr;
  }

  void add(ow_aot_table table, const std::string& key, bool overwrite, Call function) {
    check(ow_aot_registry_add(registry_.get(), table, key.c_str(), hook_of(std::move(function)),
                              overwrite ? 1 : 0));
  }

  std::vector<std::string> keys(ow_aot_table table) const {
    std::vector<std::string> all;
    while (const char* key = ow_aot_registry_key(registry_.get(), table, all.size()))
      all.emplace_back(key);
    return all;
  }

  std::shared_ptr<ow_aot_registry> registry_;
};

using Customizer = std::function<void(RegistryContext&)>;

// The built-in operators and those of the customizers, frozen.
inline RegistryContext build_default_registry_context(
    const std::vector<Customizer>& customizers = {}, bool allow_override = false) {
  RegistryContext context(allow_override);
  for (const Customizer& customize : customizers) customize(context);
  context.freeze();
  return context;
}

// Each member overrides those before it.
struct Config {
  std::string path = {};  // of a YAML file
  std::string yaml = {};
  std::map<std::string, std::string> settings = {};  // keys of the top level
};

class AotConverter {
 public:
  explicit AotConverter(Config config, RegistryContext context = build_default_registry_context())
      : config_(std::move(config)), context_(std::move(context)) {}

  // Gives a summary for people. If it throws, the output is as it was.
  std::string convert() const {
    std::vector<ow_aot_setting> settings;
    settings.reserve(config_.settings.size());
    for (const auto& [key, value] : config_.settings)
      settings.push_back({key.c_str(), value.c_str()});
    const ow_aot_options options = {
        sizeof options,       config_.path.empty() ? nullptr : config_.path.c_str(),
        config_.yaml.c_str(), settings.data(),
        settings.size(),      context_.handle()};
    const char* summary = nullptr;
    check(ow_aot_convert(&options, &summary));
    return summary;
  }

 private:
  Config config_;
  RegistryContext context_;
};

}  // namespace ow::aot

// Makes a shared library a plug-in. `customizer` is a void(ow::aot::RegistryContext&).
#define OW_AOT_PLUGIN(customizer)                                     \
  OW_DATA const char* ow_aot_plugin(ow_aot_registry* registry) {      \
    return ow::aot::RegistryContext::customize(registry, customizer); \
  }
