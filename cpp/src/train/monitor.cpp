#include "train/monitor.hpp"

#include <algorithm>

#include "model/scores.hpp"

namespace adaboost_cpp {

Monitor::Monitor(const Examples& examples, const Options& options, const Extras& extras,
                 std::optional<DistinctRows> distinct, History& history, Threads& threads)
    : examples_(examples),
      options_(options),
      extras_(extras),
      history_(history),
      threads_(threads),
      classes_(examples, options),
      estimator_(examples, options, history, classes_, distinct) {
  if (extras.validation)
    validation_.emplace(*extras.validation, history, classes_,
                        options.sampling == Sampling::balanced, examples.reducer, threads);
}

std::optional<StopReason> Monitor::observe(Fitted& learner,
                                           const Validation::FindLeaves& find_leaves,
                                           const double* values) {
  if (!history_.is_regression()) calibrate(learner, find_leaves, values);
  if (extras_.on_round) extras_.on_round(history_);
  threads_.end_round();
  const bool stalled = options_.early_stopping && has_stalled();
  if (options_.stop_at_zero_error && fits_every_row(learner))
    return StopReason::zero_training_error;
  return stalled ? std::optional(StopReason::early_stopping) : std::nullopt;
}

void Monitor::calibrate(Fitted& learner, const Validation::FindLeaves& find_leaves,
                        const double* values) {
  total_alpha_ += history_.alpha.back();
  const TemperatureEstimate estimate = estimator_.add_round(history_, learner);
  double temperature = estimate.temperature;
  if (validation_) {
    const Validation::Result result =
        validation_->add_round(find_leaves, values, history_.alpha.back(), estimate);
    history_.validation_loss.push_back(result.loss);
    history_.validation_error.push_back(result.error);
    temperature = result.temperature;
  }
  if (options_.calibration == Calibration::logit) temperature = 1;
  if (options_.calibration == Calibration::sklearn)
    temperature = sklearn_temperature(history_, total_alpha_);
  history_.temperature.push_back(temperature);
}

double Monitor::stopping_score(std::size_t round) const {
  // This is 0 with 50 or more rows outside the commonest class.
  const double scarcity = std::max(1 / std::max(validation_->minority_rows(), 1.0) - 1.0 / 50, 0.0);
  double score = history_.validation_loss[round];
  // Until a rare class is predicted for more than a lucky row or two, the error stands still, and
  // only the loss shows gains.
  if (options_.scoring == Scoring::error) {
    const double error = history_.validation_error[round], baseline = validation_->baseline_error();
    score = error < baseline * (1 - 1e-9 - 3 * scarcity) ? error : baseline + score;
  }
  // On a few rows, one of the first rounds often scores best by luck, so those carry a handicap.
  return score * (1 + 12 * scarcity / (1 + static_cast<double>(round + 1) / 20));
}

bool Monitor::has_stalled() {
  const std::size_t last = history_.rounds() - 1;
  if (stopping_score(last) < stopping_score(best_round_) * (1 - 1e-9)) best_round_ = last;
  return last - best_round_ >= std::size_t(options_.n_iter_no_change);
}

bool Monitor::fits_every_row(Fitted& learner) {
  const std::size_t outputs = history_.outputs();
  training_scores_.resize(examples_.size() * outputs);
  std::vector<std::int32_t> leaves(examples_.size());
  for (const Leaf& leaf : learner.leaves)
    for (const Row row : learner.rows.rows(leaf.node))
      leaves[row] = static_cast<std::int32_t>(leaf.node);
  add_leaves(history_, learner.values.data(), leaves.data(), leaves.size(), history_.alpha.back(),
             training_scores_.data());
  const double tolerance = total_alpha_ * score_tolerance;
  return std::ranges::all_of(examples_.all(), [&](Row row) {
    return top_class(training_scores_.data() + row * outputs, history_.classes.size(), tolerance) ==
           examples_.class_of(row);
  });
}

void Monitor::finish() {
  if (!options_.early_stopping || best_round_ + 1 == history_.rounds()) return;
  history_.keep(best_round_ + 1);
  history_.stop_reason = StopReason::early_stopping;
}

}  // namespace adaboost_cpp
