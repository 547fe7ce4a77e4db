// A trained model: plain parallel arrays behind one validating constructor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "adaboost_cpp/options.hpp"

namespace adaboost_cpp {

enum class StopReason {
  n_estimators,           ///< Every round ran.
  perfect_learner,        ///< The last learner makes no error.
  no_better_than_chance,  ///< The next learner was dropped.
  zero_training_error,    ///< Asked for by `stop_at_zero_error`.
  weight_overflow,        ///< The rows' weights would leave the range of a double.
  early_stopping,         ///< Cut back to the best round on the validation rows.
  best_prefix,            ///< Cut back because later rounds made the training error worse.
  truncated,              ///< Cut back by `truncate`.
};

/// What boosting found, with one entry per kept round. A forest has a round per tree, each with an
/// alpha of 1, and leaves the other arrays by round empty.
struct History {
  Algorithm algorithm = Algorithm::samme;
  StopReason stop_reason = StopReason::n_estimators;
  std::vector<std::int32_t> classes;  ///< The labels, ascending. Empty for regression.
  /// The positions in `classes`, ascending, of those that had no training weight. They have the
  /// probability 0, and are never predicted.
  std::vector<std::int32_t> weightless;

  std::vector<double> alpha;  ///< The learner's weight; for samme, half of scikit-learn's.
  std::vector<double> error;
  std::vector<double> normalizer;
  std::vector<double> temperature;       ///< Of the model that ends there. Empty for regression.
  std::vector<double> validation_loss;   ///< Empty without validation rows.
  std::vector<double> validation_error;  ///< Likewise.

  std::size_t rounds() const { return alpha.size(); }
  bool is_regression() const {
    return algorithm == Algorithm::r2 || algorithm == Algorithm::regression_forest;
  }
  bool is_forest() const { return adaboost_cpp::is_forest(algorithm); }
  /// Whether a leaf's value is the position of a class in `classes`. A forest predicts from
  /// the leaves' `Trees::class_share` instead.
  bool has_votes() const { return algorithm == Algorithm::samme || algorithm == Algorithm::forest; }
  /// Columns of the raw score: one for regression and for two classes, else one per class.
  std::size_t outputs() const { return classes.size() > 2 ? classes.size() : 1; }
  /// Values per node.
  std::size_t value_width() const { return has_votes() ? 1 : outputs(); }
  /// Drops all but the first rounds.
  void keep(std::size_t count);

  /// Calls `visit(name, array)` on each array of `self`.
  template <class Self, class Visit>
  static void each_array(Self& self, Visit&& visit) {
    visit("classes", self.classes);
    visit("weightless", self.weightless);
    visit("alpha", self.alpha);
    visit("error", self.error);
    visit("normalizer", self.normalizer);
    visit("temperature", self.temperature);
    visit("validation_loss", self.validation_loss);
    visit("validation_error", self.validation_error);
  }
};

/// All trees, node after node. An array named `x_start` cuts another into consecutive ranges.
struct Trees {
  std::vector<std::int32_t> tree_start{0};  ///< Each tree's nodes; its root comes first.

  std::vector<std::int32_t> feature;  ///< -1 at a leaf.
  std::vector<double> threshold;      ///< `x <= threshold` goes left.
  std::vector<std::uint8_t> missing_left;
  std::vector<std::int32_t> left;  ///< Counted from the root, and after the parent. -1 at a leaf.
  std::vector<std::int32_t> right;
  std::vector<double> value;  ///< `History::value_width()` per node; zero except at leaves.

  /// A node that has categories sends them left, and any other or missing value right.
  std::vector<std::int32_t> category_start{0};
  std::vector<std::int32_t> categories;  ///< Ascending within a node.

  // What training saw. Prediction reads only a forest's class shares.
  std::vector<double> gain;        ///< The split's drop in impurity, comparable within a tree.
  std::vector<double> weight;      ///< The node's share of its round's weight.
  std::vector<std::int32_t> rows;  ///< The number of rows in the node.
  /// The node's share of the training rows, by the caller's weights: what explanations average
  /// over. May be empty, as it is for forests and regression; `weight` then stands in.
  std::vector<double> cover;
  std::vector<double> deviation;  ///< Per node, for regression: a leaf's standard deviation.
  std::vector<std::int32_t> class_start{0};  ///< The classes in each voting leaf.
  std::vector<std::int32_t> class_index;
  std::vector<double> class_share;

  std::size_t count() const { return tree_start.size() - 1; }
  /// Drops all but the first trees.
  void keep(std::size_t trees, std::size_t value_width);

  /// Calls `visit(name, array)` on each array of `self`.
  template <class Self, class Visit>
  static void each_array(Self& self, Visit&& visit) {
    visit("tree_start", self.tree_start);
    visit("feature", self.feature);
    visit("threshold", self.threshold);
    visit("missing_left", self.missing_left);
    visit("left", self.left);
    visit("right", self.right);
    visit("value", self.value);
    visit("category_start", self.category_start);
    visit("categories", self.categories);
    visit("gain", self.gain);
    visit("weight", self.weight);
    visit("rows", self.rows);
    visit("cover", self.cover);
    visit("deviation", self.deviation);
    visit("class_start", self.class_start);
    visit("class_index", self.class_index);
    visit("class_share", self.class_share);
  }
};

/// Immutable, and cheap to copy.
class Model {
 public:
  /// Throws InvalidModel unless the arrays are consistent and every tree is a tree.
  Model(std::size_t n_features, History history, Trees trees);

  std::size_t n_features() const { return n_features_; }
  const History& history() const { return *history_; }
  const Trees& trees() const { return *trees_; }

  /// The model of the first `rounds` rounds.
  Model truncate(std::size_t rounds) const;
  /// Each feature's share of the gain within a tree, averaged with the trees' weights.
  std::vector<double> feature_importances() const;

 private:
  std::size_t n_features_;
  std::shared_ptr<const History> history_;
  std::shared_ptr<const Trees> trees_;
};

}  // namespace adaboost_cpp
