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
constexpr double infinity = std::numeric_limits<double>::infinity();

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

template <class T>
void expect_optional(const char* name, const std::vector<T>& array, std::size_t size, double low,
                     double high) {
  expect_array(name, array, array.empty() ? 0 : size, low, high);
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

// Gradient boosting's form.
bool is_scalar_sum(const Form& form) {
  return form.leaf == LeafKind::scalar && form.aggregation == Aggregation::sum;
}

bool is_possible(const Form& form) {
  const bool raw = form.decision_scale == DecisionScale::raw;
  const bool sum = form.aggregation == Aggregation::sum;
  if (form.task == Task::regression)
    return form.leaf == LeafKind::scalar && raw &&
           (form.link == Link::identity || (sum && form.link == Link::log));
  if (form.leaf == LeafKind::shares)
    return form.aggregation == Aggregation::mean && form.link == Link::identity && raw;
  return sum && (form.link == Link::logit || form.link == Link::half_logit) &&
         (raw || form.leaf != LeafKind::scalar);
}

void validate_classes(const History& history) {
  const std::size_t classes = history.classes.size();
  const std::size_t fewest = history.has_votes() ? 1 : 2;
  const bool regression = history.is_regression();
  expect(regression ? classes == 0 : classes >= fewest && classes <= max_classes,
         "its form cannot have ", classes, " classes");
  expect(strictly_ascending(history.classes), "'classes' must be strictly ascending");
  const std::size_t weightless = history.weightless.size();
  expect_array("weightless", history.weightless, weightless, 0, static_cast<double>(classes) - 1);
  expect(strictly_ascending(history.weightless), "'weightless' must be strictly ascending");
  expect(regression || classes - weightless >= fewest, "'weightless' leaves too few classes");
}

void validate_history(const History& history) {
  const Form& form = history.form;
  const std::size_t rounds = history.rounds();
  expect(rounds > 0, "it has no rounds");
  expect(is_possible(form), "the parts of its 'form' do not go together");
  expect(history.loss.size() < 100 &&
             std::ranges::all_of(history.loss, [](char c) { return c >= ' ' && c <= '~'; }),
         "'loss' must be a short name");
  validate_classes(history);
  const bool forest = history.is_forest(), gradients = is_scalar_sum(form);
  expect_optional("base_score", history.base_score, gradients ? history.outputs() : 0, -1e300,
                  1e300);
  expect_array("alpha", history.alpha, rounds,
               forest      ? 1
               : gradients ? 0
                           : 1e-200,
               forest ? 1 : 1e150);
  const std::size_t boosted = forest ? 0 : rounds, reweighted = gradients ? 0 : boosted;
  expect_array("error", history.error, reweighted, 0, 1 + 1e-9);
  expect_array("normalizer", history.normalizer, reweighted, 0, largest);
  const bool has_temperatures =
      !history.is_regression() && !(gradients && history.temperature.empty());
  expect_array("temperature", history.temperature, has_temperatures ? boosted : 0, 1e-200, 1e200);
  expect_optional("validation_loss", history.validation_loss, boosted, gradients ? -infinity : 0,
                  gradients ? infinity : largest);
  const std::size_t scored =
      gradients ? history.validation_error.size() : history.validation_loss.size();
  expect_array("validation_error", history.validation_error, scored ? boosted : 0, 0, 1 + 1e-9);
  expect_optional("train_loss", history.train_loss, boosted, -infinity, infinity);
  expect_optional("validation_score", history.validation_score, boosted, -infinity, infinity);
  expect_optional("oob_loss", history.oob_loss, boosted, -infinity, infinity);
  expect_optional("oob_improvement", history.oob_improvement, boosted, -infinity, infinity);
}

void validate_arrays(std::size_t n_features, const History& history, const Trees& trees) {
  const std::size_t nodes =
      expect_ranges("tree_start", trees.tree_start, history.rounds() * history.trees_per_round());
  const auto last_class = static_cast<double>(history.classes.size()) - 1;
  expect_array("feature", trees.feature, nodes, -1, static_cast<double>(n_features) - 1);
  expect_array("threshold", trees.threshold, nodes, -infinity, infinity);
  expect_array("missing_left", trees.missing_left, nodes, 0, 1);
  expect_array("left", trees.left, nodes, -1, largest);
  expect_array("right", trees.right, nodes, -1, largest);
  const double extent = history.is_median() || is_scalar_sum(history.form) ? largest
                        : history.has_votes()                              ? last_class
                                                                           : 1e100;
  expect_array("value", trees.value, nodes * history.value_width(),
               history.has_votes() ? 0 : -extent, extent);
  expect_array("categories", trees.categories,
               expect_ranges("category_start", trees.category_start, nodes), 0, max_category);
  expect_array("gain", trees.gain, nodes, 0, 1e290);
  expect_array("weight", trees.weight, nodes, 0, 1e100);
  expect_array("rows", trees.rows, nodes, 0, largest);
  expect_optional("cover", trees.cover, nodes, 0, 1e100);
  const bool deviations =
      is_scalar_sum(history.form) ? !trees.deviation.empty() : history.is_regression();
  expect_array("deviation", trees.deviation, deviations ? nodes : 0, 0, largest);
  const std::size_t shares = expect_ranges("class_start", trees.class_start, nodes);
  expect_array("class_index", trees.class_index, shares, 0, last_class);
  expect_array("class_share", trees.class_share, shares, 0, 1 + 1e-9);
  for (const double value : trees.value)
    expect(!history.has_votes() || value == std::floor(value), "'value' has ", value,
           ", which is no class");
}

// Each of the lists that `start` cuts `entries` into must be strictly ascending.
void expect_sorted_lists(const char* name, const std::vector<std::int32_t>& start,
                         std::span<const std::int32_t> entries) {
  for (std::size_t k = 0; k + 1 < start.size(); ++k)
    expect(strictly_ascending(entries.first(start[k + 1]).subspan(start[k])), "list ", k, " of '",
           name, "' must be strictly ascending");
}

void validate_encodings(std::size_t n_features, const Trees& trees) {
  const std::size_t count = trees.encoding_feature.size();
  const std::size_t entries = expect_ranges("encoding_start", trees.encoding_start, count);
  expect_array("encoding_feature", trees.encoding_feature, count, 0, double(n_features) - 1);
  expect_array("encoding_default", trees.encoding_default, count, -largest, largest);
  expect_array("encoding_categories", trees.encoding_categories, entries, 0, max_category);
  expect_array("encoding_values", trees.encoding_values, entries, -largest, largest);
  expect_sorted_lists("encoding_categories", trees.encoding_start, trees.encoding_categories);
  expect_optional("encoding", trees.encoding, trees.feature.size(), -1, double(count) - 1);
  for (std::size_t node = 0; node < trees.encoding.size(); ++node)
    if (const std::int32_t own = trees.encoding[node]; own >= 0)
      expect(trees.encoding_feature[own] == trees.feature[node] && !is_categorical(trees, node),
             "node ", node, " cannot have the 'encoding' ", own);
}

void validate_levels(std::size_t n_features, const Trees& trees) {
  const std::size_t count = trees.level_feature.size();
  const std::size_t entries = expect_ranges("level_start", trees.level_start, count);
  expect_array("level_feature", trees.level_feature, count, 0, double(n_features) - 1);
  expect(strictly_ascending(trees.level_feature), "'level_feature' must be strictly ascending");
  expect_array("levels", trees.levels, entries, -1, max_category);
  expect_array("level_share", trees.level_share, entries, 0, 1 + 1e-9);
  expect_sorted_lists("levels", trees.level_start, trees.levels);
}

// No sum of leaves may overflow.
void validate_reach(const History& history, const Trees& trees) {
  double reach = 0;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    double most = 0;
    for (std::int32_t node = trees.tree_start[tree]; node < trees.tree_start[tree + 1]; ++node)
      most = std::max(most, std::abs(trees.value[node]));
    reach += most * history.alpha[tree / history.trees_per_round()];
  }
  expect(reach <= 1e305, "the entries of 'value' could add up to ", reach);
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

// The most that a weightless class could score must not pass the least that some other class must.
void validate_weightless_scores(const History& history, const Trees& trees) {
  const std::size_t width = history.value_width(), per_round = history.trees_per_round();
  std::vector<double> least = history.base_score;
  least.resize(history.outputs());
  std::vector<double> most = least;
  for (std::size_t tree = 0; tree < trees.count(); ++tree)
    for (std::size_t k = 0; k < width; ++k) {
      double low = HUGE_VAL, high = -HUGE_VAL;
      for (std::int32_t node = trees.tree_start[tree]; node < trees.tree_start[tree + 1]; ++node) {
        if (trees.feature[node] >= 0) continue;
        const double amount = history.alpha[tree / per_round] * trees.value[node * width + k];
        low = std::min(low, amount);
        high = std::max(high, amount);
      }
      least[tree % per_round + k] += low;
      most[tree % per_round + k] += high;
    }
  for (const std::int32_t position : history.weightless) least[position] = -HUGE_VAL;
  const double floor = std::ranges::max(least);
  for (const std::int32_t position : history.weightless)
    expect(most[position] <= floor, "class ", position, " could win, but is in 'weightless'");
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
  const std::int32_t size = count_nodes(trees, tree);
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
  if (history.form.leaf == LeafKind::shares) validate_class_shares(trees);
  if (is_scalar_sum(history.form)) validate_reach(history, trees);
  validate_encodings(n_features, trees);
  validate_levels(n_features, trees);
  std::vector<bool> has_parent;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) validate_tree(trees, tree, has_parent);
  if (!history.has_votes() && !history.weightless.empty())
    validate_weightless_scores(history, trees);
}

}  // namespace adaboost_cpp
