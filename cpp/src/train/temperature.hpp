// Estimates the temperature (the factor from raw scores to probabilities) of each round's model,
// without validation rows.
//
// Raw scores would be half log odds, but for two things. A small learning rate leaves them short
// of that at first. And each tree fits some noise, in proportion to its step and more so the fewer
// rows it has per split. So
//
//   1 / temperature = a * progress + b * noise / classes^c
//   noise = memorable * sum over rounds of step * (splits / rows)^(2/3)
//
// A row that occurs with every label has been seen many times, and cannot be learned by heart.
// `memorable` is the squared share of the (row, other label) pairs that do not occur. As it
// falls to 0, `a` goes to 1: such a table's scores converge to its half log odds.
// Likewise, if the distinct rows each occur many times, new rows will mostly be known ones, and
// `memorable` falls. A few copies of each row, as from resampling, leave it as it is.
//
// Where classes are rare, train/rate_matcher.hpp then corrects the estimate.
//
// benchmarks/temperature.py fits the constants, and judges them on data that it left out.
#pragma once

#include <optional>

#include "adaboost_cpp/model.hpp"
#include "data/distinct.hpp"
#include "data/examples.hpp"
#include "objective/fitted.hpp"
#include "train/rate_matcher.hpp"
#include "train/training_loss.hpp"

namespace adaboost_cpp {

class TemperatureEstimator {
 public:
  /// A foreign learner shows neither its splits nor the rows, and has no `distinct`. `kind` has the
  /// algorithm and the classes; it and `classes` must outlive this.
  TemperatureEstimator(const Examples& examples, const Options& options, const History& kind,
                       const ClassShares& classes, std::optional<DistinctRows> distinct);

  /// Call once a round, with that round last in `history`.
  TemperatureEstimate add_round(const History& history, Fitted& learner);

 private:
  double from_formula(const History& history, double progress, double splits) const;
  double noise_per_step(double splits, double error) const;
  double odds_of_perfect_learner(double splits) const;

  std::optional<double> rows_;
  double evidence_ = 0;  ///< The rows, with as many of their repeats as count.
  double memorable_ = 1;
  double classes_;
  double effective_classes_;  ///< e to the entropy of the classes' sample weights.
  double total_rate_ = 0;
  double total_step_ = 0;
  double trusted_step_ = 0;
  double noise_ = 0;
  std::optional<TrainingLoss> training_loss_;
  std::optional<RateMatcher> rate_matcher_;
};

/// scikit-learn takes the softmax of `decision_function / (K - 1)`.
double sklearn_temperature(const History& kind, double total_alpha);

}  // namespace adaboost_cpp
