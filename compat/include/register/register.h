// TensorFlow, ONNX and Caffe plug-ins. They compile, and nothing calls them. Needs only C++11.
#pragma once

#include <cstdlib>
#include <initializer_list>

#include "graph/operator.h"

namespace google {
namespace protobuf {
class Message;
}  // namespace protobuf
}  // namespace google

namespace domi {

using ge::FAILED;
using ge::Status;
using ge::SUCCESS;
using google::protobuf::Message;
using std::map;
using std::string;
using std::vector;

enum FrameworkType { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN, ONNX };
enum class ImplyType { BUILDIN, TVM, CUSTOM, AI_CPU, CCE, GELOCAL, HCCL, INVALID };

inline Status AutoMappingByOpFn(const ge::Operator& /*from*/, ge::Operator& /*to*/) {
  return FAILED;
}
inline Status AutoMappingFn(const Message* /*from*/, ge::Operator& /*to*/) { return FAILED; }

class OpRegistrationData {
 public:
  using Names = std::vector<ge::AscendString>;

  explicit OpRegistrationData(const ge::AscendString& /*name*/) {}

  OpRegistrationData& FrameworkType(domi::FrameworkType /*framework*/) { return *this; }
  OpRegistrationData& ImplyType(domi::ImplyType /*type*/) { return *this; }
  OpRegistrationData& OriginOpType(std::initializer_list<ge::AscendString> /*names*/) {
    return *this;
  }
  template <typename Name>
  OpRegistrationData& OriginOpType(const Name& /*names*/) {
    return *this;
  }
  template <typename Function>
  OpRegistrationData& ParseParamsFn(Function /*function*/) {
    return *this;
  }
  template <typename Function>
  OpRegistrationData& ParseParamsByOperatorFn(Function /*function*/) {
    return *this;
  }
  template <typename Function>
  OpRegistrationData& ParseOpToGraphFn(Function /*function*/) {
    return *this;
  }
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(name) OPWRIGHT_REGISTER_PLUG_IN(name, __COUNTER__)
#define OPWRIGHT_REGISTER_PLUG_IN(name, number) OPWRIGHT_REGISTER_NUMBERED_PLUG_IN(name, number)
#define OPWRIGHT_REGISTER_NUMBERED_PLUG_IN(name, number)                                      \
  __attribute__((unused)) static const ::domi::OpRegistrationData opwright_plug_in_##number = \
      ::domi::OpRegistrationData(name)
