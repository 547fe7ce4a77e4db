#include "train/temperature.hpp"

#include <algorithm>
#include <cmath>

#include "objective/objective.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

// A table with a handful of distinct rows is more often a large one with repeats than a tiny one.
constexpr double extra_rows = 30;

// Resampling alone makes up to `ordinary_copies` of a row. With `telling_copies` more, half of the
// new rows are taken to be known ones.
constexpr double ordinary_copies = 4;
constexpr double telling_copies = 12;

// The splits per row, to the power 2/3, that a foreign learner's edge of 1 stands for.
constexpr double foreign_noise = 0.095;

// SAMME.R gives a pure leaf a score of 18, whether it holds most of the weight or next to none.
constexpr double ordinary_lead = 4;

// With many classes, SAMME.R's temperature may rise for the sake of the rare ones only by these
// factors, over the training rows' best and over the formula's. New rows do fall into pure leaves.
constexpr double leeway_for_rare_classes = 1.5;
constexpr double most_over_formula = 4;

struct Constants {
  double progress, noise, class_exponent;
};

Constants constants_of(Algorithm algorithm, bool foreign) {
  if (foreign) return {0.91, 0.41, 0.44};
  if (algorithm == Algorithm::real) return {1.15, 2.6, 0.59};
  if (algorithm == Algorithm::gentle) return {0.85, 3.6, 0.55};
  if (algorithm == Algorithm::logit) return {0.73, 2.9, 0.62};
  if (algorithm == Algorithm::samme_r) return {0.95, 2.9, 0.27};
  return {0.94, 5.4, 0.76};
}

double power(double base, double exponent) {
  return base > 0 ? portable_exp(exponent * portable_log(base)) : 0;
}

// The chance that a new row is not one of the known ones.
double share_of_new_rows(const DistinctRows& distinct) {
  const double copies = distinct.observations / static_cast<double>(distinct.rows);
  const double excess = std::max(copies - ordinary_copies, 0.0) / telling_copies;
  return 1 / (1 + excess * excess);
}

// Such a learner's alpha is arbitrary, and says nothing about the odds.
bool is_one_perfect_learner(const History& history) {
  return history.rounds() == 1 && history.error[0] == 0;
}

// Read from the history, because a continued fit may have changed it.
double last_learning_rate(const History& history) {
  const double error = history.error.back();
  if (error == 0) return 1;
  if (!history.has_votes()) return history.alpha.back();
  const auto rivals = static_cast<double>(history.classes.size() - 1);
  return 2 * history.alpha.back() / (portable_log((1 - error) / error) + portable_log(rivals));
}

// A leaf's lead is the range of its scores. Returns as much of the widest one as the round's change
// in loss bears out.
double trusted_lead(double lead, const History& history) {
  if (lead <= ordinary_lead) return lead;
  const double change = std::abs(portable_log(std::max(history.normalizer.back(), 1e-300)));
  return ordinary_lead +
         (lead - ordinary_lead) * std::sqrt(std::min(change / history.alpha.back(), 1.0));
}

}  // namespace

TemperatureEstimator::TemperatureEstimator(const Examples& examples, const Options& options,
                                           const History& kind, const ClassShares& classes,
                                           std::optional<DistinctRows> distinct)
    : classes_(static_cast<double>(examples.classes.size())),
      effective_classes_(classes.effective_classes(true)) {
  if (distinct && classes_ > 1) {
    const auto rows = static_cast<double>(distinct->rows);
    const double mixed = (static_cast<double>(distinct->labelled) - rows) / (classes_ - 1);
    const double unmixed_share = 1 - mixed / (rows + 1);
    rows_ = rows + extra_rows;
    const double unseen = share_of_new_rows(*distinct);
    evidence_ = std::min(rows / unseen, distinct->observations) + extra_rows;
    memorable_ = unmixed_share * unmixed_share * unseen;
  }
  if (options.algorithm == Algorithm::samme_r && classes_ > 2)
    training_loss_.emplace(examples, options.sampling == Sampling::balanced);
  if (classes.rare_share > 0) rate_matcher_.emplace(examples, kind, classes);
}

TemperatureEstimate TemperatureEstimator::add_round(const History& history, Fitted& learner) {
  if (classes_ == 1) return {1};
  const double alpha = history.alpha.back();
  const double lead = history.has_votes() ? 1 : leads_of(learner).widest;
  const auto splits = static_cast<double>(learner.leaves.size() - 1);
  const double rate = last_learning_rate(history);
  // This is the rate after one round, and tends to 1.
  const double progress = (total_rate_ + rate) / (total_rate_ + 1);
  total_rate_ += rate;
  total_step_ += alpha * lead;
  const double step = alpha * trusted_lead(lead, history);
  trusted_step_ += step;
  noise_ += step * noise_per_step(splits, history.error.back());
  const double formula = from_formula(history, progress, splits);
  TemperatureEstimate estimate{formula};
  if (rate_matcher_) {
    const double noise = noise_ * (rows_ ? memorable_ : foreign_noise);
    estimate = rate_matcher_->add_round(
        learner, alpha, {trusted_step_, noise, lead > ordinary_lead}, estimate.temperature);
  }
  if (!training_loss_ || is_one_perfect_learner(history)) return estimate;
  training_loss_->add_round(learner, alpha);
  const double leeway = rate_matcher_ ? leeway_for_rare_classes : 1;
  const double bounded = std::min(estimate.temperature, most_over_formula * formula);
  const double capped = leeway * training_loss_->cap(bounded / leeway);
  if (rate_matcher_)
    estimate.rare.gap += estimate.rare.slope * portable_log(capped / estimate.temperature);
  estimate.temperature = capped;
  return estimate;
}

double TemperatureEstimator::from_formula(const History& history, double progress,
                                          double splits) const {
  if (is_one_perfect_learner(history))
    return portable_log(odds_of_perfect_learner(splits)) / (2 * total_step_);
  const Constants constants = constants_of(history.algorithm, !rows_);
  const double noise = memorable_ * noise_ / power(effective_classes_, constants.class_exponent);
  const double scale = memorable_ * constants.progress + (1 - memorable_);
  return 1 / (scale * progress + constants.noise * noise);
}

// A flexible learner keeps its edge over guessing, so the edge can stand in for the splits.
double TemperatureEstimator::noise_per_step(double splits, double error) const {
  return rows_ ? power(splits / *rows_, 2.0 / 3)
               : std::max(1 - error * classes_ / (classes_ - 1), 0.0);
}

double TemperatureEstimator::odds_of_perfect_learner(double splits) const {
  const double rows_per_split = rows_ ? evidence_ / std::max(splits, 1.0) : 20;
  return 1 + 0.025 * (classes_ - 1) * rows_per_split * rows_per_split;
}

double sklearn_temperature(const History& kind, double total_alpha) {
  const auto classes = static_cast<double>(kind.classes.size());
  const bool many_votes = kind.has_votes() && classes > 2;
  return (many_votes ? classes / (2 * (classes - 1) * (classes - 1)) : 1) / total_alpha;
}

}  // namespace adaboost_cpp
