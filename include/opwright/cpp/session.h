#pragma once

#include <functional>

#include "opwright/cpp/builder.h"
#include "opwright/session.h"

namespace ow {

// Work in order. Its last copy waits for that work. Thread-safe.
class Stream {
 public:
  Stream() {
    ow_stream* stream = nullptr;
    check(ow_stream_create(&stream));
    stream_.reset(stream, &ow_stream_destroy);
  }

  // Throws the first failure since the last time.
  void synchronize() const { check(ow_stream_synchronize(stream_.get(), -1)); }
  operator ow_stream*() const { return stream_.get(); }

 private:
  std::shared_ptr<ow_stream> stream_;
};

using MemBlock = ow_block;

// Is called only inside the user's own calls, but on any of the user's threads.
class Allocator {
 public:
  virtual ~Allocator() = default;
  virtual MemBlock malloc(size_t bytes) = 0;
  // It must not throw.
  virtual void free(const MemBlock& block) = 0;
};

// Is given a value of a new builder for each input of the pattern. Returns what takes the match's
// place, or nothing to keep it.
using Replacement = std::function<std::optional<Value>(const std::vector<Value>&)>;

struct SessionOptions {
  int threads = 0;  // all that the process has
  bool tiling_offload = false;
};

struct Profile {
  std::string table;
  std::string trace;  // for Perfetto
};

// Copies share it. Thread-safe. session.h has each function's contract.
class Session {
 public:
  explicit Session(const SessionOptions& options = {}) {
    ow_session* session = nullptr;
    check(ow_session_create(options.threads,
                            options.tiling_offload ? uint32_t{OW_SESSION_TILING_OFFLOAD} : 0,
                            &session));
    session_.reset(session, &ow_session_destroy);
  }

  void add_graph(uint64_t id, const Graph& graph) const {
    check(ow_session_add_graph(session_.get(), id, graph.handle()));
  }
  void remove_graph(uint64_t id) const { check(ow_session_remove_graph(session_.get(), id)); }

  Graph compiled_graph(uint64_t id) const {
    ow_graph* graph = nullptr;
    check(ow_session_graph(session_.get(), id, &graph));
    return Graph(graph);
  }

  std::vector<Tensor> run_graph(uint64_t id, const std::vector<Tensor>& inputs) const {
    ow_outputs outputs{};
    check(ow_session_run(session_.get(), id, Tensor::handles_of(inputs).data(), inputs.size(),
                         &outputs));
    return std::vector<Tensor>(outputs.arrays, outputs.arrays + outputs.count);
  }

  std::vector<Tensor> run_graph_with_stream_async(uint64_t id, ow_stream* stream,
                                                  const std::vector<Tensor>& inputs) const {
    ow_outputs outputs{};
    check(ow_session_run_async(session_.get(), id, stream, Tensor::handles_of(inputs).data(),
                               inputs.size(), &outputs));
    return std::vector<Tensor>(outputs.arrays, outputs.arrays + outputs.count);
  }

  Profile profile(uint64_t id, const std::vector<Tensor>& inputs) const {
    const char* table = nullptr;
    const char* trace = nullptr;
    check(ow_session_profile(session_.get(), id, Tensor::handles_of(inputs).data(), inputs.size(),
                             &table, &trace));
    return {table, trace};
  }

  Tensor variable(const std::string& name) const {
    ow_array* value = nullptr;
    check(ow_session_variable(session_.get(), name.c_str(), &value));
    return Tensor(value);
  }

  // It is kept until its last block has gone back.
  void register_external_allocator(ow_stream* stream, std::shared_ptr<Allocator> allocator) const {
    using Held = std::shared_ptr<Allocator>;
    if (!allocator) throw Error(OW_INVALID_ARGUMENT, "the allocator is null");
    const ow_allocator callbacks = {
        new Held(std::move(allocator)),
        [](void* held, size_t bytes, ow_block* block) {
          return failure_of([&] { *block = (*static_cast<Held*>(held))->malloc(bytes); });
        },
        [](void* held, const ow_block* block) { (*static_cast<Held*>(held))->free(*block); },
        &destroy<Held>};
    check(ow_session_register_allocator(session_.get(), stream, &callbacks));
  }
  void unregister_external_allocator(ow_stream* stream) const {
    check(ow_session_unregister_allocator(session_.get(), stream));
  }

  // `libraries` are for the replacement's builder.
  void add_pass(const std::string& name, const Graph& pattern, Replacement replacement,
                std::vector<std::string> libraries = {}) const {
    const auto replace = [](void* held, const ow_tensor* inputs, size_t count, ow_graph** graph) {
      return failure_of([&] { *graph = static_cast<const Pass*>(held)->build(inputs, count); });
    };
    const ow_pattern_pass pass = {name.c_str(), pattern.handle(),
                                  new Pass{std::move(replacement), std::move(libraries)}, replace,
                                  &destroy<Pass>};
    check(ow_session_add_pass(session_.get(), &pass));
  }

 private:
  struct Pass {
    ow_graph* build(const ow_tensor* inputs, size_t count) const {
      const GraphBuilder builder("replacement", libraries);
      std::vector<Value> values;
      for (size_t i = 0; i < count; ++i)
        values.push_back(builder.input("input_" + std::to_string(i), inputs[i].dtype,
                                       Type::of(inputs[i]).shape));
      const std::optional<Value> result = replacement(values);
      return result ? builder.build_handle({*result}) : nullptr;
    }

    Replacement replacement;
    std::vector<std::string> libraries;
  };

  template <typename Held>
  static void destroy(void* held) {
    delete static_cast<Held*>(held);
  }

  // No exception may cross the C boundary.
  template <typename Function>
  static const char* failure_of(Function function) {
    thread_local std::string cause;
    try {
      function();
      return nullptr;
    } catch (const std::exception& error) {
      return (cause = error.what()).c_str();
    } catch (...) {
      return "an exception of an unknown type";
    }
  }

  std::shared_ptr<ow_session> session_;
};

}  // namespace ow
