#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "opwright/opwright.h"

namespace {

const std::string kNetwork = OPWRIGHT_FIXTURES "/network.onnx";

ow::Model::Tensors inputs_for(int64_t batch) {
  std::vector<float> image(batch * 16 * 20 * 20);
  for (size_t i = 0; i < image.size(); ++i) image[i] = std::sin(static_cast<float>(i));
  return {{"image", ow::Tensor(image, {batch, 16, 20, 20})},
          {"word", ow::Tensor(std::vector<int64_t>(batch, 2))}};
}

TEST(Model, ThreadsShareItAndOwnTheirOutputs) {
  const ow::Model alone(kNetwork, {.threads = 1});
  const ow::Model shared(kNetwork, {.threads = 3});
  std::vector<std::thread> threads;
  for (const int64_t batch : {1, 2, 9}) {
    threads.emplace_back([&, batch] {
      const auto inputs = inputs_for(batch);
      const std::vector<float> wanted = alone.run(inputs).at("y").values<float>();
      const int64_t dims[] = {batch, 6};
      for (int round = 0; round < 3; ++round) {
        std::vector<float> mine(batch * 6);
        shared.run(
            inputs,
            {{"y", {.data = mine.data(), .dtype = OW_DTYPE_FLOAT32, .rank = 2, .dims = dims}}});
        EXPECT_THAT(mine, testing::Pointwise(testing::FloatNear(1e-5F), wanted));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(Model, DescribesItsPorts) {
  const ow::Model model(kNetwork);
  ASSERT_EQ(model.outputs().size(), 2);
  EXPECT_STREQ(model.inputs()[0].description, "float32[batch, 16, 20, 20]");
  EXPECT_EQ(model.outputs()[1].dtype, OW_DTYPE_INT64);
  EXPECT_THROW(model.run({}), ow::Error);
}

}  // namespace
