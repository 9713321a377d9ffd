#include "litert/tensors.h"

#include <algorithm>

#include "base/tensor.h"

namespace opwright::litert {
namespace {

enum TensorSlot {
  kShape,
  kType,
  kBuffer,
  kName,
  kQuantisation,
  kIsVariable,
  kSparsity,
  kExternal = 10
};
enum QuantisationSlot { kScales = 2, kZeroPoints, kDetailsTag, kAxis = 6 };
enum BufferSlot { kData, kOffset, kSize };

int32_t dtype_of(uint8_t code) {
  constexpr int32_t kLacking = -1;
  constexpr int32_t kTypes[] = {
      OW_DTYPE_FLOAT32, OW_DTYPE_FLOAT16,    OW_DTYPE_INT32,  OW_DTYPE_UINT8,     OW_DTYPE_INT64,
      kLacking,         OW_DTYPE_BOOL,       OW_DTYPE_INT16,  OW_DTYPE_COMPLEX64, OW_DTYPE_INT8,
      OW_DTYPE_FLOAT64, OW_DTYPE_COMPLEX128, OW_DTYPE_UINT64, OW_DTYPE_UNDEFINED, kLacking,
      OW_DTYPE_UINT32,  OW_DTYPE_UINT16,     OW_DTYPE_INT4,   OW_DTYPE_BFLOAT16};
  constexpr uint8_t kString = 5;
  if (code == kString) fail(OW_UNSUPPORTED, "strings are not supported");
  if (code >= std::size(kTypes) || kTypes[code] == kLacking)
    fail(OW_UNSUPPORTED, "the schema's data type {} is not supported", code);
  return kTypes[code];
}

std::shared_ptr<const ir::Quantisation> quantisation_of(const Table& table) {
  if (table.number<uint8_t>(kDetailsTag) != 0)
    fail(OW_UNSUPPORTED, "only quantisation for a whole tensor or for each channel is supported");
  ir::Quantisation found = {table.numbers<float>(kScales), {}, table.number<int32_t>(kAxis)};
  if (found.scales.empty()) return nullptr;
  for (const int64_t zero_point : table.numbers<int64_t>(kZeroPoints))
    found.zero_points.push_back(std::clamp<int64_t>(zero_point, INT32_MIN, INT32_MAX));
  // Newer files store equal zero points once.
  found.zero_points.resize(found.scales.size(),
                           found.zero_points.empty() ? 0 : found.zero_points[0]);
  if (found.scales.size() == 1) found.axis = 0;
  return std::make_shared<ir::Quantisation>(std::move(found));
}

ir::Type type_of(const Table& tensor) {
  constexpr size_t kMostAxes = 8;
  constexpr double kMostElements = 1 << 30;
  ir::Type type = {dtype_of(tensor.number<uint8_t>(kType))};
  if (type.dtype == OW_DTYPE_UNDEFINED) return type;
  double elements = 1;
  for (const int32_t size : tensor.numbers<int32_t>(kShape)) {
    type.dims.push_back(size);
    elements *= std::max(size, 1);
  }
  if (type.dims.size() > kMostAxes) fail(OW_UNSUPPORTED, "it has more than {} axes", kMostAxes);
  if (elements > kMostElements ||
      std::ranges::any_of(type.dims, [](int64_t size) { return size < ir::kUnknown; }))
    fail(OW_INVALID_ARGUMENT, "it has the shape {}", describe_dims(type.dims));
  type.quantisation = quantisation_of(tensor.table(kQuantisation));
  return type;
}

std::string_view contents_of(const Table& buffer, const formats::Bytes& file) {
  // An offset of 1 is a placeholder.
  const auto offset = buffer.number<uint64_t>(kOffset);
  if (offset <= 1) return buffer.bytes(kData);
  return formats::Cursor(file.all(), offset).take(buffer.number<uint64_t>(kSize));
}

ir::Array initial_value(const ir::Type& type) {
  if (type.dtype != OW_DTYPE_INT8 || !type.quantisation || type.quantisation->zero_points[0] == 0)
    return {type};
  ir::Array filled = ir::Array::make(type);
  std::memset(filled.data.get(), type.quantisation->zero_points[0], type.bytes());
  return filled;
}

}  // namespace

void add_tensor(const Table& tensor, const std::vector<Table>& buffers, const formats::Bytes& file,
                ir::Graph& graph) {
  std::string name(tensor.bytes(kName));
  if (name.empty()) name = fmt::format("tensor_{}", graph.values.size());
  formats::about("the tensor " + name, [&] {
    if (tensor.table(kSparsity)) fail(OW_UNSUPPORTED, "sparse tensors are not supported");
    if (tensor.number<uint32_t>(kExternal) != 0)
      fail(OW_UNSUPPORTED, "weights in another file are not supported");
    ir::Array array = {type_of(tensor)};
    const auto index = tensor.number<uint32_t>(kBuffer);
    if (index > 0 && index >= buffers.size())
      fail(OW_INVALID_ARGUMENT, "it names the buffer {}, but there are {}", index, buffers.size());
    const std::string_view contents =
        index < buffers.size() ? contents_of(buffers[index], file) : "";
    const bool is_handle = array.type.dtype == OW_DTYPE_UNDEFINED;
    if (!is_handle && tensor.number<uint8_t>(kIsVariable) != 0) {
      const auto id = static_cast<ir::ValueId>(graph.values.size());
      graph.variables.push_back({id, id, initial_value(array.type)});
    } else if (!is_handle && !contents.empty()) {
      if (contents.size() < array.type.bytes())
        fail(OW_INVALID_ARGUMENT, "it is {}, but its buffer has only {} bytes",
             describe(array.type), contents.size());
      // A copy is aligned, and a model's weights are few.
      array.data = ir::Array::make(array.type).data;
      std::memcpy(array.data.get(), contents.data(), array.type.bytes());
    }
    graph.add_value(std::move(array), name);
  });
}

}  // namespace opwright::litert
