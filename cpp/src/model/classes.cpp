#include "model/classes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

using Positions = std::vector<std::int32_t>;

Positions weighted_positions(const History& history) {
  Positions positions;
  for (std::int32_t k = 0; k < std::ssize(history.classes); ++k)
    if (!std::ranges::binary_search(history.weightless, k)) positions.push_back(k);
  return positions;
}

void move_votes(const Positions& from, const Positions& to, Trees& trees) {
  const auto moved = [&](std::int32_t position) {
    return to[std::size_t(std::ranges::lower_bound(from, position) - from.begin())];
  };
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (trees.feature[node] < 0) trees.value[node] = moved(std::int32_t(trees.value[node]));
  for (std::int32_t& position : trees.class_index) position = moved(position);
}

// The one score f of two classes stands for the pair -f / 2, f / 2. A weightless class gets the
// same value in all of a tree's leaves, below every other: so it never wins, and no feature moves
// it.
std::vector<double> moved_scores(const Trees& trees, const Positions& from, std::size_t old_width,
                                 const Positions& to, std::size_t width) {
  const auto score = [&](std::size_t node, std::size_t k) {
    return old_width == 1 ? trees.value[node] * (k ? 0.5 : -0.5)
                          : trees.value[node * old_width + std::size_t(from[k])];
  };
  std::vector<double> values(trees.feature.size() * width);
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    const auto begin = std::size_t(trees.tree_start[tree]);
    const auto end = std::size_t(trees.tree_start[tree + 1]);
    double largest = 0;
    for (std::size_t node = begin; node < end; ++node)
      for (std::size_t k = 0; k < from.size(); ++k)
        largest = std::max(largest, std::abs(score(node, k)));
    for (std::size_t node = begin; node < end; ++node) {
      if (trees.feature[node] >= 0) continue;
      double* own = &values[node * width];
      if (width == 1) {
        *own = score(node, 1) - score(node, 0);
        continue;
      }
      std::fill_n(own, width, largest > 0 ? -2 * largest : -1);
      for (std::size_t k = 0; k < to.size(); ++k) own[to[k]] = score(node, k);
    }
  }
  return values;
}

}  // namespace

std::vector<std::int32_t> weighted_classes(const History& history) {
  std::vector<std::int32_t> labels = weighted_positions(history);
  for (std::int32_t& entry : labels) entry = history.classes[std::size_t(entry)];
  return labels;
}

Model with_classes(const Model& model, std::vector<std::int32_t> classes,
                   std::vector<std::int32_t> weightless) {
  History history = model.history();
  history.classes = std::move(classes);
  history.weightless = std::move(weightless);
  const Positions from = weighted_positions(model.history()), to = weighted_positions(history);
  require(!from.empty() && from.size() == to.size(), "The model has ", from.size(),
          " classes with weight, and cannot be given ", to.size(), ".");
  Trees trees = model.trees();
  if (history.has_votes())
    move_votes(from, to, trees);
  else
    trees.value = moved_scores(trees, from, model.history().outputs(), to, history.outputs());
  return {model.n_features(), std::move(history), std::move(trees)};
}

}  // namespace adaboost_cpp
