#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

Value swapped(const Value& x) { return x.rank() < 2 ? x : move_axis(x, -1, -2); }

Outputs gemm(const Call& call) {
  const auto scaled = [&](const Value& x, const char* name) {
    const double factor = call.real(name, 1);
    return factor == 1 ? x : cast(widened(x) * factor, x.dtype());
  };
  Value y = scaled(matmul(call.flag("transA") ? swapped(call[0]) : call[0],
                          call.flag("transB") ? swapped(call[1]) : call[1]),
                   "alpha");
  return call.has(2) && call.real("beta", 1) != 0 ? y + scaled(call[2], "beta") : y;
}

Outputs grouped_product(const Call& call) {
  const Value weights = gather(call[1], call[2], 0);
  const Value rows = unsqueeze(call[0], {1, 2});
  Value y = squeeze(matmul(rows, call.flag("transB") ? swapped(weights) : weights), {2});
  return call.has(3) ? y + gather(call[3], call[2], 0) : y;
}

bool has(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

// A tensor with a letter for each axis. Those of an ellipsis get codes below all letters.
struct Term {
  int64_t axis_of(char label) const { return static_cast<int64_t>(labels.find(label)); }
  int64_t size_for(char label) const { return x.size(axis_of(label)); }

  void arrange(const std::string& order) {
    Dims axes;
    for (const char label : order) axes.push_back(axis_of(label));
    x = transpose(x, axes);
    labels = order;
  }

  void sum_out(int64_t axis) {
    x = reduce("ReduceSum", x, {axis}, false);
    labels.erase(axis, 1);
  }

  void keep_only(std::string_view needed) {
    for (int64_t axis = x.rank(); axis-- > 0;) {
      const int64_t first = axis_of(labels[axis]);
      const auto places = [&](int64_t which) {
        return along(indices_to(size_of(x, which)), which, x.rank());
      };
      if (first != axis) x = where(equal(places(first), places(axis)), x, 0);
      if (first != axis || !has(needed, labels[axis])) sum_out(axis);
    }
  }

  Value x;
  std::string labels;
};

// The labels that are not `needed` afterwards are summed over.
Term contracted(Term a, Term b, const std::string& needed) {
  // An axis of size one broadcasts, so the other factor is summed along it on its own.
  std::string kept = needed;
  for (const char label : a.labels) {
    if (has(b.labels, label) && a.size_for(label) != 1 && b.size_for(label) != 1) kept += label;
  }
  a.keep_only(kept);
  b.keep_only(kept);
  std::string batch;
  std::string summed;
  std::string rows;
  std::string columns = b.labels;
  for (const char label : a.labels)
    (!has(b.labels, label) ? rows : has(needed, label) ? batch : summed) += label;
  std::erase_if(columns, [&](char label) { return has(a.labels, label); });
  a.arrange(batch + rows + summed);
  b.arrange(batch + summed + columns);
  const int64_t shared = std::ssize(batch);
  const auto as_matrices = [&](const Value& x, int64_t split) {
    return reshape(x, joined(sizes_of(x, 0, shared),
                             {count_of(x, shared, split), count_of(x, split, x.rank())}));
  };
  const int64_t rows_end = shared + std::ssize(rows);
  const int64_t first_column = shared + std::ssize(summed);
  const Value product = matmul(as_matrices(a.x, rows_end), as_matrices(b.x, first_column));
  return {
      reshape(product, joined(joined(sizes_of(product, 0, shared), sizes_of(a.x, shared, rows_end)),
                              sizes_of(b.x, first_column, b.x.rank()))),
      batch + rows + columns};
}

std::string spelt_out(std::string_view text, int64_t rank) {
  std::string labels(text);
  const size_t ellipsis = labels.find("...");
  if (ellipsis != std::string::npos) labels.erase(ellipsis, 3);
  const int64_t hidden = rank - std::ssize(labels);
  if (!std::ranges::all_of(labels, [](unsigned char each) { return std::isalpha(each) != 0; }) ||
      hidden < 0 || (hidden > 0 && ellipsis == std::string::npos))
    refuse("the term '{}' does not suit {} axes", text, rank);
  for (int64_t back = 0; back < hidden; ++back)
    labels.insert(ellipsis, 1, static_cast<char>(OW_MAX_RANK - back));
  return labels;
}

std::string result_labels(const std::vector<Term>& terms, std::optional<std::string_view> given) {
  std::string all;
  for (const Term& term : terms) all += term.labels;
  std::ranges::sort(all);
  const int64_t hidden = all.empty() ? 0 : std::max(OW_MAX_RANK + 1 - all[0], 0);
  std::string text = "...";
  for (const char label : all) {
    if (label > OW_MAX_RANK && all.find(label) == all.rfind(label)) text += label;
  }
  if (given) text = *given;
  std::string labels = spelt_out(text, std::ssize(text) + (has(text, '.') ? hidden - 3 : 0));
  for (const char label : labels) {
    if (!has(all, label) || labels.find(label) != labels.rfind(label))
      refuse("the result cannot be '{}'", text);
  }
  return labels;
}

Outputs einsum(const Call& call) {
  std::string equation(call.text("equation"));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string factors = equation.substr(0, arrow) + ',';
  if (std::ranges::count(factors, ',') != std::ssize(call.inputs))
    refuse("'{}' does not suit {} inputs", equation, call.inputs.size());
  std::vector<Term> terms;
  for (size_t start = 0; const Value& x : call.tensors()) {
    const size_t end = factors.find(',', start);
    terms.push_back({x, spelt_out(factors.substr(start, end - start), x.rank())});
    start = end + 1;
  }
  const std::string labels =
      result_labels(terms, arrow == std::string::npos
                               ? std::nullopt
                               : std::optional(std::string_view(equation).substr(arrow + 2)));
  Term result = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) {
    std::string needed = labels;
    for (size_t later = i + 1; later < terms.size(); ++later) needed += terms[later].labels;
    result = contracted(result, terms[i], needed);
  }
  result.keep_only(labels);
  result.arrange(labels);
  return result.x;
}

}  // namespace

Translations product_translations() {
  return {{"MatMul", "", [](const Call& call) -> Outputs { return matmul(call[0], call[1]); }},
          {"Gemm", "alpha beta transA transB", gemm},
          {"GroupedMatMul", "transB", grouped_product, "copies the chosen weights"},
          {"Einsum", "equation", einsum},
          {"Det", "", [](const Call& call) -> Outputs { return op("Determinant", {call[0]}); }}};
}

}  // namespace opwright::onnx
