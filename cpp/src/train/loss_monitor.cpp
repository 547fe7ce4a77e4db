#include "train/loss_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "objective/base_score.hpp"
#include "predict/engines/plain_traversal.hpp"
#include "runtime/require.hpp"
#include "runtime/strips.hpp"
#include "train/checks.hpp"

namespace adaboost_cpp {

LossMonitor::LossMonitor(GradientBoosting& objective, const Trees& trees, const Examples& examples,
                         const Options& options, const Extras& extras, std::size_t n_features,
                         History& history, Threads& threads)
    : objective_(objective),
      reducer_(examples.reducer),
      options_(options),
      extras_(extras),
      history_(history),
      threads_(threads),
      outputs_(history.outputs()) {
  require(options.scoring == Scoring::loss || !history.is_regression(),
          "A regressor's scoring must be 'loss'.");
  if (!extras.validation) return;
  reader_.emplace(extras.validation->features, n_features, "X_val");
  read_rows(*extras.validation);
  objective.on_step([this, &trees](double alpha) { score(trees, alpha); });
  if (options.keep_late_rounds)
    recent_.assign(std::size_t(std::min(options.n_iter_no_change, options.n_estimators)), HUGE_VAL);
}

void LossMonitor::read_rows(const Dataset& data) {
  const TargetScale& scale = objective_.scale();
  const std::vector<std::int32_t>& classes = history_.classes;
  size_ = data.features.rows;
  require(size_ > 0 || reducer_.distributed(), "X_val has no rows; at least one is needed.");
  require(size_ == 0 || (classes.empty() ? data.targets != nullptr : data.labels != nullptr),
          "The validation rows have no y_val.");
  require(history_.base_score.empty() == (data.initial_scores != nullptr) &&
              (!data.initial_scores || data.initial_outputs == outputs_),
          "The validation rows need initial scores if and only if the training rows have them.");
  const double largest = check_weights(data, "sample_weight_val", reducer_);

  scores_.resize(size_ * outputs_);
  residuals_ = curvatures_ = scores_;
  for (std::size_t row = 0; row < size_; ++row) {
    weights_.push_back(data.weights ? data.weights[row] / largest : 1);
    if (weights_.back() == 0) {
      // Such a row is never counted, and every loss accepts this target.
      targets_.push_back(1);
      continue;
    }
    if (classes.empty()) {
      check_target(objective_.loss(), history_.loss, "y_val", data.targets[row], row);
      targets_.push_back(scale.own_target(data.targets[row]));
    } else {
      targets_.push_back(static_cast<double>(validation_class(data, row, classes)));
    }
    for (std::size_t k = 0; k < outputs_; ++k) {
      const double score =
          data.initial_scores ? data.initial_scores[row * outputs_ + k] : history_.base_score[k];
      require(std::isfinite(score), "The initial score of row ", row, " of X_val is ", score, ".");
      scores_[k * size_ + row] = scale.own_score(score);
    }
  }
}

std::optional<StopReason> LossMonitor::observe() {
  if (reader_) record();
  if (extras_.on_round) extras_.on_round(history_);
  threads_.end_round();
  if (options_.early_stopping && has_stalled()) return StopReason::early_stopping;
  return std::nullopt;
}

void LossMonitor::Totals::operator+=(const Totals& other) {
  for (std::size_t k = 0; k < std::size(sums); ++k) sums[k] += other.sums[k];
}

void LossMonitor::score(const Trees& trees, double alpha) {
  const std::size_t first = history_.rounds() * outputs_;
  const PlainTraversal traversal(trees, first, first + outputs_);
  const double rate = alpha / objective_.scale().step_unit();
  totals_ = sum_strips(size_, block_rows, 15 * outputs_, &threads_,
                       [&](std::size_t begin, std::size_t end, auto) {
                         std::int32_t leaves[block_rows];
                         for (std::size_t k = 0; k < outputs_ && begin < end; ++k) {
                           traversal.find_leaves(*reader_, first + k, begin, end - begin, leaves);
                           for (std::size_t row = begin; row < end; ++row)
                             scores_[k * size_ + row] += rate * trees.value[leaves[row - begin]];
                         }
                         return evaluate(begin, end - begin);
                       });
  reducer_.add(totals_.sums);
}

void LossMonitor::record() {
  const auto [losses, errors, weight] = totals_.sums;
  const double loss = std::min(losses / weight * objective_.scale().loss_unit(), 1e300);
  history_.validation_loss.push_back(loss);
  if (!history_.is_regression()) history_.validation_error.push_back(errors / weight);
  history_.validation_score.push_back(options_.scoring == Scoring::auc     ? area_under_curve()
                                      : options_.scoring == Scoring::error ? errors / weight
                                                                           : loss);
}

LossMonitor::Totals LossMonitor::evaluate(std::size_t begin, std::size_t count) {
  double losses[block_rows];
  const double* scores = scores_.data() + begin;
  objective_.loss().evaluate({count, outputs_, size_, targets_.data() + begin, scores,
                              residuals_.data() + begin, curvatures_.data() + begin, losses});
  Totals totals;
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t top = outputs_ == 1 && scores[i] > 0;
    for (std::size_t k = 1; k < outputs_; ++k)
      top = scores[k * size_ + i] > scores[top * size_ + i] ? k : top;
    const double weight = weights_[begin + i];
    const bool wrong = static_cast<double>(top) != targets_[begin + i];
    if (weight > 0) totals += {{weight * losses[i], weight * wrong, weight}};
  }
  return totals;
}

