#include "formats/numpy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/elements.h"
#include "base/tensor.h"
#include "formats/zip.h"

namespace opwright::formats {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::pair<std::string_view, int32_t> kTypes[] = {{"b1", OW_DTYPE_BOOL},
                                                           {"i1", OW_DTYPE_INT8},
                                                           {"u1", OW_DTYPE_UINT8},
                                                           {"i2", OW_DTYPE_INT16},
                                                           {"u2", OW_DTYPE_UINT16},
                                                           {"i4", OW_DTYPE_INT32},
                                                           {"u4", OW_DTYPE_UINT32},
                                                           {"i8", OW_DTYPE_INT64},
                                                           {"u8", OW_DTYPE_UINT64},
                                                           {"f2", OW_DTYPE_FLOAT16},
                                                           {"f4", OW_DTYPE_FLOAT32},
                                                           {"f8", OW_DTYPE_FLOAT64},
                                                           // What ml_dtypes's bfloat16 is saved as.
                                                           {"V2", OW_DTYPE_BFLOAT16}};

[[noreturn]] void refuse_header() { fail(OW_INVALID_ARGUMENT, "its header is corrupt"); }

// The header is a Python dictionary. This gives what follows a key and its colon.
std::string_view entry_of(std::string_view header, std::string_view key) {
  const size_t place = header.find(key);
  const size_t value = place == std::string_view::npos
                           ? place
                           : header.find_first_not_of("'\": ", place + key.size());
  if (value == std::string_view::npos) refuse_header();
  return header.substr(value);
}

ir::Dims shape_in(std::string_view text) {
  if (!text.starts_with('(')) refuse_header();
  ir::Dims dims;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of("(, L"), text.size()));
    if (text.starts_with(')')) return dims;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), dims.emplace_back());
    if (error != std::errc() || dims.size() > OW_MAX_RANK) refuse_header();
    text.remove_prefix(end - text.data());
  }
}

ir::Array read_npy(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) fail(OW_INVALID_ARGUMENT, "it is not in NumPy's format");
  Cursor cursor(bytes, kMagic.size());
  const bool has_long_header = cursor.take(2)[0] > 1;
  const std::string_view header =
      cursor.take(has_long_header ? cursor.number<uint32_t>() : cursor.number<uint16_t>());
  std::string_view spelling = entry_of(header, "descr");
  spelling = spelling.substr(0, spelling.find_first_of("'\""));
  const auto* type =
      std::ranges::find(kTypes, spelling.substr(std::min<size_t>(spelling.size(), 1)),
                        [](const auto& each) { return each.first; });
  if (type == std::end(kTypes))
    fail(OW_UNSUPPORTED, "it holds {}, not plain numbers",
         spelling.starts_with('[') ? "records" : spelling.substr(0, 16));
  const ir::Type found = {type->second, shape_in(entry_of(header, "shape"))};
  ow_tensor view = found.view(cursor.take(found.bytes()).data());
  ir::Dims strides;
  if (entry_of(header, "fortran_order").starts_with("True") && found.bytes() > 0) {
    for (int64_t stride = 1; const int64_t size : found.dims)
      strides.push_back(std::exchange(stride, stride * size));
    view.strides = strides.data();
  }
  ir::Array array = ir::Array::copy_of(view);
  auto* const data = static_cast<char*>(array.data.get());
  const size_t width = width_of(found.dtype);
  for (size_t at = 0, end = spelling.starts_with('>') ? found.bytes() : 0; at < end; at += width)
    std::reverse(data + at, data + at + width);
  return array;
}

ir::Array in_numpy_type(const ir::Array& array) {
  if (array.type.dtype != OW_DTYPE_BFLOAT16) return array;
  ir::Array wide = ir::Array::make({OW_DTYPE_FLOAT32, array.type.dims});
  for (int64_t i = 0, count = ir::count_of(array.type.dims); i < count; ++i)
    copy_element(wide.view(), i, array.view(), i);
  return wide;
}

std::string header_for(const ir::Type& type) {
  constexpr size_t kAlignment = 64;
  const auto* found =
      std::ranges::find(kTypes, type.dtype, [](const auto& each) { return each.second; });
  if (found == std::end(kTypes))
    fail(OW_UNSUPPORTED, "{} cannot be saved for NumPy", describe(type));
  std::string text =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", found->first,
                  fmt::join(type.dims, ", "), type.dims.size() == 1 ? "," : "");
  text.append(kAlignment - (kMagic.size() + 5 + text.size()) % kAlignment, ' ') += '\n';
  std::string header(kMagic);
  append_number<uint16_t>(header, 1);
  append_number<uint16_t>(header, text.size());
  return header + text;
}

}  // namespace

std::vector<NamedArray> read_arrays(std::string_view bytes) {
  if (!bytes.starts_with("PK")) return {{"", read_npy(bytes)}};
  std::vector<NamedArray> arrays;
  for_each_member(bytes, [&](std::string_view name, std::string_view contents) {
    if (name.ends_with(".npy")) name.remove_suffix(4);
    arrays.push_back({std::string(name), about(name, [&] { return read_npy(contents); })});
  });
  return arrays;
}

void write_arrays(const std::string& path, std::span<const NamedArray> arrays) {
  const bool is_single = path.ends_with(".npy");
  if (is_single && arrays.size() != 1)
    fail(OW_INVALID_ARGUMENT, "{} can hold one array, not {}; name a .npz", path, arrays.size());
  NewFile file(path);
  ZipWriter archive(file);
  for (const NamedArray& each : arrays) {
    const ir::Array array = in_numpy_type(each.array);
    const std::string header = header_for(array.type);
    const std::string_view data(static_cast<const char*>(array.data.get()), array.type.bytes());
    if (is_single) {
      file.write(header);
      file.write(data);
    } else {
      archive.add(each.name + ".npy", {header, data});
    }
  }
  if (!is_single) archive.finish();
  file.commit();
}

}  // namespace opwright::formats
