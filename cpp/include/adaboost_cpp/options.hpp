// What to train. The names and defaults are those of Python's AdaBoostClassifier.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace adaboost_cpp {

enum class Algorithm {
  samme,    ///< Discrete AdaBoost (Freund and Schapire 1997; Zhu et al. 2009 for many classes).
  real,     ///< Confidence-rated leaves (Schapire and Singer 1999); AdaBoost.MH for many classes.
  gentle,   ///< Newton steps (Friedman, Hastie and Tibshirani 2000); AdaBoost.MH likewise.
  logit,    ///< LogitBoost (the same paper).
  samme_r,  ///< Leaves hold log probabilities (Zhu et al. 2006).
  r2,       ///< Regression by a weighted median (Drucker 1997).
  forest,   ///< No boosting: the mean class shares of independent trees (Breiman 2001).
  regression_forest,  ///< Likewise, the mean of their leaves' targets.
  gradient_boosting,  ///< Trees fitted to the gradient of a loss (Friedman 2001).
};

constexpr bool is_forest(Algorithm algorithm) {
  return algorithm == Algorithm::forest || algorithm == Algorithm::regression_forest;
}

/// `newton` is for gradient boosting: gains from gradients and hessians, as in LightGBM. With any
/// other, its trees fit the gradient by squared error, as scikit-learn's do.
enum class Criterion { gini, entropy, error, newton };

enum class Splitter {
  exact,  ///< Every threshold between neighbouring values.
  hist,   ///< The edges of at most `max_bins` weighted quantile bins.
  grid,   ///< `grid_steps` equal steps from a feature's least value to its greatest.
};

/// How a node's split is searched for. All find the same split, so forcing one is only of use to
/// tests and benchmarks. A node that the forced method cannot search gets the histogram.
enum class SplitMethod { automatic, histogram, drawn_features, small_node, presorted };

enum class Sampling {
  none,
  bootstrap,  ///< Each learner sees rows drawn in proportion to their weights.
  balanced,   ///< Each learner sees equally many rows of each class (RUSBoost).
  /// Splits are chosen on rows drawn by the size of their gradient, or their weight, and leaves get
  /// their values from all rows.
  gradient,
};

/// How AdaBoost.R2 turns a row's error into its loss.
enum class Loss { linear, square, exponential };

enum class Scoring { loss, error, auc };  ///< `auc` is for gradient boosting.

enum class Calibration {
  automatic,  ///< A temperature fitted on the validation rows, or estimated without them.
  logit,      ///< The plain link: softmax of twice the raw scores.
  sklearn,    ///< scikit-learn's numbers.
};

inline constexpr int max_classes = 10'000;
inline constexpr int max_grid_steps = 250;
inline constexpr int max_category = (1 << 24) - 1;
/// As `max_depth`: stumps, unless `max_leaf_nodes` is set, which is then the only limit.
inline constexpr int auto_depth = std::numeric_limits<int>::min();

struct Options {
  Algorithm algorithm = Algorithm::samme;
  int n_estimators = 50;
  double learning_rate = 1.0;
  Loss loss = Loss::linear;  ///< For r2.

  /// For gradient boosting: one of `gradient_losses()`. Empty for "log_loss" on labels, and
  /// "squared_error" on targets.
  std::string gradient_loss;
  double quantile = 0.9;       ///< For "quantile", and where "huber" turns linear.
  double tweedie_power = 1.5;  ///< From 1 (Poisson) to 2 (gamma).
  double l2_regularization = 0;

  Criterion criterion = Criterion::gini;  ///< logit and regression always use squared error.
  Splitter splitter = Splitter::exact;
  int max_bins = 255;
  int grid_steps = 10;
  int max_depth = auto_depth;  ///< 0 for no limit.
  int max_leaf_nodes = 0;      ///< 0 for no limit; otherwise the best split goes first.
  int min_samples_leaf = 1;
  double min_weight_fraction_leaf = 0;  ///< A leaf's least share of its round's weight, up to 0.5.
  int min_samples_split = 2;
  int max_features = 0;  ///< Features drawn at each node; 0 for all.
  /// The least drop in impurity of a split, times its node's share of the weight.
  double min_impurity_decrease = 0;
  double ccp_alpha = 0;  ///< The price of a leaf in cost-complexity pruning, in the same unit.

  /// Empty, or for each feature: 1 if the prediction must not fall as it rises, -1 if it must not
  /// rise, and else 0. For regression and two classes.
  std::vector<int> monotonic_cst;
  /// Groups of features: those on a path from a root to a leaf must all be in one. The features
  /// that no group names form a group of their own.
  std::vector<std::vector<int>> interaction_cst;
  int max_interacting = 0;  ///< The most different features on such a path; 0 for no limit.
  /// Columns whose values are categories: whole numbers from 0 to `max_category`, or NaN.
  std::vector<int> categorical_features;
  /// Set by the core, where it has encoded categories: the feature that each of the tree learner's
  /// columns stands for, or -1 for a column that no new split may use.
  std::vector<int> input_features;

  Sampling sampling = Sampling::none;
  double subsample = 1.0;  ///< A share of the rows. A forest's bootstrap may draw more than 1.
  std::uint64_t random_state = 0;

  bool early_stopping = false;  ///< Needs validation rows.
  int n_iter_no_change = 20;
  Scoring scoring = Scoring::loss;
  /// For gradient boosting: the least improvement that counts, and whether to stop by
  /// scikit-learn's rule, which keeps every round and not only those up to the best.
  double tol = 0;
  bool keep_late_rounds = false;
  bool stop_at_zero_error = false;
  Calibration calibration = Calibration::automatic;

  SplitMethod split_method = SplitMethod::automatic;
  int n_jobs = 0;  ///< 0 for every core that the process may use; -2 for all but one, and so on.
};

}  // namespace adaboost_cpp
