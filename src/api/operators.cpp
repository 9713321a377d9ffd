#include "opwright/operators.h"

#include "api/handles.h"
#include "api/interruptible.h"
#include "device/buffer_pool.h"
#include "device/device.h"
#include "ir/describe.h"
#include "oplib/execute.h"
#include "oplib/matmul_tiling.h"
#include "oplib/package.h"

using opwright::fail;
using opwright::api::guarded;
using opwright::api::required;
namespace oplib = opwright::oplib;

struct ow_plan {
  std::shared_ptr<const oplib::Plan> plan;
};

struct ow_buffer {
  opwright::device::PooledBuffer buffer;
};

namespace {

ow_library* open_library(const std::vector<std::string>& files, ow_library_entry linked) {
  std::unique_ptr<ow_library> opened(new ow_library{oplib::Library(files, linked)});
  for (const auto& [name, definition] : opened->library.registry().entries())
    opened->operators.push_back({&opened->library.at(name), opwright::ir::describe(*definition)});
  return opened.release();
}

}  // namespace

ow_status ow_library_open(const char* const* paths, size_t path_count, ow_library_entry linked,
                          ow_library** library) {
  return guarded([&] {
    ow_library*& result = required(library);
    std::vector<std::string> files;
    for (const char* path : required(paths, path_count)) {
      const std::vector<std::string> packaged = oplib::files_in_package(&required(path), "");
      files.insert(files.end(), packaged.begin(), packaged.end());
      if (packaged.empty()) files.emplace_back(path);
    }
    result = open_library(files, linked);
  });
}

ow_status ow_package_open(const char* folder, const char* name, ow_library** library) {
  return guarded([&] {
    ow_library*& result = required(library);
    const std::vector<std::string> files =
        oplib::files_in_package(&required(folder), &required(name));
    result = files.empty() ? nullptr : open_library(files, nullptr);
  });
}

void ow_library_close(ow_library* library) { delete library; }

size_t ow_library_size(const ow_library* library) {
  return library != nullptr ? library->operators.size() : 0;
}

const ow_operator* ow_library_operator(const ow_library* library, size_t index) {
  return index < ow_library_size(library) ? &library->operators[index] : nullptr;
}

ow_status ow_library_find(const ow_library* library, const char* name, const ow_operator** found) {
  return guarded([&] {
    const oplib::Operator& wanted = required(library).library.at(&required(name));
    for (const ow_operator& each : library->operators) {
      if (each.op == &wanted) required(found) = &each;
    }
  });
}

const ow_operator_def* ow_operator_definition(const ow_operator* op) {
  return op != nullptr ? op->op->host : nullptr;
}

size_t ow_operator_row_count(const ow_operator* op) {
  return op != nullptr ? op->op->definition->signatures.size() : 0;
}

int32_t ow_operator_dtype(const ow_operator* op, size_t row, size_t port) {
  if (row >= ow_operator_row_count(op)) return OW_DTYPE_UNDEFINED;
  const auto& ports = op->op->definition->signatures[row];
  return port < ports.size() ? ports[port].dtype : OW_DTYPE_UNDEFINED;
}

const char* ow_operator_description(const ow_operator* op) {
  return op != nullptr ? op->description.c_str() : nullptr;
}

ow_status ow_operator_infer(const ow_operator* op, const ow_call* call, ow_tensor_type* types) {
  return guarded([&] {
    const opwright::ir::OpDef& definition = *required(op).op->definition;
    definition.infer(required(call), required(types, definition.outputs.size()));
  });
}

ow_status ow_operator_run(const ow_operator* op, const ow_call* call) {
  return guarded([&] {
    const opwright::api::Interruptible waiting;
    oplib::run(*required(op).op, required(call));
  });
}

ow_status ow_operator_plan(const ow_operator* op, const ow_call* call, ow_plan** plan) {
  return guarded([&] {
    ow_plan*& result = required(plan);
    result = new ow_plan{std::make_shared<oplib::Plan>(*required(op).op, required(call))};
  });
}

size_t ow_plan_workspace_bytes(const ow_plan* plan) {
  return plan != nullptr ? plan->plan->workspace_bytes() : 0;
}

ow_status ow_plan_launch(const ow_plan* plan, void* workspace, size_t bytes, ow_stream* stream) {
  return guarded([&] {
    const std::shared_ptr<const oplib::Plan> kept = required(plan).plan;
    const size_t given = workspace != nullptr ? bytes : 0;
    if (given < kept->workspace_bytes()) {
      fail(OW_INVALID_ARGUMENT, "{}: the workspace has {} bytes, but the tiling asks for {}",
           kept->name(), given, kept->workspace_bytes());
    }
    opwright::device::Device::instance().stream(stream)->enqueue(
        [kept, workspace] { kept->execute(workspace); });
  });
}

void ow_plan_destroy(ow_plan* plan) { delete plan; }

ow_status ow_buffer_acquire(size_t bytes, ow_buffer** buffer, void** address) {
  return guarded([&] {
    required(address);
    ow_buffer*& result = required(buffer);
    result = new ow_buffer{opwright::device::PooledBuffer(bytes)};
    *address = result->buffer.data();
  });
}

void ow_buffer_release(ow_buffer* buffer) { delete buffer; }

ow_status ow_matmul_tile(const ow_matmul_request* request, ow_matmul_tiling* tiling) {
  return guarded([&] { required(tiling) = oplib::tile_matmul(required(request)); });
}
