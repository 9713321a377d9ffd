#include "opwright/session.h"

#include "api/handles.h"
#include "api/interruptible.h"

using opwright::fail;
using opwright::api::releasing;
using opwright::api::required;
using opwright::api::tensors_of;
namespace engine = opwright::engine;
namespace ir = opwright::ir;

struct ow_session {
  engine::Session session;
};

namespace {

ow_outputs hand_over(std::vector<engine::Tensor> tensors) {
  thread_local std::vector<ow_array*> arrays;
  arrays.clear();
  for (engine::Tensor& tensor : tensors) arrays.push_back(new ow_array{std::move(tensor)});
  return {arrays.data(), arrays.size()};
}

// The list is filled last, as a release may run another graph.
template <typename Run>
ow_status run_into(ow_outputs* outputs, Run run) {
  std::vector<engine::Tensor> tensors;
  const ow_status status = releasing([&] {
    const opwright::api::Interruptible waiting;
    required(outputs);
    tensors = run();
  });
  if (status == OW_OK) *outputs = hand_over(std::move(tensors));
  return status;
}

template <typename Callbacks>
std::shared_ptr<void> context_of(const Callbacks& callbacks) {
  return engine::borrow(callbacks.context, [callbacks] {
    if (callbacks.release != nullptr) callbacks.release(callbacks.context);
  });
}

ir::Array allocate_with(const ow_allocator& allocator, const std::shared_ptr<void>& context,
                        ir::Type type) {
  const size_t bytes = type.bytes();
  if (bytes == 0) return engine::allocate_pooled(std::move(type));
  ow_block block{};
  if (const char* cause = allocator.allocate(allocator.context, bytes, &block))
    fail(OW_OUT_OF_MEMORY, "the external allocator failed for {} bytes: {}", bytes, cause);
  if (block.address == nullptr && block.handle == nullptr)
    fail(OW_OUT_OF_MEMORY, "the external allocator gave no block of {} bytes", bytes);
  std::shared_ptr<void> data = engine::borrow(
      block.address, [allocator, context, block] { allocator.free(allocator.context, &block); });
  const size_t alignment = std::max<size_t>(opwright::width_of(type.dtype), 1);
  if (block.address == nullptr || block.bytes < bytes ||
      reinterpret_cast<uintptr_t>(block.address) % alignment != 0) {
    fail(OW_INVALID_ARGUMENT,
         "the external allocator gave {} bytes at {}, but was asked for {}, aligned to {}",
         block.bytes, block.address, bytes, alignment);
  }
  return {std::move(type), std::move(data)};
}

std::shared_ptr<const ir::Graph> replace_with(const ow_pattern_pass& pass,
                                              std::span<const ir::Array> matched) {
  std::vector<ow_tensor> inputs;
  for (const ir::Array& each : matched) inputs.push_back(each.view());
  ow_graph* given = nullptr;
  const char* cause = pass.replace(pass.context, inputs.data(), inputs.size(), &given);
  const std::unique_ptr<ow_graph> replacement(given);
  if (cause != nullptr) fail(OW_INVALID_ARGUMENT, "{}", cause);
  return replacement ? replacement->graph : nullptr;
}

}  // namespace

void opwright::api::hand_over(const engine::Profile& profile, const char** table,
                              const char** trace) {
  const std::string text = profile.table();
  required(table) = keep_text(text + '\0' + profile.json());
  required(trace) = *table + text.size() + 1;
}

ow_status ow_session_create(int threads, uint32_t flags, ow_session** session) {
  return releasing([&] {
    ow_session*& result = required(session);
    if ((flags & ~uint32_t{OW_SESSION_TILING_OFFLOAD}) != 0)
      fail(OW_INVALID_ARGUMENT, "the session's flags {:#x} hold one that is not known", flags);
    result = new ow_session{engine::Session({threads, (flags & OW_SESSION_TILING_OFFLOAD) != 0})};
  });
}

void ow_session_destroy(ow_session* session) {
  releasing([&] { delete session; });
}

ow_status ow_session_add_graph(ow_session* session, uint64_t id, const ow_graph* graph) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    required(session).session.add_graph(id, *required(graph).graph);
  });
}

ow_status ow_session_remove_graph(ow_session* session, uint64_t id) {
  return releasing([&] { required(session).session.remove_graph(id); });
}

ow_status ow_session_graph(const ow_session* session, uint64_t id, ow_graph** graph) {
  return releasing([&] {
    ow_graph*& result = required(graph);
    const auto program = required(session).session.program(id);
    result = new ow_graph{{program, &program->graph()}};
  });
}

ow_status ow_session_run(ow_session* session, uint64_t id, const ow_array* const* inputs,
                         size_t count, ow_outputs* outputs) {
  return run_into(outputs,
                  [&] { return required(session).session.run(id, tensors_of(inputs, count)); });
}

ow_status ow_session_run_async(ow_session* session, uint64_t id, ow_stream* stream,
                               const ow_array* const* inputs, size_t count, ow_outputs* outputs) {
  return run_into(outputs, [&] {
    return required(session).session.run_async(id, stream, tensors_of(inputs, count));
  });
}

ow_status ow_session_profile(ow_session* session, uint64_t id, const ow_array* const* inputs,
                             size_t count, const char** table, const char** trace) {
  return opwright::api::guarded([&] {
    const opwright::api::Interruptible waiting;
    engine::Profile profile;
    required(session).session.profile(id, tensors_of(inputs, count), profile);
    opwright::api::hand_over(profile, table, trace);
  });
}

ow_status ow_session_variable(ow_session* session, const char* name, ow_array** value) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    ow_array*& result = required(value);
    result = new ow_array{{required(session).session.variable(&required(name))}};
  });
}

ow_status ow_session_register_allocator(ow_session* session, ow_stream* stream,
                                        const ow_allocator* allocator) {
  return releasing([&] {
    const std::shared_ptr<void> context = context_of(required(allocator));
    if (allocator->allocate == nullptr || allocator->free == nullptr)
      fail(OW_INVALID_ARGUMENT, "an allocator needs allocate and free");
    required(session).session.register_allocator(
        stream, [callbacks = *allocator, context](ir::Type type) {
          return allocate_with(callbacks, context, std::move(type));
        });
  });
}

ow_status ow_session_unregister_allocator(ow_session* session, ow_stream* stream) {
  return releasing([&] { required(session).session.unregister_allocator(stream); });
}

ow_status ow_session_add_pass(ow_session* session, const ow_pattern_pass* pass) {
  return releasing([&] {
    const std::shared_ptr<void> context = context_of(required(pass));
    if (pass->replace == nullptr) fail(OW_INVALID_ARGUMENT, "a pass needs replace");
    required(session).session.add_pass(
        {&required(pass->name), required(pass->pattern).graph,
         [callbacks = *pass, context](std::span<const ir::Array> matched) {
           return replace_with(callbacks, matched);
         }});
  });
}
