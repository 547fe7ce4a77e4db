#include "train/rate_matcher.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

// A gap this small is left as it is.
constexpr double tolerance = 0.05;
// The logarithm of the temperature stays this near to the estimate's.
constexpr double largest_offset = 3;
// After a smaller step than this, the gradient tells the gap as well as a new measurement.
constexpr double small_step = 0.15;
constexpr int most_steps = 12;

constexpr std::size_t block = 256;

// In eight interleaved parts, which vectorises.
double dot(const double* left, const double* right, std::size_t count) {
  double parts[8] = {};
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8)
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 8; ++k) parts[k] += left[i + k] * right[i + k];
  double rest = 0;
  for (; i < count; ++i) rest += left[i] * right[i];
  return std::accumulate(parts, parts + 8, rest);
}

double safe_log(double value) { return portable_log(std::clamp(value, 1e-300, 1e300)); }

}  // namespace

RateMatcher::RateMatcher(const Examples& examples, const History& kind, const ClassShares& classes)
    : reducer_(examples.reducer),
      classes_(classes),
      sample_(examples, kind),
      gradient_(sample_.size() * kind.outputs()),
      column_sums_(kind.outputs()),
      scratch_(kind.outputs() > 1 ? 2 * kind.outputs() * block : 0) {}

TemperatureEstimate RateMatcher::add_round(Fitted& learner, double alpha, Fit fit,
                                           double estimate) {
  const double change = sample_.add_round(learner, alpha, gradient_.data(), column_sums_.data());
  // Larger trees take longer, and can afford more measurements.
  const std::size_t pace =
      std::clamp<std::size_t>(2 * learner.leaves.size() - 2, fit.abrupt ? 8 : 2, 16);
  const bool due = ++rounds_ > measured_ + measured_ / pace;
  if (due)
    measured_ = rounds_;
  else
    product_ += reducer_.sum(change);

  // Newton's method, with a limit on the step that halves at each change of direction.
  double temperature = estimate * portable_exp(offset_);
  double limit = 1, last = 0;
  for (int steps = 0; steps < most_steps; ++steps) {
    if (due || steps > 0) measure(temperature, fit);
    const double wanted = classes_.close_gap(gap_at(temperature), offset_, 0, tolerance);
    double step = std::clamp(wanted, -largest_offset, largest_offset) - offset_;
    if (step * last < 0) limit /= 2;
    last = step = std::clamp(step, -limit, limit);
    offset_ += step;
    temperature = estimate * portable_exp(offset_);
    if (std::abs(step) < small_step) break;
  }
  return {temperature, gap_at(temperature), 0.04 + 0.4 * discounted_};
}

RateGap RateMatcher::gap_at(double temperature) const {
  return {intercept_ + temperature * product_, temperature * product_};
}

void RateMatcher::measure(double temperature, Fit fit) {
  const std::size_t outputs = column_sums_.size(), classes = classes_.shares.size();
  double sums[2 * sum_count] = {};
  const double *common = sums, *rare = sums + sum_count;
  for (std::size_t k = 0; k < classes; ++k)
    for (std::size_t row = sample_.class_start(k), end = sample_.class_start(k + 1); row < end;
         row += block)
      (this->*(outputs == 1 ? &RateMatcher::measure_two_classes
                            : &RateMatcher::measure_many_classes))(
          row, std::min(block, end - row), 2 * temperature, sums + classes_.is_rare[k] * sum_count);
  reducer_.add(std::span<double>(sums));
  reducer_.exchange();

  const double rare_weight = classes_.rare_share * classes_.total_weight;
  const double own = rare[probability] / rare_weight;
  const double taken =
      discount(fit, common[lead] / (classes_.total_weight - rare_weight), rare[lead] / rare_weight);
  discounted_ = taken * own * own;
  const double ratio = std::max(common[probability] / rare_weight + own - discounted_, 1e-9);
  const double common_factor = 2 / (ratio * rare_weight);
  const double rare_factor = common_factor * std::max(1 - 2 * taken * own, 0.0);
  product_ = common_factor * common[product] + rare_factor * rare[product];
  intercept_ = portable_log(ratio) - temperature * product_;

  for (std::size_t output = 0; output < outputs; ++output) {
    double* column = gradient_.data() + output * sample_.size();
    const double* weights = sample_.weights();
    column_sums_[output] = 0;
    for (std::size_t k = 0; k < classes; ++k) {
      const double factor = classes_.is_rare[k] ? rare_factor : common_factor;
      const std::size_t begin = sample_.class_start(k), end = sample_.class_start(k + 1);
      column_sums_[output] += factor * dot(column + begin, weights + begin, end - begin);
      for (std::size_t i = begin; i < end; ++i) column[i] *= factor * weights[i];
    }
  }
}

