// Watches AdaBoost: records each round's temperature and validation scores, and decides when to
// stop. loss_monitor.hpp does that for gradient boosting.
#pragma once

#include <optional>
#include <vector>

#include "objective/fitted.hpp"
#include "train/temperature.hpp"
#include "train/validation.hpp"

namespace adaboost_cpp {

class Monitor {
 public:
  Monitor(const Examples& examples, const Options& options, const Extras& extras,
          std::optional<DistinctRows> distinct, History& history, Threads& threads);

  /// `find_leaves` and `values` give the learner's output on the validation rows, if there are any.
  std::optional<StopReason> observe(Fitted& learner, const Validation::FindLeaves& find_leaves,
                                    const double* values);
  /// Cuts the history back to its best round, if the options ask for that.
  void finish();

 private:
  void calibrate(Fitted& learner, const Validation::FindLeaves& find_leaves, const double* values);
  double stopping_score(std::size_t round) const;
  bool has_stalled();
  bool fits_every_row(Fitted& learner);

  const Examples& examples_;
  const Options& options_;
  const Extras& extras_;
  History& history_;
  Threads& threads_;
  ClassShares classes_;
  std::optional<Validation> validation_;
  TemperatureEstimator estimator_;
  double total_alpha_ = 0;
  std::size_t best_round_ = 0;
  std::vector<double> training_scores_;
};

}  // namespace adaboost_cpp
