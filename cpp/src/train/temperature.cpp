#include "train/temperature.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "boost/rule.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

// A table with a handful of distinct rows is more often a large one with repeats than a tiny one.
constexpr double extra_rows = 30;

// SAMME.R gives a pure leaf a score of 18, whether it holds most of the weight or next to none.
constexpr double ordinary_lead = 4;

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

double count_effective_classes(const Examples& examples, const Options& options) {
  std::vector<double> totals(examples.classes.size());
  if (options.sampling == Sampling::balanced) return static_cast<double>(totals.size());
  for (std::size_t k = 0; k < totals.size(); ++k)
    for (Row row = examples.class_start[k]; row < examples.class_start[k + 1]; ++row)
      totals[k] += examples.weight_of(row);
  const double total = std::accumulate(totals.begin(), totals.end(), 0.0);
  double product = 1;
  for (const double own : totals)
    if (own > 1e-300 * total) product *= power(own / total, -own / total);
  return product;
}

// Read from the history, because a continued fit may have changed it.
double last_learning_rate(const History& history) {
  const double error = history.error.back();
  if (error == 0) return 1;
  if (!history.has_votes()) return history.alpha.back();
  const auto rivals = static_cast<double>(history.classes.size() - 1);
  return 2 * history.alpha.back() / (portable_log((1 - error) / error) + portable_log(rivals));
}

// Of the widest lead in a leaf, the part that the round's change in loss bears out.
double trusted_lead(double lead, const History& history) {
  if (lead <= ordinary_lead) return lead;
  const double change = std::abs(portable_log(std::max(history.normalizer.back(), 1e-300)));
  return ordinary_lead +
         (lead - ordinary_lead) * std::sqrt(std::min(change / history.alpha.back(), 1.0));
}

}  // namespace

Thermometer::Thermometer(const Examples& examples, const Options& options,
                         std::optional<DistinctRows> distinct)
    : classes_(static_cast<double>(examples.classes.size())),
      effective_classes_(count_effective_classes(examples, options)) {
  if (distinct && classes_ > 1) {
    const auto rows = static_cast<double>(distinct->rows);
    const double mixed = (static_cast<double>(distinct->labelled) - rows) / (classes_ - 1);
    const double unmixed_share = 1 - mixed / (rows + 1);
    rows_ = rows + extra_rows;
    memorable_ = unmixed_share * unmixed_share;
  }
  if (options.algorithm == Algorithm::samme_r && classes_ > 2)
    training_loss_.emplace(examples, options.sampling == Sampling::balanced);
}

double Thermometer::add_round(const History& history, Fitted& learner) {
  if (classes_ == 1) return 1;
  const double alpha = history.alpha.back();
  const double lead = history.has_votes() ? 1 : leads_of(learner).widest;
  const auto splits = static_cast<double>(learner.leaves.size() - 1);
  const double rate = last_learning_rate(history);
  // This is the rate after one round, and tends to 1.
  const double progress = (total_rate_ + rate) / (total_rate_ + 1);
  total_rate_ += rate;
  total_step_ += alpha * lead;
  noise_ += alpha * trusted_lead(lead, history) * noise_per_step(splits, history.error.back());
  if (training_loss_) training_loss_->add_round(learner, alpha);
  // A perfect learner's weight is set to outvote the others, and says nothing about the odds.
  if (history.error.back() == 0)
    return portable_log(odds_of_perfect_learner(splits)) / (2 * total_step_);
  const Constants constants = constants_of(history.algorithm, !rows_);
  const double noise = memorable_ * noise_ / power(effective_classes_, constants.class_exponent);
  const double scale = memorable_ * constants.progress + (1 - memorable_);
  const double estimate = 1 / (scale * progress + constants.noise * noise);
  return training_loss_ ? training_loss_->cap(estimate) : estimate;
}

// A flexible learner keeps its edge over guessing, so the edge can stand in for the splits.
double Thermometer::noise_per_step(double splits, double error) const {
  return rows_ ? power(splits / *rows_, 2.0 / 3)
               : std::max(1 - error * classes_ / (classes_ - 1), 0.0);
}

double Thermometer::odds_of_perfect_learner(double splits) const {
  const double rows_per_split = rows_ ? *rows_ / std::max(splits, 1.0) : 20;
  return 1 + 0.025 * (classes_ - 1) * rows_per_split * rows_per_split;
}

double sklearn_temperature(const History& kind, double total_alpha) {
  const auto classes = static_cast<double>(kind.classes.size());
  const bool many_votes = kind.has_votes() && classes > 2;
  return (many_votes ? classes / (2 * (classes - 1) * (classes - 1)) : 1) / total_alpha;
}

}  // namespace adaboost_cpp
