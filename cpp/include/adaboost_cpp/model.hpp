// A trained model: plain parallel arrays behind one validating constructor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "adaboost_cpp/form.hpp"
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

/// All of a model but its trees: what it is, and what training found in each kept round. A forest
/// has a round per tree, each with an alpha of 1.
struct History {
  History() = default;
  /// With the algorithm's form, and no rounds.
  explicit History(Algorithm trainer) : algorithm(trainer), form(form_of(trainer)) {}

  // These three only describe the fit. No prediction depends on them.
  Algorithm algorithm = Algorithm::samme;
  std::string loss;  ///< The name of gradient boosting's loss.
  StopReason stop_reason = StopReason::n_estimators;

  Form form;
  std::vector<std::int32_t> classes;  ///< The labels, ascending. Empty for regression.
  /// The positions in `classes`, ascending, of those that had no training weight. They have the
  /// probability 0, and are never predicted.
  std::vector<std::int32_t> weightless;
  /// One per output, added to the sum of the trees. Empty for zeros.
  std::vector<double> base_score;

  /// The weight of a round's trees. For samme it is half of scikit-learn's, and for gradient
  /// boosting the learning rate.
  std::vector<double> alpha;
  // Each of the rest has one entry per round, or none.
  std::vector<double> error;       ///< AdaBoost's weighted error.
  std::vector<double> normalizer;  ///< AdaBoost's sum of the new weights.
  /// Multiplies the raw scores, for the probabilities of the model that ends there. Empty for 1.
  std::vector<double> temperature;
  std::vector<double> train_loss;
  std::vector<double> validation_loss;
  std::vector<double> validation_error;
  std::vector<double> validation_score;  ///< Whatever early stopping watched.
  std::vector<double> oob_loss;          ///< On the rows that the round did not draw.
  std::vector<double> oob_improvement;

  std::size_t rounds() const { return alpha.size(); }
  bool is_regression() const { return form.task == Task::regression; }
  bool is_forest() const { return form.aggregation == Aggregation::mean; }
  bool is_median() const { return form.aggregation == Aggregation::median; }
  /// Whether a leaf's value is the position of a class in `classes`.
  bool has_votes() const { return form.leaf == LeafKind::vote || form.leaf == LeafKind::shares; }
  /// Columns of the raw score: one for regression and for two classes, else one per class.
  std::size_t outputs() const { return classes.size() > 2 ? classes.size() : 1; }
  /// Values per node.
  std::size_t value_width() const { return form.leaf == LeafKind::vector ? outputs() : 1; }
  std::size_t trees_per_round() const { return form.leaf == LeafKind::scalar ? outputs() : 1; }
  /// Drops all but the first rounds.
  void keep(std::size_t count);

  /// Calls `visit(name, array)` on each array of `self`.
  template <class Self, class Visit>
  static void each_array(Self& self, Visit&& visit) {
    visit("classes", self.classes);
    visit("weightless", self.weightless);
    visit("base_score", self.base_score);
    each_round_array(self, visit);
  }

  /// The same for the arrays that have an entry per round.
  template <class Self, class Visit>
  static void each_round_array(Self& self, Visit&& visit) {
    visit("alpha", self.alpha);
    visit("error", self.error);
    visit("normalizer", self.normalizer);
    visit("temperature", self.temperature);
    visit("train_loss", self.train_loss);
    visit("validation_loss", self.validation_loss);
    visit("validation_error", self.validation_error);
    visit("validation_score", self.validation_score);
    visit("oob_loss", self.oob_loss);
    visit("oob_improvement", self.oob_improvement);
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

  /// Per node, or empty: -1, or the encoding that turns the feature's value into the number that is
  /// compared with the threshold. An encoding is a table from categories to numbers.
  std::vector<std::int32_t> encoding;
  std::vector<std::int32_t> encoding_feature;  ///< Per encoding.
  std::vector<double> encoding_default;        ///< Per encoding: for any other or missing value.
  std::vector<std::int32_t> encoding_start{0};
  std::vector<std::int32_t> encoding_categories;  ///< Ascending within an encoding.
  std::vector<double> encoding_values;

  // What training saw. Prediction reads only a forest's class shares.
  std::vector<double> gain;        ///< The split's drop in impurity; see `feature_importances`.
  std::vector<double> weight;      ///< The node's share of its round's weight.
  std::vector<std::int32_t> rows;  ///< The number of rows in the node.
  /// The node's share of the training rows, by the caller's weights: what explanations average
  /// over. May be empty, as it is for forests and regression; `weight` then stands in.
  std::vector<double> cover;
  /// Per node, or empty: the standard deviation of a leaf's targets.
  std::vector<double> deviation;
  std::vector<std::int32_t> class_start{0};  ///< The classes in each voting leaf.
  std::vector<std::int32_t> class_index;
  std::vector<double> class_share;
  /// For some features, ascending: their common categories, ascending, with their shares of the
  /// training rows. The level -1 stands for missing values. Boosted stumps also list it for
  /// features of numbers.
  std::vector<std::int32_t> level_feature;
  std::vector<std::int32_t> level_start{0};
  std::vector<std::int32_t> levels;
  std::vector<double> level_share;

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
    visit("encoding", self.encoding);
    visit("encoding_feature", self.encoding_feature);
    visit("encoding_default", self.encoding_default);
    visit("encoding_start", self.encoding_start);
    visit("encoding_categories", self.encoding_categories);
    visit("encoding_values", self.encoding_values);
    visit("gain", self.gain);
    visit("weight", self.weight);
    visit("rows", self.rows);
    visit("cover", self.cover);
    visit("deviation", self.deviation);
    visit("class_start", self.class_start);
    visit("class_index", self.class_index);
    visit("class_share", self.class_share);
    visit("level_feature", self.level_feature);
    visit("level_start", self.level_start);
    visit("levels", self.levels);
    visit("level_share", self.level_share);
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
  /// Each feature's share of the gain. Where trees add up scores, gains must be comparable between
  /// trees; elsewhere, a feature's shares within the trees are averaged with the trees' weights.
  std::vector<double> feature_importances() const;

 private:
  std::size_t n_features_;
  std::shared_ptr<const History> history_;
  std::shared_ptr<const Trees> trees_;
};

}  // namespace adaboost_cpp