// With many classes, the mean over each class against the rest, ranked by its probability.
// A ranking is no sum over rows, so every shard ranks the rows of all.
double LossMonitor::area_under_curve() {
  if (all_targets_.empty()) {
    all_targets_ = reducer_.gather(targets_);
    all_weights_ = reducer_.gather(weights_);
  }
  std::vector<std::pair<double, std::size_t>> ranked(all_targets_.size());
  // Log probabilities come from the scores. Those from the residuals would be rounded by the row's
  // class, and rows with equal scores would no longer tie.
  std::vector<double> log_totals(size_), odds(outputs_);
  for (std::size_t row = 0; outputs_ > 1 && row < size_; ++row) {
    for (std::size_t k = 0; k < outputs_; ++k) odds[k] = scores_[k * size_ + row];
    const double top = std::ranges::max(odds);
    for (double& own : odds) own -= top;
    kernels().exp(odds.data(), outputs_);
    log_totals[row] = top + portable_log(std::accumulate(odds.begin(), odds.end(), 0.0));
  }
  double total = 0, classes = 0;
  for (std::size_t k = 0; k < outputs_; ++k) {
    const auto label = static_cast<double>(outputs_ == 1 ? 1 : k);
    std::vector<double> scores(size_);
    for (std::size_t row = 0; row < size_; ++row)
      scores[row] = scores_[k * size_ + row] - log_totals[row];
    scores = reducer_.gather(std::move(scores));
    for (std::size_t row = 0; row < ranked.size(); ++row) ranked[row] = {scores[row], row};
    std::ranges::sort(ranked);
    double area = 0, positives = 0, negatives = 0;
    for (std::size_t i = 0; i < ranked.size();) {
      double tied[2] = {};
      for (const double score = ranked[i].first; i < ranked.size() && !(ranked[i].first > score);
           ++i)
        tied[all_targets_[ranked[i].second] == label] += all_weights_[ranked[i].second];
      area += tied[1] * (negatives + tied[0] / 2);
      negatives += tied[0];
      positives += tied[1];
    }
    if (positives == 0 || negatives == 0) continue;
    total += area / positives / negatives;
    ++classes;
  }
  require(classes > 0, "scoring='auc' needs validation rows of at least two classes.");
  return total / classes;
}

bool LossMonitor::has_stalled() {
  const std::size_t last = history_.rounds() - 1;
  const double sign = options_.scoring == Scoring::auc ? -1 : 1;
  const double now = sign * history_.validation_score[last];
  if (options_.keep_late_rounds) {
    if (!(now + options_.tol < std::ranges::max(recent_))) return true;
    recent_[last % recent_.size()] = now;
    return false;
  }
  const double best = sign * history_.validation_score[best_round_];
  // A regression's loss has the target's unit, which must not matter.
  const double tol = options_.tol * (history_.is_regression() ? std::abs(best) : 1);
  // The error stands still while no row crosses the threshold. The loss then shows the progress.
  const std::vector<double>& losses = history_.validation_loss;
  if (now + tol < best ||
      (options_.scoring != Scoring::loss && now <= best && losses[last] < losses[best_round_]))
    best_round_ = last;
  return last - best_round_ >= std::size_t(options_.n_iter_no_change);
}

void LossMonitor::finish() {
  if (!options_.early_stopping || options_.keep_late_rounds || best_round_ + 1 >= history_.rounds())
    return;
  history_.keep(best_round_ + 1);
  history_.stop_reason = StopReason::early_stopping;
}

}  // namespace adaboost_cpp
