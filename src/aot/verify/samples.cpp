#include "aot/verify/samples.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "aot/display.h"
#include "base/elements.h"
#include "base/words.h"
#include "formats/numpy.h"

namespace opwright::aot {
namespace {

using Arrays = std::vector<formats::NamedArray>;
using firmware::Port;

Arrays arrays_in(const std::string& path) {
  const formats::Bytes bytes = formats::Bytes::of_file(path);
  return formats::about(path, [&] { return formats::read_arrays(bytes.all()); });
}

const formats::NamedArray* find(const Arrays& arrays, const std::string& name) {
  const auto found = std::ranges::find(arrays, name, &formats::NamedArray::name);
  return found == arrays.end() ? nullptr : &*found;
}

// All by number or all by name, since a model may well call its first input "input_1".
std::vector<const formats::NamedArray*> match(const Arrays& arrays, const std::vector<Port>& ports,
                                              std::string_view side) {
  std::vector<const formats::NamedArray*> by_number;
  std::vector<const formats::NamedArray*> by_name;
  for (const Port& port : ports) {
    by_number.push_back(find(arrays, fmt::format("{}_{}", side, by_number.size())));
    by_name.push_back(find(arrays, port.name));
  }
  return std::ranges::count(by_name, nullptr) < std::ranges::count(by_number, nullptr) ? by_name
                                                                                       : by_number;
}

[[noreturn]] void refuse_missing(const Arrays& arrays, std::string_view side, size_t index,
                                 const Port& port) {
  std::vector<std::string> names;
  for (const formats::NamedArray& each : arrays) names.push_back(printable(each.name));
  fail(OW_INVALID_ARGUMENT, "it has no array {}_{} or \"{}\"; it holds: {}", side, index,
       printable(port.name), fmt::format("{}", fmt::join(names, ", ")));
}

// The axis of the samples comes first. It may be left out, or stand for a batch axis of one.
size_t samples_in(const formats::NamedArray& given, const ir::Type& type) {
  const ir::Dims& dims = given.array.type.dims;
  if (given.array.type == type) return 1;
  if (given.array.type.dtype == type.dtype && !dims.empty() && dims[0] > 0) {
    ir::Dims one = dims;
    one[0] = 1;
    if (one == type.dims || ir::Dims(dims.begin() + 1, dims.end()) == type.dims) return dims[0];
  }
  fail(OW_INVALID_ARGUMENT,
       "{} is {}, but the model's is {}, to which a first axis may add samples",
       printable(given.name), describe(given.array.type), describe(type));
}

std::string take(const formats::NamedArray& given, const Port& port, Samples& samples) {
  const size_t count = samples_in(given, port.type);
  if (samples.count != 0 && count != samples.count) {
    fail(OW_INVALID_ARGUMENT, "{} holds {}, but the arrays before it hold {}",
         printable(given.name), counted(count, "sample"), samples.count);
  }
  samples.count = count;
  return std::string(given.array.contents());
}

void take_values(const Arrays& arrays, const firmware::Program& program, Samples& samples) {
  const auto inputs = match(arrays, program.inputs, "input");
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) refuse_missing(arrays, "input", i, program.inputs[i]);
    samples.inputs.push_back(take(*inputs[i], program.inputs[i], samples));
  }
  const auto outputs = match(arrays, program.outputs, "output");
  if (outputs.empty()) fail(OW_INVALID_ARGUMENT, "the model has no output to compare");
  if (std::ranges::count(outputs, nullptr) == std::ssize(outputs))
    refuse_missing(arrays, "output", 0, program.outputs[0]);
  samples.outputs.resize(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] != nullptr) samples.outputs[i] = take(*outputs[i], program.outputs[i], samples);
  }
}

void take_taps(const Arrays& arrays, Samples& samples) {
  const std::string name = samples.carries_state ? "stream_crc32" : "crc32";
  const formats::NamedArray* sums = find(arrays, name);
  const formats::NamedArray* tensors = find(arrays, "tensor_index");
  if (sums == nullptr) return;
  const auto is_whole = [](const formats::NamedArray* each) {
    return each != nullptr && kind_of(each->array.type.dtype) == Kind::kInteger;
  };
  if (!is_whole(sums) || !is_whole(tensors))
    fail(OW_INVALID_ARGUMENT, "it needs tensor_index and {}, both of integers", name);
  const ir::Dims numbers = tensors->array.wholes();
  if (sums->array.type.dims != ir::Dims{static_cast<int64_t>(samples.count), std::ssize(numbers)}) {
    fail(OW_INVALID_ARGUMENT, "{} is {}, but there are {} and {}", name, describe(sums->array.type),
         counted(samples.count, "sample"), counted(numbers.size(), "tensor"));
  }
  const ir::Dims values = sums->array.wholes();
  for (size_t column = 0; column < numbers.size(); ++column) {
    std::vector<uint32_t>& tap = samples.taps[numbers[column]];
    tap.resize(samples.count);
    for (size_t row = 0; row < tap.size(); ++row) tap[row] = values[row * numbers.size() + column];
  }
}

}  // namespace

Samples read_samples(const std::string& path, const firmware::Program& program) {
  Samples samples;
  samples.golden_name = std::filesystem::path(path).filename();
  samples.carries_state = path.ends_with(".stream.npz");
  const Arrays arrays = arrays_in(path);
  formats::about(path, [&] { take_values(arrays, program, samples); });
  if (samples.carries_state || path.ends_with(".golden.npz")) {
    const std::string taps_path = path.substr(0, path.rfind('.', path.size() - 5)) + ".taps.npz";
    if (std::filesystem::exists(taps_path)) {
      const Arrays taps = arrays_in(taps_path);
      formats::about(taps_path, [&] { take_taps(taps, samples); });
    }
  }
  return samples;
}

double absolute_tolerance(std::string_view expected) {
  float largest = 0;
  for (formats::Cursor cursor(expected); !cursor.rest().empty();) {
    const auto value = cursor.number<float>();
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return kRangeTolerance * largest;
}

}  // namespace opwright::aot
