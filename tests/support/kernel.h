// Lets a test write its kernel, and its expectations, in a lambda.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "opwright/launch.h"

namespace opwright::testing {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Numbers = std::vector<double>;

// Empty if the kernel succeeds.
inline std::string failure_of(const std::function<void()>& body, uint32_t blocks = 1,
                              ow_block_shape shape = OW_BLOCK_VECTOR) {
  launch("probe", blocks, shape, nullptr, [function = &body] { (*function)(); });
  return ow_stream_synchronize(nullptr, -1) == OW_OK ? "" : ow_last_error();
}

inline void run(const std::function<void()>& body, uint32_t blocks = 1,
                ow_block_shape shape = OW_BLOCK_VECTOR) {
  EXPECT_EQ(failure_of(body, blocks, shape), "");
}

inline Numbers sequence(size_t count, double first = 0, double step = 1) {
  Numbers values(count);
  for (size_t i = 0; i < count; ++i) values[i] = first + step * static_cast<double>(i);
  return values;
}

// A new tensor in UB that starts with `values`, and has `rest` in its other elements.
template <typename T>
AscendC::LocalTensor<T> tile(const Numbers& values = {}, double rest = 0, uint32_t count = 512) {
  const AscendC::LocalTensor<T> tensor(AscendC::TPipe::take(OW_UB, count * sizeof(T)),
                                       AscendC::TPosition::VECCALC);
  for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i, i < values.size() ? values[i] : rest);
  return tensor;
}

// The same without a vector, which a kernel that is stopped would leak.
template <typename T>
AscendC::LocalTensor<T> raw_tile(uint32_t address = 0) {
  return {AscendC::TPosition::VECCALC, address, 8};
}

template <typename T>
Numbers read(const AscendC::LocalTensor<T>& tensor, uint32_t count, uint32_t first = 0) {
  Numbers values;
  for (uint32_t i = first; i < first + count; ++i)
    values.push_back(static_cast<double>(tensor.GetValue(i)));
  return values;
}

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(const Numbers& values) : count_(values.size()) {
    EXPECT_EQ(ow_malloc(&data_, count_ * sizeof(T)), OW_OK);
    for (size_t i = 0; i < count_; ++i) data()[i] = static_cast<T>(values[i]);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { ow_free(data_); }

  T* data() const { return static_cast<T*>(data_); }
  Numbers values() const { return {data(), data() + count_}; }

  AscendC::GlobalTensor<T> tensor() const {
    AscendC::GlobalTensor<T> result;
    result.SetGlobalBuffer(data(), count_);
    return result;
  }

 private:
  size_t count_;
  void* data_ = nullptr;
};

}  // namespace opwright::testing
