// The two steps of an aclnn call: plan, then launch.
#include <cstring>
#include <list>
#include <memory>

#include "arguments.h"
#include "packages.h"

struct aclOpExecutor {
  std::unique_ptr<ow_plan, decltype(&ow_plan_destroy)> plan{nullptr, &ow_plan_destroy};
  bool is_repeatable = false;
};

namespace opwright::acl {
namespace {

// Reads the generated function's arguments as an ow_call.
class CallReader {
 public:
  CallReader(const ow_operator_def& op, const char* kinds, const void* const* arguments) {
    if (std::strlen(kinds) != op.input_count + op.attribute_count + op.output_count) {
      throw Failure{ACL_ERROR_INVALID_PARAM,
                    "the installed operator has other arguments than this function. Install its "
                    "package again, and rebuild the program"};
    }
    for (size_t i = 0; i < op.input_count; ++i) {
      const bool is_read = (op.inputs[i].flags & OW_PORT_TILING_READS) != 0;
      reads_device_memory_ |= is_read && (*kinds == 't' || *kinds == 'l') && *arguments != nullptr;
      inputs_.push_back(tensors(*kinds++, *arguments++));
    }
    for (size_t i = 0; i < op.attribute_count; ++i)
      values_.push_back(value(*kinds++, *arguments++));
    for (size_t i = 0; i < op.output_count; ++i)
      outputs_.push_back(tensors(*kinds++, *arguments++));
  }

  ow_call call() const { return {inputs_.data(), values_.data(), outputs_.data()}; }
  bool reads_device_memory() const { return reads_device_memory_; }

 private:
  template <typename Array>
  static ow_value list(ow_value_kind kind, const void* argument) {
    const auto& values = static_cast<const Array*>(argument)->values;
    return {kind, values.size(), values.data()};
  }

  static ow_value value(char kind, const void* argument) {
    if (argument == nullptr) return {};
    if (kind == 'I') return list<aclIntArray>(OW_VALUE_INTS, argument);
    if (kind == 'F') return list<aclFloatArray>(OW_VALUE_FLOATS, argument);
    if (kind == 'B') return list<aclBoolArray>(OW_VALUE_BOOLS, argument);
    if (kind == 's')
      return {OW_VALUE_TEXT, std::strlen(static_cast<const char*>(argument)), argument};
    if (kind == 'i') return {OW_VALUE_INT, 1, argument};
    return {kind == 'f' ? OW_VALUE_FLOAT : OW_VALUE_BOOL, 1, argument};
  }

  ow_tensors tensors(char kind, const void* argument) {
    if (argument == nullptr) return {};
    std::vector<ow_tensor>& views = views_.emplace_back();
    if (kind == 't') {
      views.push_back(static_cast<const aclTensor*>(argument)->view());
    } else if (kind == 'l') {
      for (const aclTensor* tensor : static_cast<const aclTensorList*>(argument)->tensors)
        views.push_back(required(tensor, "a tensor of a list").view());
    } else {
      views.push_back(as_tensor(value(kind, argument)));
    }
    return {views.data(), views.size()};
  }

  // An input whose values the tiling reads may come as an array.
  ow_tensor as_tensor(const ow_value& array) {
    ow_tensor tensor{.data = const_cast<void*>(array.data),
                     .dtype = array.kind == OW_VALUE_INTS ? OW_DTYPE_INT64 : OW_DTYPE_BOOL,
                     .format = OW_FORMAT_ANY,
                     .flags = OW_TENSOR_ON_HOST | OW_TENSOR_READ_ONLY,
                     .rank = 1,
                     .dims = &lengths_.emplace_back(array.count)};
    if (array.kind == OW_VALUE_FLOATS) {
      const auto* values = static_cast<const double*>(array.data);
      tensor.data = floats_.emplace_back(values, values + array.count).data();
      tensor.dtype = OW_DTYPE_FLOAT32;
    }
    return tensor;
  }

  std::vector<ow_tensors> inputs_;
  std::vector<ow_value> values_;
  std::vector<ow_tensors> outputs_;
  std::list<std::vector<ow_tensor>> views_;
  std::list<int64_t> lengths_;
  std::list<std::vector<float>> floats_;
  bool reads_device_memory_ = false;
};

}  // namespace
}  // namespace opwright::acl

namespace acl = opwright::acl;

aclnnStatus opwright_acl_plan(opwright_acl_function* function, const char* kinds,
                              const void* const* arguments, uint64_t* workspace_bytes,
                              aclOpExecutor** executor) {
  const std::string call_name = std::string("aclnn") + function->operator_name + "GetWorkspaceSize";
  return acl::guarded_nn(call_name.c_str(), [&] {
    acl::required(workspace_bytes, "workspaceSize") = 0;
    acl::required(executor, "executor") = nullptr;
    const ow_operator* op = acl::operator_of(*function);
    const acl::CallReader reader(*ow_operator_definition(op), kinds, arguments);
    // The stream that writes those values is not known yet.
    if (reader.reads_device_memory()) acl::check(ow_device_synchronize(-1));
    const ow_call call = reader.call();
    auto made = std::make_unique<aclOpExecutor>();
    ow_plan* plan = nullptr;
    acl::check(ow_operator_plan(op, &call, &plan));
    made->plan.reset(plan);
    *workspace_bytes = ow_plan_workspace_bytes(plan);
    *executor = made.release();
  });
}

aclnnStatus opwright_acl_execute(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
                                 aclrtStream stream) {
  return acl::guarded_nn("aclnn", [&] {
    const bool is_kept = acl::required(executor, "executor").is_repeatable;
    const std::unique_ptr<aclOpExecutor> ending(is_kept ? nullptr : executor);
    acl::check(
        ow_plan_launch(executor->plan.get(), workspace, workspace_bytes, acl::as_stream(stream)));
  });
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return acl::guarded_nn(__func__,
                         [&] { acl::required(executor, "executor").is_repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  delete executor;
  return ACLNN_SUCCESS;
}
