#include "train/validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/distinct.hpp"
#include "data/examples.hpp"
#include "model/scores.hpp"
#include "runtime/require.hpp"
#include "simd/dispatch.hpp"
#include "train/checks.hpp"

namespace adaboost_cpp {
namespace {

// The logarithm of an estimated temperature is off by about 0.5; this is 1 over that squared.
constexpr double estimate_precision = 4;
// A temperature that is this far off costs about 0.0001 of loss.
constexpr double close_enough = 0.025;
// The logarithm of the rare classes' mean probability may differ from their rate's by this much.
constexpr double rate_tolerance = 0.07;
// For SAMME.R, the rate is given up where log(loss) rises faster than this with log(temperature).
constexpr double steepest_loss = 0.3;

// Combines a block's numbers in eight interleaved parts, which vectorises.
template <class Combine = std::plus<>>
double reduce_block(const double* values, Combine combine = {}) {
  constexpr std::size_t part = 8;
  double parts[part];
  std::copy_n(values, part, parts);
  for (std::size_t i = part; i < block_rows; i += part)
    for (std::size_t k = 0; k < part; ++k) parts[k] = combine(parts[k], values[i + k]);
  return std::accumulate(parts + 1, parts + part, parts[0], combine);
}

}  // namespace

Validation::Validation(const Dataset& data, const History& kind, const ClassShares& classes,
                       bool balanced, Reducer& reducer, Threads& threads)
    : kind_(kind),
      classes_(classes),
      reducer_(reducer),
      threads_(threads),
      scratch_(threads.count()) {
  const std::size_t rows = data.features.rows;
  require(rows > 0 ? data.labels != nullptr : reducer.distributed(),
          "X_val and y_val need at least one row.");
  const double largest = check_weights(data, "sample_weight_val", reducer);
  totals_.resize(ceil_div(rows, block_rows));
  labels_.resize(rows);
  weights_.resize(totals_.size() * block_rows);
  signs_.resize(weights_.size());
  scores_.resize(weights_.size() * kind.outputs());
  double lightest = 1;
  for (std::size_t row = 0; row < rows; ++row) {
    weights_[row] = data.weights ? data.weights[row] / largest : 1;
    if (weights_[row] == 0) continue;
    labels_[row] = static_cast<std::uint16_t>(validation_class(data, row, kind.classes));
    signs_[row] = 1 - 2 * labels_[row];
    lightest = std::min(lightest, weights_[row]);
  }
  double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  equal_weights_ = !balanced && total == static_cast<double>(rows);
  double negated = -lightest;
  reducer.maximize({&negated, 1});
  total = reducer.sum(total);
  lightest = -negated;
  for (double& weight : weights_) weight /= total;
  // The lightest row counts as one, so that weights act as repeats whatever their scale.
  rows_ = total / std::max(lightest, 1e-3);
  prior_weight_ = estimate_precision / rows_;
  if (balanced) balance_classes();
  if (classes.rare_share > 0) choose_rare_rate();
  count_minority_rows(data);
  baseline_error_ = 1 - std::ranges::max(class_weights());
}

void Validation::count_minority_rows(const Dataset& data) {
  const auto given = [&](std::size_t row) { return data.weights ? data.weights[row] : 1; };
  double total = 0;
  for (std::size_t row = 0; row < labels_.size(); ++row) total += given(row);
  total = reducer_.sum(total);
  const bool repeats = count_observations(data, reducer_) == total;
  std::vector<double> counts(kind_.classes.size());
  for (std::size_t row = 0; row < labels_.size(); ++row)
    counts[labels_[row]] += repeats ? given(row) : weights_[row] > 0;
  reducer_.add(counts);
  reducer_.exchange();
  minority_rows_ = std::accumulate(counts.begin(), counts.end(), 0.0) - std::ranges::max(counts);
}

std::vector<double> Validation::class_weights() const {
  std::vector<double> totals(kind_.classes.size());
  for (std::size_t row = 0; row < labels_.size(); ++row) totals[labels_[row]] += weights_[row];
  reducer_.add(totals);
  reducer_.exchange();
  return totals;
}

// The training rows give the better estimate of the rate, unless that of the validation rows is
// over three standard errors away.
void Validation::choose_rare_rate() {
  double rate = 0, squares = 0;
  for (std::size_t row = 0; row < labels_.size(); ++row) {
    if (classes_.is_rare[labels_[row]]) rate += weights_[row];
    squares += weights_[row] * weights_[row];
  }
  reducer_.add({&rate, 1});
  squares = reducer_.sum(squares);
  const double expected = classes_.rare_share;
  shifted_ = std::abs(rate - expected) > 3 * std::sqrt(expected * (1 - expected) * squares);
  // Rows in which the classes are absent or common are left to the log loss.
  rare_rate_ = !shifted_ ? expected : rate < 0.25 ? rate : 0;
}

// These rows measure the gap without bias, but noisily if few of them are rare. So the training
// rows' gap is averaged in, each weighted by its precision.
RateGap Validation::rare_gap(const Totals& totals, const TemperatureEstimate& estimate) const {
  const double mean = std::max(totals.rare, 1e-9 * rare_rate_);
  const double variance = 0.3 / (rare_rate_ * rows_);
  const double other =
      shifted_ ? 0 : variance / (variance + estimate.uncertainty * estimate.uncertainty);
  return {(1 - other) * portable_log(mean / rare_rate_) +
              other * (estimate.rare.gap + estimate.rare.slope * offset_),
          (1 - other) * totals.rare_slope / mean + other * estimate.rare.slope};
}

void Validation::balance_classes() {
  const std::vector<double> totals = class_weights();
  const auto present = std::ranges::count_if(totals, [](double total) { return total > 0; });
  for (std::size_t row = 0; row < labels_.size(); ++row)
    if (weights_[row] > 0) weights_[row] /= totals[labels_[row]] * static_cast<double>(present);
}

template <class Prepare>
Validation::Totals Validation::evaluate(double temperature, Prepare prepare) {
  const auto evaluate_block = [&](std::size_t begin, std::size_t end, std::size_t thread) {
    prepare(begin, end - begin);
    totals_[begin / block_rows] =
        kind_.classes.size() == 2
            ? evaluate_two_classes(begin, temperature)
            : evaluate_many_classes(begin, end - begin, temperature,
                                    scratch_[thread].reserve(2 * kind_.outputs() * block_rows));
  };
  threads_.run_ranges(labels_.size(), block_rows, scores_.size() * 5, evaluate_block);
  Totals sum;
  for (const Totals& part : totals_)
    sum = {sum.loss + part.loss,   sum.slope + part.slope, sum.curvature + part.curvature,
           sum.error + part.error, sum.rare + part.rare,   sum.rare_slope + part.rare_slope};
  for (double* own :
       {&sum.loss, &sum.slope, &sum.curvature, &sum.error, &sum.rare, &sum.rare_slope})
    reducer_.add({own, 1});
  reducer_.exchange();
  return sum;
}

// With z the log odds against a row's own class, the loss is max(z, 0) + log(1 + e^-|z|).
Validation::Totals Validation::evaluate_two_classes(std::size_t begin, double temperature) const {
  const double* scores = scores_.data() + begin;
  const double* signs = signs_.data() + begin;
  const double* weights = weights_.data() + begin;
  const double tolerance = total_alpha_ * score_tolerance;
  const double scale = 2 * temperature;
  double mass[block_rows], loss[block_rows], slope[block_rows], curvature[block_rows];
  double error[block_rows];
  for (std::size_t i = 0; i < block_rows; ++i) mass[i] = -std::abs(scale * scores[i]);
  kernels().exp(mass, block_rows);
  for (std::size_t i = 0; i < block_rows; ++i) {
    const double z = scale * scores[i] * signs[i];
    const double odds = mass[i];
    mass[i] = 1 + odds;
    const double likelier = 1 / mass[i];
    const double spread = weights[i] * std::abs(z) * odds * likelier;
    loss[i] = weights[i] * (z + std::abs(z)) / 2;
    slope[i] = loss[i] - spread;
    curvature[i] = spread * std::abs(z) * likelier;
    const double weight = weights[i];
    error[i] = (scores[i] - tolerance) * signs[i] > 0 ? weight : 0;
  }
  Totals totals{reduce_block(loss), reduce_block(slope), reduce_block(curvature),
                reduce_block(error)};
  if (rare_rate_ > 0) {
    const double toward_rare = classes_.is_rare[1] ? scale : -scale;
    double rare[block_rows], rare_slope[block_rows];
    for (std::size_t i = 0; i < block_rows; ++i) {
      const double z = toward_rare * scores[i];
      const double likelier = 1 / mass[i];
      rare[i] = weights[i] * (0.5 + std::copysign(likelier - 0.5, z));
      rare_slope[i] = weights[i] * z * likelier * (1 - likelier);
    }
    totals.rare = reduce_block(rare);
    totals.rare_slope = reduce_block(rare_slope);
  }
  double logarithms;
  if (equal_weights_ && weights[block_rows - 1] > 0) {
    logarithms = weights[0] * portable_log(reduce_block(mass, std::multiplies{}));
  } else {
    kernels().log(mass, block_rows);
    for (std::size_t i = 0; i < block_rows; ++i) mass[i] *= weights[i];
    logarithms = reduce_block(mass);
  }
  totals.loss += logarithms;
  return totals;
}

// With z each class's log odds against the top one, the loss is log(sum of e^z) less the own z.
Validation::Totals Validation::evaluate_many_classes(std::size_t begin, std::size_t count,
                                                     double temperature, double* scratch) const {
  const std::size_t classes = kind_.classes.size();
  const double* scores = scores_.data() + begin * classes;
  const double tolerance = total_alpha_ * score_tolerance;
  // One class after another, so that the loops over rows vectorise.
  double* leads = scratch;
  double* odds = scratch + classes * count;
  double top[block_rows], first[block_rows];
  std::fill_n(top, count, -HUGE_VAL);
  for (std::size_t k = 0; k < classes; ++k)
    for (std::size_t i = 0; i < count; ++i) {
      leads[k * count + i] = scores[i * classes + k];
      top[i] = std::max(top[i], scores[i * classes + k]);
    }
  std::fill_n(first, count, 0);
  for (std::size_t k = classes; k-- > 0;)
    for (std::size_t i = 0, cell = k * count; i < count; ++i, ++cell) {
      const double lead = leads[cell] - top[i];
      const double earlier = first[i];
      first[i] = lead >= -tolerance ? static_cast<double>(k) : earlier;
      leads[cell] = odds[cell] = 2 * temperature * lead;
    }
  kernels().exp(odds, classes * count);

  double mass[block_rows] = {}, sum[block_rows] = {}, squares[block_rows] = {};
  for (std::size_t k = 0; k < classes; ++k)
    for (std::size_t i = 0, cell = k * count; i < count; ++i, ++cell) {
      mass[i] += odds[cell];
      sum[i] += odds[cell] * leads[cell];
      squares[i] += odds[cell] * leads[cell] * leads[cell];
    }
  for (std::size_t i = 0; i < count; ++i) {
    sum[i] /= mass[i];
    squares[i] = std::max(squares[i] / mass[i] - sum[i] * sum[i], 0.0);
  }
  Totals totals;
  for (std::size_t k = 0; rare_rate_ > 0 && k < classes; ++k) {
    if (!classes_.is_rare[k]) continue;
    for (std::size_t i = 0, cell = k * count; i < count; ++i, ++cell) {
      const double share = weights_[begin + i] * odds[cell] / mass[i];
      totals.rare += share;
      totals.rare_slope += share * (leads[cell] - sum[i]);
    }
  }
  kernels().log(mass, count);
  for (std::size_t i = 0; i < count; ++i) {
    const double weight = weights_[begin + i];
    const std::uint16_t label = labels_[begin + i];
    const double own = leads[label * count + i];
    totals.loss += weight * (mass[i] - own);
    totals.slope += weight * (sum[i] - own);
    totals.curvature += weight * squares[i];
    totals.error += weight * (first[i] != label);
  }
  return totals;
}

Validation::Result Validation::add_round(const FindLeaves& find_leaves, const double* values,
                                         double alpha, const TemperatureEstimate& estimate) {
  total_alpha_ += alpha;
  double temperature = estimate.temperature * portable_exp(offset_);
  Totals totals = evaluate(temperature, [&](std::size_t begin, std::size_t count) {
    std::int32_t leaves[block_rows];
    find_leaves(begin, count, leaves);
    add_leaves(kind_, values, leaves, count, alpha, scores_.data() + begin * kind_.outputs());
  });
  // Newton's method on loss + prior weight * offset^2 / 2, held inside a bracket. The last round's
  // answer is nearly always close enough.
  double low = -15;
  double high = 15;
  while (true) {
    const double current = offset_;
    const double slope = totals.slope + prior_weight_ * current;
    const double curvature = totals.curvature + std::max(totals.slope, 0.0) + prior_weight_;
    double newton = current - std::clamp(slope / curvature, -1.0, 1.0);
    if (rare_rate_ > 0) {
      const double best = newton;
      newton =
          std::clamp(classes_.close_gap(rare_gap(totals, estimate), current, best, rate_tolerance),
                     current - 1, current + 1);
      // SAMME.R's scores of the common classes can run wild; see train/training_loss.hpp.
      const double affordable = current + (steepest_loss * totals.loss - slope) / curvature;
      if (kind_.algorithm == Algorithm::samme_r && kind_.classes.size() > 2)
        newton = std::min(newton, std::max(affordable, best));
    }
    (newton < current ? high : low) = current;
    const bool done = std::abs(newton - current) < close_enough || high - low < close_enough;
    // Stay clear of the bracket's ends, so that it shrinks with every step.
    const bool inside = newton > low + close_enough / 4 && newton < high - close_enough / 4;
    offset_ = inside ? newton : done ? current : (low + high) / 2;
    if (done) return {totals.loss, totals.error, temperature};
    temperature = estimate.temperature * portable_exp(offset_);
    totals = evaluate(temperature, [](std::size_t, std::size_t) {});
  }
}

}  // namespace adaboost_cpp
