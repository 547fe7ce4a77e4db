// Watches gradient boosting: scores the validation rows after each round, and decides when to stop.
#pragma once

#include <optional>
#include <vector>

#include "objective/gradient_boosting.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

class LossMonitor {
 public:
  /// Listens to `objective`, and reads each round's trees from `trees`.
  LossMonitor(GradientBoosting& objective, const Trees& trees, const Examples& examples,
              const Options& options, const Extras& extras, std::size_t n_features,
              History& history, Threads& threads);

  LossMonitor(const LossMonitor&) = delete;

  /// For the history's last round.
  std::optional<StopReason> observe();
  /// Cuts the history back to its best round, if the options ask for that.
  void finish();

 private:
  // Over the validation rows: weighted losses, weighted errors, and weights.
  struct Totals {
    double sums[3] = {};
    void operator+=(const Totals& other);
  };

  void read_rows(const Dataset& data);
  /// Adds the trees of the round that the history is about to get, and queues the rows' totals.
  void score(const Trees& trees, double alpha);
  void record();
  Totals evaluate(std::size_t begin, std::size_t count);
  double area_under_curve();
  bool has_stalled();

  const GradientBoosting& objective_;
  Reducer& reducer_;
  const Options& options_;
  const Extras& extras_;
  History& history_;
  Threads& threads_;
  std::size_t outputs_, size_ = 0;
  std::optional<Reader> reader_;
  std::vector<double> targets_, weights_;
  std::vector<double> scores_, residuals_, curvatures_;  ///< Output after output.
  std::vector<double> all_targets_, all_weights_;        ///< For the AUC: those of all shards.
  Totals totals_;
  std::size_t best_round_ = 0;
  std::vector<double> recent_;  ///< The last rounds' scores, for scikit-learn's stopping rule.
};

}  // namespace adaboost_cpp
