#include "model/validate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "adaboost_cpp/matrix.hpp"
#include "model/splits.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

constexpr double largest = std::numeric_limits<double>::max();

template <class... Parts>
void expect(bool condition, Parts... parts) {
  require<InvalidModel>(condition, "The model is damaged: ", parts..., ".");
}

template <class T>
void expect_array(const char* name, const std::vector<T>& array, std::size_t size, double low,
                  double high) {
  expect(array.size() == size, "'", name, "' has ", array.size(), " entries and should have ",
         size);
  for (std::size_t i = 0; i < size; ++i)
    expect(array[i] >= low && array[i] <= high, "entry ", i, " of '", name, "' is ", +array[i],
           ", which is out of range");
}

// Returns where the last range ends.
std::size_t expect_ranges(const char* name, const std::vector<std::int32_t>& start,
                          std::size_t ranges) {
  expect_array(name, start, ranges + 1, 0, largest);
  expect(start[0] == 0 && std::ranges::is_sorted(start), "'", name, "' must rise from 0");
  return static_cast<std::size_t>(start.back());
}

bool strictly_ascending(std::span<const std::int32_t> values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

void validate_history(const History& history) {
  const std::size_t rounds = history.rounds();
  const std::size_t classes = history.classes.size();
  const bool regression = history.is_regression();
  expect(rounds > 0, "it has no rounds");
  expect(regression ? classes == 0
                    : classes >= (history.has_votes() ? 1u : 2u) && classes <= max_classes,
         "its algorithm cannot have ", classes, " classes");
  expect(strictly_ascending(history.classes), "'classes' must be strictly ascending");
  const std::size_t weightless = history.weightless.size();
  expect_array("weightless", history.weightless, weightless, 0, static_cast<double>(classes) - 1);
  expect(strictly_ascending(history.weightless), "'weightless' must be strictly ascending");
  expect(regression || classes - weightless >= (history.has_votes() ? 1u : 2u),
         "'weightless' leaves too few classes");
  const bool forest = history.is_forest();
  const std::size_t boosted = forest ? 0 : rounds;
  expect_array("alpha", history.alpha, rounds, forest ? 1 : 1e-200, forest ? 1 : 1e150);
  expect_array("error", history.error, boosted, 0, 1 + 1e-9);
  expect_array("normalizer", history.normalizer, boosted, 0, largest);
  expect_array("temperature", history.temperature, regression ? 0 : boosted, 1e-200, 1e200);
  const std::size_t scored = history.validation_loss.empty() ? 0 : boosted;
  expect_array("validation_loss", history.validation_loss, scored, 0, largest);
  expect_array("validation_error", history.validation_error, scored, 0, 1 + 1e-9);
}

void validate_arrays(std::size_t n_features, const History& history, const Trees& trees) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::size_t nodes = expect_ranges("tree_start", trees.tree_start, history.rounds());
  const auto last_class = static_cast<double>(history.classes.size()) - 1;
  expect_array("feature", trees.feature, nodes, -1, static_cast<double>(n_features) - 1);
  expect_array("threshold", trees.threshold, nodes, -infinity, infinity);
  expect_array("missing_left", trees.missing_left, nodes, 0, 1);
  expect_array("left", trees.left, nodes, -1, largest);
  expect_array("right", trees.right, nodes, -1, largest);
  const double extent = history.algorithm == Algorithm::r2 ? largest
                        : history.has_votes()              ? last_class
                                                           : 1e100;
  expect_array("value", trees.value, nodes * history.value_width(),
               history.has_votes() ? 0 : -extent, extent);
  expect_array("categories", trees.categories,
               expect_ranges("category_start", trees.category_start, nodes), 0, max_category);
  expect_array("gain", trees.gain, nodes, 0, 1e100);
  expect_array("weight", trees.weight, nodes, 0, 1e100);
  expect_array("rows", trees.rows, nodes, 0, largest);
  expect_array("cover", trees.cover, trees.cover.empty() ? 0 : nodes, 0, 1e100);
  expect_array("deviation", trees.deviation, history.is_regression() ? nodes : 0, 0, largest);
  const std::size_t shares = expect_ranges("class_start", trees.class_start, nodes);
  expect_array("class_index", trees.class_index, shares, 0, last_class);
  expect_array("class_share", trees.class_share, shares, 0, 1 + 1e-9);
  for (const double value : trees.value)
    expect(!history.has_votes() || value == std::floor(value), "'value' has ", value,
           ", which is no class");
}

void validate_weightless(const History& history, const Trees& trees) {
  const auto expect_weighted = [&](std::int32_t position) {
    expect(!std::ranges::binary_search(history.weightless, position), "a leaf has class ", position,
           ", which is in 'weightless'");
  };
  for (const std::int32_t position : trees.class_index) expect_weighted(position);
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (trees.feature[node] < 0) expect_weighted(static_cast<std::int32_t>(trees.value[node]));
}

void validate_class_shares(const Trees& trees) {
  for (std::size_t node = 0; node < trees.feature.size(); ++node) {
    const std::int32_t begin = trees.class_start[node];
    const std::int32_t end = trees.class_start[node + 1];
    const double total =
        std::accumulate(trees.class_share.begin() + begin, trees.class_share.begin() + end, 0.0);
    expect(trees.feature[node] >= 0 || std::abs(total - 1) < 1e-9,
           "the entries of 'class_share' for node ", node, " add up to ", total, " and not to 1");
  }
}

// Children come after their parents, and all but the root have one parent: so there is no cycle.
void validate_tree(const Trees& trees, std::size_t tree, std::vector<bool>& has_parent) {
  const std::int32_t root = trees.tree_start[tree];
  const std::int32_t size = trees.tree_start[tree + 1] - root;
  expect(size > 0, "tree ", tree, " is empty");
  has_parent.assign(static_cast<std::size_t>(size), false);
  for (std::int32_t own = 0; own < size; ++own) {
    const std::int32_t node = root + own;
    const bool leaf = trees.feature[node] < 0;
    expect(own == 0 || has_parent[own], "node ", own, " of tree ", tree, " has no parent");
    for (const std::int32_t child : {trees.left[node], trees.right[node]}) {
      expect(leaf ? child == -1 : child > own && child < size && !has_parent[child], "node ", own,
             " of tree ", tree, " cannot have the child ", child);
      if (!leaf) has_parent[child] = true;
    }
    const auto categories = categories_of(trees, node);
    expect(categories.empty() ||
               (!leaf && !trees.missing_left[node] && strictly_ascending(categories)),
           "node ", own, " of tree ", tree, " has a bad list of categories");
  }
}

}  // namespace

void validate(std::size_t n_features, const History& history, const Trees& trees) {
  expect(n_features >= 1 && n_features <= max_columns, "it cannot have ", n_features, " features");
  validate_history(history);
  validate_arrays(n_features, history, trees);
  if (history.has_votes() && !history.weightless.empty()) validate_weightless(history, trees);
  if (history.algorithm == Algorithm::forest) validate_class_shares(trees);
  std::vector<bool> has_parent;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) validate_tree(trees, tree, has_parent);
}

}  // namespace adaboost_cpp
