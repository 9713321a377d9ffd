#include "oplib/tiling.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/pages.h"
#include "base/tensor.h"
#include "ir/check_call.h"
#include "ir/describe.h"
#include "oplib/host_call.h"

namespace opwright::oplib {
namespace {

constexpr const char* kRole = "the tiling function";
constexpr size_t kTilingCapacity = size_t{32} * 1024;
constexpr size_t kMostWorkspace = size_t{1} << 40;
constexpr uint64_t kUndeclaredKey = ~uint64_t{0};
constexpr uint32_t kMaxBlocks = 65535;

// Projects leave fields unset, and expect zeros in them.
class TilingBuffer {
 public:
  explicit TilingBuffer(ow_host_buffer& buffer) : buffer_(buffer) {
    // A function that writes first and sets the size later must do no harm meanwhile.
    constexpr size_t kSlack = size_t{64} << 20;
    thread_local const Pages memory(kTilingCapacity + kSlack);
    buffer = {kTilingCapacity, 0, memory.data()};
  }
  TilingBuffer(const TilingBuffer&) = delete;
  TilingBuffer& operator=(const TilingBuffer&) = delete;
  ~TilingBuffer() { std::fill_n(data(), std::min(buffer_.bytes, kTilingCapacity), 0); }

  unsigned char* data() const { return static_cast<unsigned char*>(buffer_.data); }

 private:
  ow_host_buffer& buffer_;
};

bool has_only_empty_outputs(const ir::OpDef& op, const ow_call& call) {
  bool has_any = false;
  for (const ow_tensors& output : std::span(call.outputs, op.outputs.size())) {
    for (const ow_tensor& tensor : span_of(output)) {
      if (bytes_of(tensor) > 0) return false;
      has_any = true;
    }
  }
  return has_any;
}

Tiling run_function(const ow_operator_def& host, HostCall& call) {
  ow_host_call& context = call.context();
  const TilingBuffer buffer(context.tiling);
  call.invoke(host.tile, host.state, kRole);
  size_t workspace = 0;
  for (const size_t bytes : std::span(context.workspaces, context.workspace_count)) {
    if (bytes > kMostWorkspace)
      fail(OW_INVALID_ARGUMENT, "{}: the tiling function asks for a workspace of {} bytes",
           context.name, static_cast<int64_t>(bytes));
    workspace += bytes;
  }
  // The function has forgotten the system's part.
  if (workspace > 0 && workspace < OW_SYSTEM_WORKSPACE_BYTES)
    workspace += OW_SYSTEM_WORKSPACE_BYTES;
  return {.key = context.tiling_key,
          .blocks = context.blocks,
          .workspace_bytes = workspace,
          .data = {buffer.data(), buffer.data() + context.tiling.bytes}};
}

bool depends_on_missing_axis(const Operator& op, const ow_call& call,
                             const ir::Signature& signature, const Tiling& tiling) {
  HostCall twin(*op.definition, call, signature, HostCall::Outputs::kAsGiven, 1);
  const Tiling other = run_function(*op.host, twin);
  return other.key != tiling.key || other.blocks != tiling.blocks || other.data != tiling.data;
}

const ow_kernel* kernel_for(const Operator& op, size_t signature, uint64_t key) {
  for (const ow_kernel* kernel : op.kernels[signature]) {
    const uint64_t* end = kernel->keys + kernel->key_count;
    if (kernel->key_count == 0 || std::find(kernel->keys, end, key) != end) return kernel;
  }
  const ir::OpDef& definition = *op.definition;
  const std::string types = ir::describe(definition, definition.signatures[signature]);
  if (key == kUndeclaredKey) {
    fail(OW_INVALID_ARGUMENT,
         "{}: GET_TPL_TILING_KEY was given a value that ASCENDC_TPL_ARGS_DECL does not declare, so "
         "there is no kernel",
         definition.name);
  }
  std::set<uint64_t> keys;
  for (const ow_kernel* kernel : op.kernels[signature])
    keys.insert(kernel->keys, kernel->keys + kernel->key_count);
  if (keys.empty())
    fail(OW_INVALID_ARGUMENT, "{}: no kernel was built for {}", definition.name, types);
  fail(OW_INVALID_ARGUMENT,
       "{}: the tiling function chose the tiling key {}, which has no kernel. For {} there are the "
       "keys {}",
       definition.name, key, types, fmt::format("{}", fmt::join(keys, ", ")));
}

}  // namespace

size_t largest_workspace(const Operator& op, const ow_call& call) {
  const ir::OpDef& definition = *op.definition;
  if (op.host->tile == nullptr || has_only_empty_outputs(definition, call)) return 0;
  const ir::Signature& signature = definition.signatures[ir::choose_signature(definition, call)];
  HostCall host_call(definition, call, signature, HostCall::Outputs::kAsGiven);
  return run_function(*op.host, host_call).workspace_bytes;
}

Tiling tile(const Operator& op, const ow_call& call, MissingAxes missing_axes) {
  const ir::OpDef& definition = *op.definition;
  ir::check_call(definition, call, ir::Outputs::kAllGiven);
  const size_t chosen = ir::choose_signature(definition, call);
  if (has_only_empty_outputs(definition, call)) return {};
  if (op.host->tile == nullptr) {
    fail(OW_INVALID_ARGUMENT, "{} has no tiling function. Name one with AICore().SetTiling",
         definition.name);
  }

  const ir::Signature& signature = definition.signatures[chosen];
  HostCall host_call(definition, call, signature, HostCall::Outputs::kAsGiven);
  Tiling tiling = run_function(*op.host, host_call);
  const bool has_valid_blocks = tiling.blocks > 0 && tiling.blocks <= kMaxBlocks;
  if (host_call.has_read_missing_axis() &&
      (!has_valid_blocks || (missing_axes == MissingAxes::kRefusedIfUsed &&
                             depends_on_missing_axis(op, call, signature, tiling)))) {
    host_call.fail_on_rank(kRole);
  }
  if (!has_valid_blocks) {
    fail(OW_INVALID_ARGUMENT,
         "{}: the tiling function left blockDim at {} for {}. SetBlockDim must give 1 to {}",
         definition.name, tiling.blocks, ir::describe(definition, call), kMaxBlocks);
  }
  tiling.kernel = kernel_for(op, chosen, tiling.key);
  log(OW_LOG_INFO, "{} is tiled with key {}, {} blocks and {} bytes of workspace", definition.name,
      tiling.key, tiling.blocks, tiling.workspace_bytes);
  return tiling;
}

}  // namespace opwright::oplib