// These two add to `sums`, and write each row's derivatives of its rare classes' probability.
void RateMatcher::measure_two_classes(std::size_t begin, std::size_t count, double scale,
                                      double* sums) {
  const double* weights = sample_.weights() + begin;
  double* slopes = gradient_.data() + begin;
  const double sign = classes_.is_rare[1] ? 1 : -1;
  double scores[block] = {}, shares[block];
  sample_.read_scores(0, begin, count, scores);
  sums[lead] += sign * dot(weights, scores, count);
  for (std::size_t i = 0; i < count; ++i) shares[i] = -sign * scale * scores[i];
  kernels().exp(shares, count);
  for (std::size_t i = 0; i < count; ++i) {
    shares[i] = 1 / (1 + shares[i]);
    slopes[i] = sign * shares[i] * (1 - shares[i]);
    scores[i] *= slopes[i];
  }
  sums[probability] += dot(weights, shares, count);
  sums[product] += dot(weights, scores, count);
}

void RateMatcher::measure_many_classes(std::size_t begin, std::size_t count, double scale,
                                       double* sums) {
  const std::size_t classes = column_sums_.size();
  const double* weights = sample_.weights() + begin;
  double *scores = scratch_.data(), *odds = scores + classes * count;
  // Row 0 is for the common classes, and row 1 for the rare ones.
  double tops[2][block], masses[2][block] = {}, top[block], products[block] = {};
  for (double* own : tops) std::fill_n(own, count, -HUGE_VAL);
  for (std::size_t k = 0; k < classes; ++k) {
    sample_.read_scores(k, begin, count, scores + k * count);
    double* own = tops[classes_.is_rare[k]];
    for (std::size_t i = 0; i < count; ++i) own[i] = std::max(own[i], scores[k * count + i]);
  }
  sums[lead] += dot(weights, tops[1], count) - dot(weights, tops[0], count);
  for (std::size_t i = 0; i < count; ++i) top[i] = std::max(tops[0][i], tops[1][i]);
  for (std::size_t k = 0; k < classes; ++k)
    for (std::size_t i = 0; i < count; ++i)
      odds[k * count + i] = scale * (scores[k * count + i] - top[i]);
  kernels().exp(odds, classes * count);
  for (std::size_t k = 0; k < classes; ++k) {
    double* own = masses[classes_.is_rare[k]];
    for (std::size_t i = 0; i < count; ++i) own[i] += odds[k * count + i];
  }
  double *inverse = masses[0], *shares = masses[1];
  for (std::size_t i = 0; i < count; ++i) {
    inverse[i] = 1 / (masses[0][i] + masses[1][i]);
    shares[i] *= inverse[i];
  }
  for (std::size_t k = 0; k < classes; ++k) {
    double* slopes = gradient_.data() + k * sample_.size() + begin;
    const double is_rare = classes_.is_rare[k];
    for (std::size_t i = 0; i < count; ++i) {
      slopes[i] = odds[k * count + i] * inverse[i] * (is_rare - shares[i]);
      products[i] += slopes[i] * scores[k * count + i];
    }
  }
  sums[probability] += dot(weights, shares, count);
  sums[product] += dot(weights, products, count);
}

// An empirical rule. Few trees take off little, as new rows still fall into the leaves that they
// gave to single rare rows; many trees outvote such leaves. With several common classes, most of
// the splits serve those.
double RateMatcher::discount(Fit fit, double common_lead, double rare_lead) const {
  const double log_noise = safe_log(fit.noise) - 2.0 / 3 * portable_log(classes_.rare_share);
  const double log_odds = 1.9 + 1.67 * (log_noise - safe_log(std::abs(rare_lead - common_lead))) +
                          0.85 * (safe_log(std::abs(common_lead)) - safe_log(fit.step)) -
                          2.5 * portable_log(classes_.effective_classes(false)) -
                          2.3 * portable_log(1 + 3 / static_cast<double>(rounds_));
  return 0.7 / (1 + portable_exp(std::clamp(-log_odds, -50.0, 50.0)));
}

}  // namespace adaboost_cpp
