// What to train. The names and defaults are those of the Python classifier.
#pragma once

#include <cstdint>
#include <limits>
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

enum class Criterion { gini, entropy, error };

enum class Splitter {
  exact,  ///< Every threshold between neighbouring values.
  hist,   ///< The edges of at most `max_bins` weighted quantile bins.
  grid,   ///< `grid_steps` equal steps from a feature's least value to its greatest.
};

enum class Sampling {
  none,
  bootstrap,  ///< Each learner sees rows drawn in proportion to their weights.
  balanced,   ///< Each learner sees equally many rows of each class (RUSBoost).
};

enum class Loss { linear, square, exponential };

enum class Scoring { loss, error };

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
  /// Columns whose values are categories: whole numbers from 0 to `max_category`, or NaN.
  std::vector<int> categorical_features;

  Sampling sampling = Sampling::none;
  double subsample = 1.0;  ///< A share of the rows. A forest's bootstrap may draw more than 1.
  std::uint64_t random_state = 0;

  bool early_stopping = false;  ///< Needs validation rows.
  int n_iter_no_change = 20;
  Scoring scoring = Scoring::loss;
  bool stop_at_zero_error = false;
  Calibration calibration = Calibration::automatic;

  int n_jobs = 0;  ///< 0 for every core that the process may use; -2 for all but one, and so on.
};

}  // namespace adaboost_cpp
