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

// For vector leaves. The one score f of two classes stands for the pair -f / 2, f / 2. A weightless
// class gets the same value in all of a tree's leaves, below every other: so it never wins, and no
// feature moves it.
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

template <class T>
void append(const std::vector<T>& from, std::int32_t begin, std::int32_t end, std::vector<T>& to) {
  if (!from.empty()) to.insert(to.end(), from.begin() + begin, from.begin() + end);
}

// Copies nodes of scalar leaves, as a new tree.
void append_nodes(const Trees& from, std::int32_t begin, std::int32_t end, Trees& to) {
  for (const auto array :
       {&Trees::feature, &Trees::left, &Trees::right, &Trees::encoding, &Trees::rows})
    append(from.*array, begin, end, to.*array);
  for (const auto array : {&Trees::threshold, &Trees::value, &Trees::gain, &Trees::weight,
                           &Trees::cover, &Trees::deviation})
    append(from.*array, begin, end, to.*array);
  append(from.missing_left, begin, end, to.missing_left);
  to.class_start.resize(to.feature.size() + 1, to.class_start.back());
  to.tree_start.push_back(static_cast<std::int32_t>(to.feature.size()));
}

void append_tree(const Trees& from, std::size_t tree, Trees& to) {
  append_nodes(from, from.tree_start[tree], from.tree_start[tree + 1], to);
  for (std::int32_t node = from.tree_start[tree]; node < from.tree_start[tree + 1]; ++node) {
    append(from.categories, from.category_start[node], from.category_start[node + 1],
           to.categories);
    to.category_start.push_back(static_cast<std::int32_t>(to.categories.size()));
  }
}

// The root of a tree, made into a leaf.
void append_leaf(const Trees& from, std::size_t tree, double value, Trees& to) {
  append_nodes(from, from.tree_start[tree], from.tree_start[tree] + 1, to);
  to.category_start.push_back(to.category_start.back());
  to.feature.back() = to.left.back() = to.right.back() = -1;
  if (!to.encoding.empty()) to.encoding.back() = -1;
  to.threshold.back() = to.gain.back() = 0;
  to.missing_left.back() = 0;
  to.value.back() = value;
}

// For scalar leaves, whose rounds have a tree per output. The one score f of two classes stands for
// the pair 0, f. A weightless class gets lone leaves, below every other class's.
void move_trees(const Model& model, const Positions& from, const Positions& to, History& history,
                Trees& trees) {
  const Trees& old = model.trees();
  const std::size_t old_width = model.history().outputs(), width = history.outputs();
  // By class: its output in the old model, or one of these.
  constexpr std::int32_t zero = -1, lowest = -2;
  Positions source(history.classes.size(), lowest);
  for (std::size_t k = 0; k < to.size(); ++k)
    source[to[k]] = old_width > 1 ? from[k] : k ? 0 : zero;
  if (width == 1) {
    for (std::size_t tree = from[0]; source[0] != zero && tree < old.count(); tree += old_width)
      require(old.feature[old.tree_start[tree]] < 0 && old.value[old.tree_start[tree]] == 0,
              "The model was not trained on two classes.");
    source = {source[1]};
  }

  std::vector<double> base = model.history().base_score;
  base.resize(old_width);
  const double least_base = 2 * std::min(std::ranges::min(base), 0.0) - 1;
  history.base_score.clear();
  for (const std::int32_t own : source)
    history.base_score.push_back(own >= 0 ? base[own] : own == zero ? 0 : least_base);

  trees.keep(0, 1);
  for (std::size_t first = 0; first < old.count(); first += old_width) {
    const double least = *std::min_element(old.value.begin() + old.tree_start[first],
                                           old.value.begin() + old.tree_start[first + old_width]);
    for (const std::int32_t own : source)
      if (own >= 0)
        append_tree(old, first + own, trees);
      else
        append_leaf(old, first, own == zero ? 0 : std::min(least, 0.0), trees);
  }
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
  else if (history.form.leaf == LeafKind::scalar)
    move_trees(model, from, to, history, trees);
  else
    trees.value = moved_scores(trees, from, model.history().outputs(), to, history.outputs());
  return {model.n_features(), std::move(history), std::move(trees)};
}

}  // namespace adaboost_cpp
