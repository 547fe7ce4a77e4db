#include "explain/step_functions.hpp"

#include <algorithm>
#include <span>

namespace adaboost_cpp {
namespace {

std::size_t step_of(const StepFunction& function, double value) {
  const double* marks = function.marks.data();
  const std::size_t count = function.marks.size();
  std::size_t below = 0;
  for (std::size_t size = count; size > 1; size -= size / 2)
    below += marks[below + size / 2] < value ? size / 2 : 0;
  below += marks[below] < value;
  if (function.categorical && below < count && marks[below] != value) below = count;
  return value == value ? below : count + 1;
}

// With d the left leaf less the right, a stump less its mean is d where a row goes left, minus d
// times the left share everywhere.
StepFunction merge(const TreeSum& model, std::span<const std::size_t> roots) {
  StepFunction function{std::size_t(model.trees().feature[roots[0]]),
                        is_categorical(model.trees(), roots[0]),
                        {},
                        {}};
  std::vector<double>& marks = function.marks;
  for (const std::size_t root : roots)
    each_mark(model.trees(), root, [&](double mark) { marks.push_back(mark); });
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());

  const std::size_t outputs = model.outputs();
  std::vector<double>& values = function.values;
  values.resize((marks.size() + 2) * outputs);
  std::vector<double> mean(outputs);
  for (const std::size_t root : roots) {
    const auto add_difference = [&](double* to, double factor) {
      model.each_amount(model.child(root, root, true),
                        [&](std::size_t k, double amount) { to[k] += factor * amount; });
      model.each_amount(model.child(root, root, false),
                        [&](std::size_t k, double amount) { to[k] -= factor * amount; });
    };
    each_mark(model.trees(), root,
              [&](double mark) { add_difference(&values[step_of(function, mark) * outputs], 1); });
    if (model.trees().missing_left[root]) add_difference(&values[(marks.size() + 1) * outputs], 1);
    add_difference(mean.data(), model.share(root, root, true));
  }
  // What goes left at one threshold also holds for all lower values.
  for (std::size_t i = marks.size() * outputs; !function.categorical && i-- > 0;)
    values[i] += values[i + outputs];
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= mean[i % outputs];
  return function;
}

}  // namespace

std::vector<StepFunction> merge_stumps(const TreeSum& model, std::vector<std::size_t> roots) {
  const auto key = [&](std::size_t root) {
    return std::pair(model.trees().feature[root], is_categorical(model.trees(), root));
  };
  std::ranges::stable_sort(roots, {}, key);
  std::vector<StepFunction> functions;
  for (auto first = roots.begin(); first != roots.end();) {
    const auto last = std::ranges::upper_bound(first, roots.end(), key(*first), {}, key);
    functions.push_back(merge(model, {std::exchange(first, last), last}));
  }
  return functions;
}

void add_steps(const TreeSum& model, const std::vector<StepFunction>& functions,
               const Reader& reader, std::size_t begin, std::size_t end, double* out) {
  const std::size_t outputs = model.outputs();
  const std::size_t row_size = model.features() * outputs;
  reader.with_cells([&](auto cell) {
    for (const StepFunction& function : functions)
      for (std::size_t row = begin; row < end; ++row) {
        const double* step =
            &function.values[step_of(function, cell(row, function.feature)) * outputs];
        double* own = out + row * row_size + function.feature * outputs;
        own[0] += step[0];
        for (std::size_t k = 1; k < outputs; ++k) own[k] += step[k];
      }
  });
}

}  // namespace adaboost_cpp
