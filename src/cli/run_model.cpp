#include "base/elements.h"
#include "cli/models.h"
#include "cli/verbs.h"
#include "formats/numpy.h"

namespace opwright::cli {
namespace {

std::string first_values(const ir::Array& array) {
  constexpr int64_t kMostShown = 8;
  const int64_t count = ir::count_of(array.type.dims);
  std::string text;
  for (int64_t i = 0; i < std::min(count, kMostShown); ++i) {
    text += kind_of(array.type.dtype) == Kind::kReal
                ? fmt::format(" {:.6g}", real_at(array.view(), i))
                : fmt::format(" {}", whole_at(array.view(), i));
  }
  return count > kMostShown ? text + " ..." : text;
}

}  // namespace

int run_model(const ModelRequest& request) {
  refuse_to_replace(request);
  const ow::Model model(request.path, request.options());
  const std::vector<ow::Tensor> outputs =
      model.run_in_order(model.in_order(read_inputs(request, model)));
  std::vector<formats::NamedArray> arrays;
  arrays.reserve(outputs.size());
  for (const ow::Tensor& output : outputs)
    arrays.push_back(
        {model.outputs()[arrays.size()].name,
         {ir::Type::of(output.view()), {std::shared_ptr<void>(), output.view().data}}});
  if (!request.output.empty()) formats::write_arrays(request.output, arrays);
  for (const auto& [name, array] : arrays)
    fmt::print("{}: {}{}\n", name, describe(array.type), first_values(array));
  return kSuccess;
}

}  // namespace opwright::cli
