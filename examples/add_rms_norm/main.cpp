// Runs the kernel and compares it with a reference in double precision.
//
//   opwright run examples/add_rms_norm -- [ROWS COLUMNS]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "add_rms_norm.h"

// From plain C++, a kernel is a function with three more parameters in front.
extern "C" void add_rms_norm(uint32_t blocks, void* unused, aclrtStream stream, uint8_t* x,
                             uint8_t* residual, uint8_t* gamma, uint8_t* sum, uint8_t* y,
                             AddRmsNormShape shape);

namespace {

using Halves = std::vector<aclFloat16>;

void check(aclError error) {
  if (error == ACL_SUCCESS) return;
  std::fprintf(stderr, "ACL error %d: %s\n", error, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

class DeviceArray {
 public:
  explicit DeviceArray(const Halves& values) : count_(values.size()) {
    check(aclrtMalloc(&data_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(data_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { aclrtFree(data_); }

  uint8_t* data() const { return static_cast<uint8_t*>(data_); }

  Halves download() const {
    Halves values(count_);
    check(aclrtMemcpy(values.data(), bytes(), data_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

 private:
  size_t bytes() const { return count_ * sizeof(aclFloat16); }

  size_t count_;
  void* data_ = nullptr;
};

Halves random_halves(size_t count) {
  static std::mt19937 generator;
  std::normal_distribution<float> normal;
  Halves values(count);
  for (aclFloat16& value : values) value = aclFloatToFloat16(normal(generator));
  return values;
}

// The largest error, relative to the expected value where that is above one.
double run_and_compare(const AddRmsNormShape& shape, aclrtStream stream) {
  const size_t elements = size_t{shape.rows} * shape.columns;
  const Halves x = random_halves(elements);
  const Halves residual = random_halves(elements);
  const Halves gamma = random_halves(shape.columns);
  const DeviceArray inputs[] = {DeviceArray(x), DeviceArray(residual), DeviceArray(gamma)};
  const DeviceArray outputs[] = {DeviceArray(Halves(elements)), DeviceArray(Halves(elements))};

  add_rms_norm(std::min(shape.rows, 40U), nullptr, stream, inputs[0].data(), inputs[1].data(),
               inputs[2].data(), outputs[0].data(), outputs[1].data(), shape);
  check(aclrtSynchronizeStream(stream));
  const Halves sum = outputs[0].download();
  const Halves y = outputs[1].download();

  double largest = 0;
  const auto compare = [&](aclFloat16 actual, double expected) {
    const double error =
        std::abs(aclFloat16ToFloat(actual) - expected) / std::max(1.0, std::abs(expected));
    largest = std::isnan(error) ? INFINITY : std::max(largest, error);
  };
  const auto exact_sum = [&](size_t i) {
    return double{aclFloat16ToFloat(x[i])} + aclFloat16ToFloat(residual[i]);
  };
  for (size_t row = 0; row < elements; row += shape.columns) {
    double squares = 0;
    for (size_t i = row; i < row + shape.columns; ++i) squares += exact_sum(i) * exact_sum(i);
    const double scale = 1 / std::sqrt(squares / shape.columns + shape.epsilon);
    for (size_t i = row; i < row + shape.columns; ++i) {
      compare(sum[i], exact_sum(i));
      compare(y[i], exact_sum(i) * scale * aclFloat16ToFloat(gamma[i - row]));
    }
  }
  return largest;
}

}  // namespace

int main(int argc, char** argv) {
  AddRmsNormShape shape = {256, 4096, 1e-6F};
  if (argc == 3) {
    shape.rows = std::strtoul(argv[1], nullptr, 10);
    shape.columns = std::strtoul(argv[2], nullptr, 10);
  }
  if ((argc != 1 && argc != 3) || shape.rows == 0 || shape.columns == 0) {
    std::fputs("usage: add_rms_norm [ROWS COLUMNS]\n", stderr);
    return EXIT_FAILURE;
  }

  aclrtStream stream = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  const double error = run_and_compare(shape, stream);
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());

  // y is rounded to half three times, each by up to 2^-11, and the sum's rounding moves the scale.
  constexpr double kTolerance = 4.0 / 2048;
  const bool passed = error <= kTolerance;
  std::printf("add_rms_norm %ux%u: largest error %.1e, tolerance %.1e: %s\n", shape.rows,
              shape.columns, error, kTolerance, passed ? "passed" : "FAILED");
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
