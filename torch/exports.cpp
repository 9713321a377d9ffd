// What Python calls through ctypes. Each function returns null, or why it has failed.
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "backend.h"
#include "graph.h"
#include "operators.h"
#include "streams.h"

namespace {

namespace bridge = opwright::bridge;

template <typename Function>
const char* attempt(Function function) {
  thread_local std::string cause;
  // ctypes would lose the exception. The interrupt is raised when the call has returned.
  const bool could_raise = std::exchange(bridge::may_raise_interrupt, false);
  const char* failure = nullptr;
  try {
    function();
  } catch (const c10::Error& error) {
    failure = (cause = error.what_without_backtrace()).c_str();
  } catch (const std::exception& error) {
    failure = (cause = error.what()).c_str();
  }
  bridge::may_raise_interrupt = could_raise;
  return failure;
}

ow_stream* current() { return bridge::current_stream(bridge::current_device()); }

}  // namespace

OW_API const char* ow_torch_start(int device_count, void (*locate)()) {
  // Python handles signals only on its main thread.
  bridge::may_raise_interrupt = syscall(SYS_gettid) == getpid();
  return attempt([&] { bridge::start_backend(device_count, locate); });
}

OW_API const char* ow_torch_load_operators(const char* path, const char* name_space) {
  return attempt([&] { bridge::load_operators(path, name_space); });
}

OW_API const char* ow_torch_is_capturing(int* is_capturing) {
  return attempt([&] { *is_capturing = ow_capture_of(current()) != nullptr ? 1 : 0; });
}

OW_API const char* ow_torch_graph_create(bridge::Graph** graph) {
  return attempt([&] { *graph = new bridge::Graph; });
}

OW_API const char* ow_torch_graph_begin(bridge::Graph* graph, ow_capture_mode mode, uint64_t pool) {
  return attempt([&] { graph->begin(current(), mode, pool); });
}

OW_API const char* ow_torch_graph_end(bridge::Graph* graph) {
  return attempt([&] { graph->end(current()); });
}

OW_API const char* ow_torch_graph_replay(const bridge::Graph* graph) {
  return attempt([&] { graph->replay(current()); });
}

OW_API const char* ow_torch_graph_reset(bridge::Graph* graph) {
  return attempt([&] { graph->reset(); });
}

OW_API const char* ow_torch_graph_destroy(bridge::Graph* graph) {
  return attempt([&] { delete graph; });
}

OW_API const char* ow_torch_empty_cache() {
  return attempt([] { bridge::check(ow_cache_empty()); });
}

OW_API const char* ow_torch_memory_info(size_t* free_bytes, size_t* total_bytes) {
  return attempt([&] { bridge::check(ow_memory_info(free_bytes, total_bytes)); });
}
