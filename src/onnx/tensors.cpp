#include "onnx/tensors.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "onnx/fields.h"
#include "ops/arguments.h"

namespace opwright::onnx {
namespace {

namespace fs = std::filesystem;
using ops::refuse;

// The fields of a TensorProto.
struct Dense {
  explicit Dense(std::string_view message) {
    int64_t element_type = 0;
    read_message(message, [&](Fields& field, uint32_t number) {
      if (number == 1) field.wholes([&](int64_t size) { type.dims.push_back(size); });
      if (number == 2) element_type = field.whole();
      if (number == 4)
        field.floats([&](float each) { formats::append_number<float>(reals, each); });
      if (number == 10)
        field.doubles([&](double each) { formats::append_number<double>(reals, each); });
      if (number == 5 || number == 7 || number == 11)
        field.wholes([&](int64_t each) { wholes.push_back(each); });
      if (number == 9) raw = field.bytes();
      if (number == 13) read_external_entry(field.bytes());
      if (number == 14) is_external = field.whole() == 1;
    });
    type.dtype = supported_dtype(element_type);
    if (type.dims.size() > OW_MAX_RANK)
      fail(OW_UNSUPPORTED, "it has more than {} axes", int{OW_MAX_RANK});
  }

  void read_external_entry(std::string_view message) {
    std::string_view entry[2];
    read_message(message, [&](Fields& field, uint32_t number) {
      if (number == 1 || number == 2) entry[number - 1] = field.bytes();
    });
    external[entry[0]] = entry[1];
  }

  size_t external_number(std::string_view key, size_t fallback) const {
    if (!external.contains(key)) return fallback;
    const std::string_view text = external.at(key);
    size_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) refuse("its {} is '{}'", key, text);
    return value;
  }

  ir::Type type;
  std::string_view raw;
  std::string reals;
  ir::Dims wholes;  // and the bits of halves
  bool is_external = false;
  std::map<std::string_view, std::string_view> external;
};

ir::Array array_over(const ir::Type& type, std::string_view bytes, const formats::Bytes* file) {
  constexpr size_t kSmallestShared = size_t{16} * 1024;
  if (bytes.size() != type.bytes())
    refuse("it has {} bytes, but {} takes {}", bytes.size(), describe(type), type.bytes());
  if (file != nullptr && bytes.size() >= kSmallestShared) return {type, file->share(bytes)};
  return ir::Array::copy_of(type.view(bytes.data()));
}

bool is_within(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
         folder.end();
}

}  // namespace

ir::Array TensorReader::read(const TensorProto& tensor) {
  return formats::about(fmt::format("the tensor '{}'", tensor.name), [&] {
    return tensor.is_sparse ? read_sparse(tensor.message) : read_dense(tensor.message);
  });
}

ir::Array TensorReader::read_dense(std::string_view message) {
  Dense dense(message);
  if (dense.is_external) {
    const std::string location(dense.external["location"]);
    const size_t length = dense.external_number("length", dense.type.bytes());
    if (length == 0) return array_over(dense.type, {}, nullptr);
    const formats::Bytes& file = external_file(location);
    const size_t offset = dense.external_number("offset", 0);
    return array_over(
        dense.type,
        formats::about(location, [&] { return formats::Cursor(file.all(), offset).take(length); }),
        &file);
  }
  if (!dense.raw.empty()) return array_over(dense.type, dense.raw, &model_);
  for (const int64_t& each : dense.wholes)
    dense.reals.append(reinterpret_cast<const char*>(&each), width_of(dense.type.dtype));
  return array_over(dense.type, dense.reals, nullptr);
}

ir::Array TensorReader::read_sparse(std::string_view message) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  ir::Array parts[2];
  ir::Dims dims;
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1 || number == 2) parts[number - 1] = read_dense(field.bytes());
    if (number == 3) field.wholes([&](int64_t size) { dims.push_back(size); });
  });
  const auto& [values, indices] = parts;
  const ir::Type type = {values.type.dtype, dims};
  if (!values.data || !indices.data || dims.size() > OW_MAX_RANK || type.bytes() > kMostBytes)
    refuse("a sparse tensor needs values and indices, and may fill 1 GiB");
  // An index counts through all elements, or there is one for each axis.
  const ir::Dims sizes = indices.type.dims.size() == 2 ? dims : ir::Dims{ir::count_of(dims)};
  const size_t count = ir::count_of(values.type.dims);
  if (indices.type.dtype != OW_DTYPE_INT64 || ops::size_of(indices.view()) != count * sizes.size())
    refuse("{} are no indices for {}", describe(indices.type), describe(values.type));
  ir::Array dense = ir::Array::make(type);
  std::memset(dense.data.get(), 0, type.bytes());
  for (size_t i = 0, next = 0; i < count; ++i) {
    size_t place = 0;
    for (const int64_t size : sizes)
      place = place * size + ops::index_at(indices.view(), next++, size);
    copy_element(dense.view(), place, values.view(), i);
  }
  return dense;
}

const formats::Bytes& TensorReader::external_file(const std::string& location) {
  if (const auto found = files_.find(location); found != files_.end()) return found->second;
  if (path_.empty()) refuse("its data is in the file {}, so load the model by its path", location);
  const fs::path folder = fs::path(path_).parent_path();
  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == ".." ||
      location.find('\0') != std::string::npos)
    refuse("its data is at '{}', which leaves the model's folder", location);
  std::error_code error;
  const fs::path file = fs::canonical(folder / relative, error);
  if (error)
    refuse("its external data is missing: {}: {}", (folder / relative).string(), error.message());
  // A hub's cache keeps the model and its data as links into one store.
  if (!is_within(file, fs::canonical(folder)) &&
      !is_within(file, fs::canonical(path_).parent_path()))
    refuse("its data is behind the link '{}', which leaves the model's folder", location);
  if (!fs::is_regular_file(file)) refuse("its external data, {}, is no file", file.string());
  return files_[location] = formats::Bytes::of_file(file.string());
}

}  // namespace opwright::onnx
