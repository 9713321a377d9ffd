// What the C boundary does with a caller's mistakes.
#include <gmock/gmock.h>

#include "opwright/convert.h"
#include "opwright/framework.h"
#include "opwright/opwright.h"

namespace {

TEST(Boundary, ANullPointerIsAnInvalidArgument) {
  const char* text = nullptr;
  int is_supported = 0;
  ow_model* model = nullptr;
  EXPECT_EQ(ow_graph_dump(nullptr, ".", &text), OW_INVALID_ARGUMENT);
  EXPECT_EQ(ow_model_load(nullptr, nullptr, &model), OW_INVALID_ARGUMENT);
  EXPECT_EQ(ow_model_inspect(nullptr, nullptr, &text, &is_supported), OW_INVALID_ARGUMENT);
}

TEST(Boundary, AListWithACountNeedsItsElements) {
  float value = 0;
  const ow_tensor shapeless = {.data = &value, .dtype = OW_DTYPE_FLOAT32, .rank = 1};
  ow_array* array = nullptr;
  EXPECT_EQ(ow_array_wrap(&shapeless, nullptr, nullptr, &array), OW_INVALID_ARGUMENT);
  const ow_model_options model_options = {.size = sizeof model_options, .shape_count = 1};
  ow_model* model = nullptr;
  EXPECT_EQ(ow_model_load_bytes("x", 1, &model_options, &model), OW_INVALID_ARGUMENT);
  EXPECT_THAT(ow_last_error(), testing::HasSubstr("pointer is null"));
  const ow_aot_options aot_options = {.size = sizeof aot_options, .setting_count = 1};
  EXPECT_EQ(ow_aot_convert(&aot_options, nullptr), OW_INVALID_ARGUMENT);
}

TEST(Boundary, ANullHandleHoldsNothing) {
  EXPECT_EQ(ow_model_input_count(nullptr) + ow_model_output_count(nullptr), 0);
  EXPECT_EQ(ow_model_input(nullptr, 0), nullptr);
  EXPECT_EQ(ow_model_output(nullptr, 0), nullptr);
  EXPECT_EQ(ow_operator_row_count(nullptr), 0);
  EXPECT_EQ(ow_operator_dtype(nullptr, 0, 0), OW_DTYPE_UNDEFINED);
  EXPECT_EQ(ow_aot_registry_key(nullptr, OW_AOT_PARSERS, 0), nullptr);
}

// Or else a later release could give them no meaning.
TEST(Boundary, UnknownFlagsAndModesAreRefused) {
  ow_session* session = nullptr;
  EXPECT_EQ(ow_session_create(1, 2, &session), OW_INVALID_ARGUMENT);
  ow_capture* capture = nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  const auto mode = static_cast<ow_capture_mode>(3);
  EXPECT_EQ(ow_capture_begin(ow::Stream(), mode, 1, &capture), OW_INVALID_ARGUMENT);
}

TEST(Boundary, ABuilderIsUnchangedByACallThatFails) {
  ow_builder* builder = nullptr;
  ASSERT_EQ(ow_builder_create("graph", &builder), OW_OK);
  const ow::GraphBuilder owner(std::shared_ptr<ow_builder>(builder, &ow_builder_destroy));
  EXPECT_EQ(ow_builder_input(builder, "lost", OW_DTYPE_FLOAT32, nullptr, 0, nullptr),
            OW_INVALID_ARGUMENT);
  const ow::Graph graph = owner.build({-owner.input("x", OW_DTYPE_FLOAT32, {1})});
  EXPECT_THAT(graph.evaluate({ow::Tensor(std::vector{2.0F})}).at(0).values<float>(),
              testing::ElementsAre(-2.0F));
}

}  // namespace
