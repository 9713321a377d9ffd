#include "ir/check_call.h"

#include <algorithm>

#include "base/error.h"
#include "base/tensor.h"
#include "ir/describe.h"

namespace opwright::ir {
namespace {

const char* role_of(const OpDef& op, size_t index) {
  return index < op.inputs.size() ? "input" : "output";
}

void check_tensor(const ow_tensor& tensor, bool is_output) {
  if (std::max(tensor.rank, tensor.storage_rank) > OW_MAX_RANK) {
    fail(OW_INVALID_ARGUMENT, "it has rank {}, but the highest is {}",
         std::max(tensor.rank, tensor.storage_rank), int{OW_MAX_RANK});
  }
  if ((tensor.flags & OW_TENSOR_UNSET) != 0) return;
  if (bytes_of(tensor) > 0 && tensor.data == nullptr) fail(OW_INVALID_ARGUMENT, "its data is null");
  if (is_output && (tensor.flags & OW_TENSOR_READ_ONLY) != 0)
    fail(OW_INVALID_ARGUMENT, "it is read-only");
}

void check_port(const OpDef& op, const ow_call& call, size_t index, bool may_be_missing) {
  const Port& port = op.port(index);
  const ow_tensors& given = op.tensors(call, index);
  if (given.count == 0 && port.arity == OW_REQUIRED && !may_be_missing)
    fail(OW_INVALID_ARGUMENT, "{}: the {} {} is missing", op.name, role_of(op, index), port.name);
  if (given.count > 1 && port.arity != OW_LIST) {
    fail(OW_INVALID_ARGUMENT, "{}: the {} {} takes one tensor, not {}", op.name, role_of(op, index),
         port.name, given.count);
  }
  try {
    for (const ow_tensor& tensor : span_of(given)) check_tensor(tensor, index >= op.inputs.size());
  } catch (const Error& error) {
    fail(error.status(), "{}: the {} {}: {}", op.name, role_of(op, index), port.name, error.what());
  }
}

void check_attribute(const OpDef& op, const Attribute& attribute, const ow_value& given) {
  const char* kind = describe_kind(attribute.fallback.kind);
  if (given.kind == OW_VALUE_ABSENT && attribute.is_required) {
    fail(OW_INVALID_ARGUMENT, "{}: the attribute {} is missing; it is required, and takes {}",
         op.name, attribute.name, kind);
  }
  if (given.kind != OW_VALUE_ABSENT && given.kind != attribute.fallback.kind) {
    fail(OW_INVALID_ARGUMENT, "{}: the attribute {} is {}, but takes {}", op.name, attribute.name,
         describe_kind(given.kind), kind);
  }
}

// Plain formats are one order under several names, and a tensor may name none.
bool fits(const ow_tensor& tensor, const ElementType& type) {
  if (tensor.dtype != type.dtype) return false;
  return tensor.format == type.format || tensor.format == OW_FORMAT_ANY ||
         (ow_format_is_tiled(tensor.format) == 0 && ow_format_is_tiled(type.format) == 0);
}

// The first port that the signature does not fit, or the number of ports.
size_t first_misfit(const OpDef& op, const ow_call& call, const Signature& signature) {
  for (size_t i = 0; i < op.port_count(); ++i) {
    for (const ow_tensor& tensor : span_of(op.tensors(call, i))) {
      if (!fits(tensor, signature[i])) return i;
    }
  }
  return op.port_count();
}

size_t score_of(const OpDef& op, const ow_call& call, const Signature& signature,
                std::span<const int32_t> wanted) {
  size_t score = 1;
  for (size_t i = 0; i < op.port_count(); ++i) {
    const ow_tensors& given = op.tensors(call, i);
    if (given.count == 0) continue;
    const int32_t format = given.tensors[0].format;
    if (signature[i].format == (format == OW_FORMAT_ANY ? OW_FORMAT_ND : format))
      score += wanted.size() + 1;
  }
  for (size_t i = 0; i < wanted.size(); ++i)
    score += signature[op.inputs.size() + i].dtype == wanted[i] ? 1 : 0;
  return score;
}

[[noreturn]] void fail_on_types(const OpDef& op, const ow_call& call) {
  size_t culprit = 0;
  for (const Signature& signature : op.signatures)
    culprit = std::max(culprit, first_misfit(op, call, signature));

  std::vector<std::string> accepted;
  bool is_ever_accepted = false;
  const std::span<const ow_tensor> given = span_of(op.tensors(call, culprit));
  const ow_tensor* wrong = &given.front();
  for (const Signature& signature : op.signatures) {
    const auto misfit = std::find_if(given.begin(), given.end(), [&](const ow_tensor& tensor) {
      return !fits(tensor, signature[culprit]);
    });
    is_ever_accepted |= misfit == given.end();
    if (first_misfit(op, call, signature) < culprit) continue;
    wrong = std::max(wrong, &*misfit);
    const std::string type = describe(signature[culprit]);
    if (std::find(accepted.begin(), accepted.end(), type) == accepted.end())
      accepted.push_back(type);
  }

  const int32_t format = wrong->format == OW_FORMAT_ANY ? OW_FORMAT_ND : wrong->format;
  std::string text =
      fmt::format("{}: the {} {} is {}, but takes ", op.name, role_of(op, culprit),
                  op.port(culprit).name, describe(ElementType{wrong->dtype, format}));
  for (size_t i = 0; i < accepted.size(); ++i)
    text += (i == 0 ? "" : i + 1 < accepted.size() ? ", " : " or ") + accepted[i];
  if (is_ever_accepted || accepted.size() < op.signatures.size()) {
    text += " here. The operator accepts:";
    for (const Signature& signature : op.signatures) text += "\n  " + describe(op, signature);
  }
  throw Error(OW_INVALID_ARGUMENT, text);
}

}  // namespace

void check_call(const OpDef& op, const ow_call& call, Outputs outputs) {
  for (size_t i = 0; i < op.port_count(); ++i)
    check_port(op, call, i, i >= op.inputs.size() && outputs == Outputs::kMayBeMissing);
  for (size_t i = 0; i < op.attributes.size(); ++i)
    check_attribute(op, op.attributes[i], call.attributes[i]);
}

size_t choose_signature(const OpDef& op, const ow_call& call, std::span<const int32_t> wanted) {
  size_t best = 0;
  size_t best_score = 0;
  for (size_t i = 0; i < op.signatures.size(); ++i) {
    if (first_misfit(op, call, op.signatures[i]) < op.port_count()) continue;
    const size_t score = score_of(op, call, op.signatures[i], wanted);
    if (score > best_score) std::tie(best, best_score) = std::pair(i, score);
  }
  if (best_score == 0) fail_on_types(op, call);
  return best;
}

}  // namespace opwright::ir
