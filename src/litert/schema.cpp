#include "litert/schema.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/ascii.h"

namespace opwright::litert {
namespace {

// In the order of their codes.
constexpr std::string_view kOperatorNames =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
    "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
    "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU "
    "RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH "
    "CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD "
    "UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB "
    "DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP "
    "TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX "
    "MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV "
    "SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN "
    "FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK "
    "REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE "
    "RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL "
    "REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE "
    "MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 "
    "SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES "
    "CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE "
    "HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
    "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE "
    "RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD "
    "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST "
    "BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC STABLEHLO_ADD STABLEHLO_DIVIDE "
    "STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_RESHAPE STABLEHLO_CLAMP "
    "STABLEHLO_CONCATENATE STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONVOLUTION STABLEHLO_SLICE "
    "STABLEHLO_CUSTOM_CALL STABLEHLO_REDUCE STABLEHLO_ABS STABLEHLO_AND STABLEHLO_COSINE "
    "STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR STABLEHLO_LOG STABLEHLO_MINIMUM STABLEHLO_NEGATE "
    "STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER STABLEHLO_RSQRT STABLEHLO_SELECT "
    "STABLEHLO_SUBTRACT STABLEHLO_TANH STABLEHLO_SCATTER STABLEHLO_COMPARE STABLEHLO_CONVERT "
    "STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_PAD STABLEHLO_IOTA "
    "STABLEHLO_DOT_GENERAL STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT STABLEHLO_WHILE "
    "STABLEHLO_GATHER STABLEHLO_TRANSPOSE DILATE STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW "
    "STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT STABLEHLO_CBRT STABLEHLO_CASE ";

const std::vector<std::string>& operator_names() {
  static const std::vector<std::string> names = ascii::words_of(kOperatorNames);
  return names;
}

Field byte(std::string_view name, int32_t fallback = 0) { return {name, Field::kByte, fallback}; }
Field whole(std::string_view name, int32_t fallback = 0) { return {name, Field::kWhole, fallback}; }
Field real(std::string_view name) { return {name, Field::kReal}; }
Field wholes(std::string_view name) { return {name, Field::kWholes}; }
Field text(std::string_view name) { return {name, Field::kText}; }
Field subgraph(std::string_view name) { return {name, Field::kSubgraph}; }

}  // namespace

std::string operator_name(int32_t code) {
  if (code < 0 || code >= std::ssize(operator_names())) return fmt::format("BUILTIN_{}", code);
  return operator_names()[code];
}

bool is_builtin(std::string_view name) { return std::ranges::count(operator_names(), name) > 0; }

const Options& options_of(std::string_view name) {
  static const Options none;
  static const std::vector<Options> all = {
      {"CONV_2D",
       1,
       {byte("padding"), whole("stride_w"), whole("stride_h"), byte("fused_activation_function"),
        whole("dilation_w_factor", 1), whole("dilation_h_factor", 1), byte("quantized_bias_type")}},
      {"DEPTHWISE_CONV_2D",
       2,
       {byte("padding"), whole("stride_w"), whole("stride_h"), whole("depth_multiplier"),
        byte("fused_activation_function"), whole("dilation_w_factor", 1),
        whole("dilation_h_factor", 1)}},
      {"AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
       5,
       {byte("padding"), whole("stride_w"), whole("stride_h"), whole("filter_width"),
        whole("filter_height"), byte("fused_activation_function")}},
      {"TRANSPOSE_CONV",
       49,
       {byte("padding"), whole("stride_w"), whole("stride_h"), byte("fused_activation_function"),
        byte("quantized_bias_type")}},
      {"SVDF",
       6,
       {whole("rank"), byte("fused_activation_function"), byte("asymmetric_quantize_inputs")}},
      {"FULLY_CONNECTED",
       8,
       {byte("fused_activation_function"), byte("weights_format"), byte("keep_num_dims"),
        byte("asymmetric_quantize_inputs"), byte("quantized_bias_type")}},
      {"BATCH_MATMUL", 101, {byte("adj_x"), byte("adj_y"), byte("asymmetric_quantize_inputs")}},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM",
       71,
       {byte("fused_activation_function"), real("cell_clip"), real("proj_clip"), byte("time_major"),
        byte("asymmetric_quantize_inputs"), byte("diagonal_recurrent_tensors")}},
      {"SOFTMAX", 9, {real("beta")}},
      {"CONCATENATION", 10, {whole("axis"), byte("fused_activation_function")}},
      {"ADD", 11, {byte("fused_activation_function"), byte("pot_scale_int16", 1)}},
      {"SUB", 28, {byte("fused_activation_function"), byte("pot_scale_int16", 1)}},
      {"MUL", 21, {byte("fused_activation_function")}},
      {"DIV", 29, {byte("fused_activation_function")}},
      {"L2_NORMALIZATION", 12, {byte("fused_activation_function")}},
      {"LOCAL_RESPONSE_NORMALIZATION",
       13,
       {whole("radius"), real("bias"), real("alpha"), real("beta")}},
      {"RESIZE_BILINEAR",
       15,
       {whole("new_height"), whole("new_width"), byte("align_corners"),
        byte("half_pixel_centers")}},
      {"RESIZE_NEAREST_NEIGHBOR", 74, {byte("align_corners"), byte("half_pixel_centers")}},
      {"RESHAPE", 17, {wholes("new_shape")}},
      {"SQUEEZE", 30, {wholes("squeeze_dims")}},
      {"SPACE_TO_DEPTH", 19, {whole("block_size")}},
      {"DEPTH_TO_SPACE", 94, {whole("block_size")}},
      {"GATHER", 23, {whole("axis"), whole("batch_dims")}},
      {"MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ANY REDUCE_ALL", 27, {byte("keep_dims")}},
      {"SPLIT", 35, {whole("num_splits")}},
      {"SPLIT_V", 79, {whole("num_splits")}},
      {"STRIDED_SLICE",
       32,
       {whole("begin_mask"), whole("end_mask"), whole("ellipsis_mask"), whole("new_axis_mask"),
        whole("shrink_axis_mask"), byte("offset")}},
      {"PACK", 59, {whole("values_count"), whole("axis")}},
      {"UNPACK", 64, {whole("num"), whole("axis")}},
      {"ONE_HOT", 61, {whole("axis")}},
      {"LEAKY_RELU", 75, {real("alpha")}},
      {"MIRROR_PAD", 77, {byte("mode")}},
      {"CUMSUM", 102, {byte("exclusive"), byte("reverse")}},
      {"GELU", 116, {byte("approximate")}},
      {"IF", 92, {subgraph("then"), subgraph("else")}},
      {"WHILE", 93, {subgraph("condition"), subgraph("body")}},
      {"CALL_ONCE", 103, {subgraph("body")}},
      {"VAR_HANDLE", 111, {text("container"), text("shared_name")}},
  };
  const auto found = std::ranges::find_if(all, [&](const Options& row) {
    return std::ranges::count(ascii::words_of(row.operators), name) > 0;
  });
  return found == all.end() ? none : *found;
}

}  // namespace opwright::litert
