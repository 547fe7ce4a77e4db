#include "explain/step_functions.hpp"

#include <algorithm>
#include <span>

namespace adaboost_cpp {
namespace {

std::size_t step_of(const StepFunction& function, double value) {
  const double* marks = function.marks.data();
  const std::size_t count = function.marks.size();
  if (count == 0) return value != value;
  std::size_t below = 0;
  for (std::size_t size = count; size > 1; size -= size / 2)
    below += marks[below + size / 2] < value ? size / 2 : 0;
  below += marks[below] < value;
  if (function.categorical && below < count && marks[below] != value) below = count;
  return value == value ? below : count + 1;
}

// Calls `visit(key, group)` for each run of roots that have the same key.
template <class Key, class Visit>
void each_group(std::span<const std::size_t> roots, Key key, Visit visit) {
  for (auto first = roots.begin(); first != roots.end();) {
    const auto last = std::ranges::upper_bound(first, roots.end(), key(*first), {}, key);
    visit(key(*first), std::span(first, last));
    first = last;
  }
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

// A feature's stumps on sets and on encodings, as one function of its categories. It also has a
// step for each common category that no stump names.
StepFunction merge_categories(const TreeSum& model, std::span<const std::size_t> roots) {
  const Trees& trees = model.trees();
  const std::int32_t feature = trees.feature[roots[0]];
  StepFunction function{std::size_t(feature), true, {}, {}};
  std::vector<double>& marks = function.marks;
  std::vector<std::pair<std::int32_t, StepFunction>> parts;
  each_group(
      roots, [&](std::size_t root) { return encoding_of(trees, root); },
      [&](std::int32_t encoding, auto group) {
        const StepFunction& part = parts.emplace_back(encoding, merge(model, group)).second;
        if (encoding < 0)
          std::ranges::copy(part.marks, std::back_inserter(marks));
        else
          std::ranges::copy(Encoding(trees, encoding).categories, std::back_inserter(marks));
      });
  const auto listed = std::ranges::lower_bound(trees.level_feature, feature);
  if (const auto k = listed - trees.level_feature.begin();
      listed != trees.level_feature.end() && *listed == feature)
    std::copy_if(trees.levels.begin() + trees.level_start[k],
                 trees.levels.begin() + trees.level_start[k + 1], std::back_inserter(marks),
                 [](std::int32_t level) { return level >= 0; });
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());

  const std::size_t outputs = model.outputs();
  function.values.resize((marks.size() + 2) * outputs);
  for (const auto& [encoding, part] : parts)
    for (std::size_t i = 0; i < marks.size() + 2; ++i) {
      const double value = encoded(trees, encoding, i < marks.size() ? marks[i] : -1);
      const double* step = &part.values[step_of(part, value) * outputs];
      for (std::size_t k = 0; k < outputs; ++k) function.values[i * outputs + k] += step[k];
    }
  return function;
}

}  // namespace

std::vector<StepFunction> merge_stumps(const TreeSum& model, std::vector<std::size_t> roots) {
  const Trees& trees = model.trees();
  const auto key = [&](std::size_t root) {
    return std::pair(trees.feature[root],
                     is_categorical(trees, root) || encoding_of(trees, root) >= 0);
  };
  std::ranges::stable_sort(
      roots, {}, [&](std::size_t root) { return std::pair(key(root), encoding_of(trees, root)); });
  std::vector<StepFunction> functions;
  each_group(roots, key, [&](auto own, auto group) {
    functions.push_back(own.second ? merge_categories(model, group) : merge(model, group));
  });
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
