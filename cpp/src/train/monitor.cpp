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
      thermometer_(examples, options, distinct) {
  if (extras.validation)
    validation_.emplace(*extras.validation, history, options.sampling == Sampling::balanced,
                        threads);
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
  double temperature = thermometer_.add_round(history_, learner);
  if (validation_) {
    const Validation::Result result =
        validation_->add_round(find_leaves, values, history_.alpha.back(), temperature);
    history_.validation_loss.push_back(result.loss);
    history_.validation_error.push_back(result.error);
    temperature = result.temperature;
  }
  if (options_.calibration == Calibration::logit) temperature = 1;
  if (options_.calibration == Calibration::sklearn)
    temperature = sklearn_temperature(history_, total_alpha_);
  history_.temperature.push_back(temperature);
}

bool Monitor::has_stalled() {
  const std::vector<double>& scores =
      options_.scoring == Scoring::loss ? history_.validation_loss : history_.validation_error;
  if (scores.back() < scores[best_round_] * (1 - 1e-9)) best_round_ = scores.size() - 1;
  return scores.size() - best_round_ > std::size_t(options_.n_iter_no_change);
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
