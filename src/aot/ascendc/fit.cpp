#include "aot/ascendc/fit.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/elements.h"
#include "device/soc.h"
#include "ir/check_call.h"
#include "oplib/graph_operator.h"

namespace opwright::aot {
namespace {

using engine::LibraryCall;
using Arrays = std::vector<ir::Array>;

// Positive numbers of few bits, which most functions take, and whose sums hardly depend on their
// order. Wide integers may be indices or lengths, so they are all `whole`.
ir::Array tame_array(const ir::Type& type, int whole, std::mt19937& random) {
  ir::Array array = ir::Array::make(type);
  std::memset(array.data.get(), 0, type.bytes());
  const Kind kind = kind_of(type.dtype);
  for (int64_t i = 0, count = kind == Kind::kNone ? 0 : ir::count_of(type.dims); i < count; ++i) {
    const double fraction = static_cast<double>(random() % 256) / 256;
    store(array.view(), i,
          kind == Kind::kReal         ? 0.25 + fraction
          : kind == Kind::kBool       ? std::round(fraction)
          : width_of(type.dtype) <= 2 ? 1 + 99 * fraction
                                      : whole);
  }
  return array;
}

// The call's tensors after a run on the emulated chip.
Arrays emulate(const LibraryCall& call, int whole) {
  std::mt19937 random;
  Arrays arrays;
  std::vector<void*> addresses;
  for (const firmware::Tensor& tensor : call.tensors()) {
    arrays.push_back(tensor.is_constant() ? ir::Array{tensor.type, tensor.data}
                                          : tame_array(tensor.type, whole, random));
    addresses.push_back(arrays.back().data.get());
  }
  call.node().op->reference(call.bind(addresses).call());
  return arrays;
}

Arrays emulate(const LibraryCall& call) {
  try {
    return emulate(call, 1);
  } catch (const Error& error) {
    if (error.status() != OW_KERNEL_FAULT) throw;
    return emulate(call, 0);
  }
}

// Another tiling sums in another order, and a float's last place may tip an integer.
bool agree(const ir::Array& wanted, const std::string& bytes) {
  if (bytes == wanted.contents()) return true;
  const Kind kind = kind_of(wanted.type.dtype);
  if (kind != Kind::kReal && kind != Kind::kInteger) return false;
  const ir::Array found = ir::Array::copy_of(wanted.type.view(bytes.data()));
  const int64_t count = ir::count_of(wanted.type.dims);
  double largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (const double value = real_at(wanted.view(), i); std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  }
  const double tolerance = kind == Kind::kInteger             ? 1
                           : width_of(wanted.type.dtype) == 2 ? 2e-2 * largest
                                                              : 1e-4 * largest;
  for (int64_t i = 0; i < count; ++i) {
    const double a = real_at(found.view(), i);
    const double b = real_at(wanted.view(), i);
    if (a != b && !(std::isnan(a) && std::isnan(b)) && !(std::abs(a - b) <= tolerance))
      return false;
  }
  return true;
}

std::vector<Region> regions_for(const LibraryCall& call, const Arrays& arrays, const Fit& tried) {
  const ir::OpDef& op = *call.node().op;
  std::vector<Region> regions;
  for (const std::optional<size_t> index : parameters_of(call)) {
    Region region = {std::string(index ? arrays[*index].contents() : ""),
                     regions.size() >= op.inputs.size(), op.port(regions.size()).updated_input};
    if (region.is_writable) std::ranges::fill(region.bytes, 0);
    if (region.updated) region.bytes = regions[*region.updated].bytes;
    regions.push_back(std::move(region));
  }
  regions.push_back({std::string(tried.workspace_bytes, 0), true});
  regions.push_back({{tried.tiling.data.begin(), tried.tiling.data.end()}});
  return regions;
}

void require_fixed_call(const LibraryCall& call) {
  const ir::OpDef& op = *call.node().op;
  for (size_t port = 0; const std::optional<size_t> index : parameters_of(call)) {
    const ir::Port& declared = op.port(port++);
    if (declared.arity == OW_LIST)
      fail(OW_UNSUPPORTED, "its {} is a list of tensors", declared.name);
    if (index && declared.has(OW_PORT_TILING_READS) && !call.tensors()[*index].is_constant())
      fail(OW_UNSUPPORTED, "its tiling reads the values of {}, which are known only at run time",
           declared.name);
  }
}

}  // namespace

std::vector<std::optional<size_t>> parameters_of(const LibraryCall& call) {
  std::vector<std::optional<size_t>> parameters;
  size_t next = 0;
  for (const uint32_t count : call.node().input_counts) {
    parameters.push_back(count > 0 ? std::optional(next) : std::nullopt);
    next += count;
  }
  while (next < call.tensors().size()) parameters.emplace_back(next++);
  return parameters;
}

const Fitter::ProbedKernel& Fitter::probed(const opbuild::KernelOrder& order,
                                           const LibraryCall& call, uint64_t key) {
  const ir::OpDef& op = *call.node().op;
  const size_t signature = choose_signature(op, call.bind().call());
  const std::tuple identity(op.name, signature, key);
  if (!kernels_.contains(identity)) {
    const opbuild::StandaloneKernel kernel =
        standalone_kernel(compiler_, order, op.signatures[signature], key);
    kernels_.emplace(identity, ProbedKernel{kernel, Probe(compiler_, kernel, key)});
  }
  return kernels_.at(identity);
}

Fit Fitter::fit(const opbuild::KernelOrder& order, const LibraryCall& call) {
  const uint64_t kibibytes_to_try[] = {4, 8, 16, 32, 64, device::buffer_bytes() >> 10};
  require_fixed_call(call);
  const ir::OpDef& op = *call.node().op;
  const Arrays wanted = emulate(call);
  std::string reason;
  for (const uint64_t kibibytes : kibibytes_to_try) {
    Fit tried;
    try {
      const device::LoneCore small(kibibytes << 10);
      tried.tiling =
          tile(*oplib::operator_behind(op), call.bind().call(), oplib::MissingAxes::kRefusedIfUsed);
    } catch (const Error& error) {
      reason = fmt::format("it cannot be tiled for one core: {}", error.what());
      continue;
    }
    if (tried.tiling.kernel == nullptr) return tried;
    const auto& [kernel, probe] = probed(order, call, tried.tiling.key);
    tried.kernel = kernel;
    tried.instructions = probe.instructions();
    tried.tiling_sizes = probe.tiling_sizes();
    if (tried.tiling.workspace_bytes > 0)
      tried.workspace_bytes = tried.tiling.workspace_bytes - OW_SYSTEM_WORKSPACE_BYTES;
    std::vector<Region> regions = regions_for(call, wanted, tried);
    try {
      tried.buffer_bytes = probe.run(tried.tiling.blocks, regions);
    } catch (const Error& error) {
      reason = error.what();
      continue;
    }
    const size_t outputs = op.outputs.size();
    if (std::ranges::equal(std::span(wanted).last(outputs),
                           std::span(regions).subspan(op.inputs.size(), outputs), agree, {},
                           &Region::bytes))
      return tried;
    reason = "its kernel gives other values on one core than on the chip's many";
  }
  throw Error(OW_UNSUPPORTED, reason);
}

}  // namespace opwright::aot
