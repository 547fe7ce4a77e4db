#include "train/validation.hpp"

#include <algorithm>
#include <numeric>

#include "data/examples.hpp"
#include "model/scores.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

Validation::Validation(const Dataset& data, const History& kind, Threads& threads)
    : kind_(kind), threads_(threads), scratch_(threads.count()) {
  const std::size_t rows = data.features.rows;
  require(rows > 0 && data.labels, "X_val and y_val need at least one row.");
  const double largest = check_weights(data, "sample_weight_val");
  for (std::size_t row = 0; row < rows; ++row) {
    weights_.push_back(data.weights ? data.weights[row] / largest : 1);
    const auto found = std::ranges::lower_bound(kind.classes, data.labels[row]);
    const bool known = found != kind.classes.end() && *found == data.labels[row];
    require(known || weights_.back() == 0, "y_val has a class, in row ", row,
            ", that no training row of positive weight has.");
    labels_.push_back(known ? static_cast<std::uint16_t>(found - kind.classes.begin()) : 0);
  }
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total;
  // As in Platt scaling, a little doubt in each label keeps the temperature finite on rows that
  // the model separates perfectly.
  doubt_ =
      1 /
      (static_cast<double>(std::ranges::count_if(weights_, [](double w) { return w > 0; })) + 2);
  scores_.resize(rows * kind.outputs());
  totals_.resize(ceil_div(rows, block_rows));
}

template <class Prepare>
Validation::Totals Validation::evaluate(Prepare prepare) {
  threads_.run_ranges(labels_.size(), block_rows, scores_.size() * 6,
                      [&](std::size_t begin, std::size_t end, std::size_t thread) {
                        prepare(begin, end - begin);
                        double* scratch =
                            scratch_[thread].reserve(2 * kind_.outputs() * block_rows);
                        totals_[begin / block_rows] = evaluate_block(begin, end - begin, scratch);
                      });
  Totals sum;
  for (const Totals& part : totals_)
    sum = {sum.loss + part.loss, sum.slope + part.slope, sum.curvature + part.curvature,
           sum.error + part.error};
  return sum;
}

// With d the lead of each other class over the row's own, the loss is log(1 + sum of e^(2 T d)).
Validation::Totals Validation::evaluate_block(std::size_t begin, std::size_t count,
                                              double* scratch) const {
  const std::size_t classes = kind_.classes.size();
  const std::size_t rivals = classes - 1;
  const std::uint16_t* labels = labels_.data() + begin;
  const double* scores = scores_.data() + begin * kind_.outputs();
  double* leads = scratch;
  double* odds = scratch + rivals * count;
  for (std::size_t i = 0; classes == 2 && i < count; ++i)
    leads[i] = scores[i] * (2 - 4 * labels[i]);
  for (std::size_t k = 0; classes > 2 && k < rivals; ++k)
    for (std::size_t i = 0; i < count; ++i) {
      const double* own = scores + i * classes;
      leads[k * count + i] = 2 * (own[k + (k >= labels[i])] - own[labels[i]]);
    }
  for (std::size_t i = 0; i < rivals * count; ++i)
    odds[i] = std::min(temperature_ * leads[i], 300.0);
  kernels().exp(odds, rivals * count);

  double mass[block_rows], slope[block_rows] = {}, curvature[block_rows] = {}, all[block_rows] = {};
  std::fill_n(mass, count, 1);
  for (std::size_t k = 0; k < rivals; ++k, leads += count, odds += count)
    for (std::size_t i = 0; i < count; ++i) {
      mass[i] += odds[i];
      slope[i] += odds[i] * leads[i];
      curvature[i] += odds[i] * leads[i] * leads[i];
      all[i] += leads[i];
    }
  const double doubt = doubt_ / static_cast<double>(std::max<std::size_t>(rivals, 1));
  for (std::size_t i = 0; i < count; ++i) {
    const double scale = 1 / mass[i];
    const double mean = slope[i] * scale;
    curvature[i] = curvature[i] * scale - mean * mean;
    slope[i] = mean - doubt * all[i];
  }
  kernels().log(mass, count);
  Totals totals;
  const double tolerance = reach_ * score_tolerance;
  for (std::size_t i = 0; i < count; ++i) {
    const double weight = weights_[begin + i];
    totals.loss += weight * mass[i];
    totals.slope += weight * slope[i];
    totals.curvature += weight * curvature[i];
    totals.error +=
        weight * (top_class(scores + i * kind_.outputs(), classes, tolerance) != labels[i]);
  }
  return totals;
}

Validation::Result Validation::add_round(const FindLeaves& find_leaves, const double* values,
                                         double alpha) {
  reach_ += alpha;
  Totals totals = evaluate([&](std::size_t begin, std::size_t count) {
    std::int32_t leaves[block_rows];
    find_leaves(begin, count, leaves);
    add_leaves(kind_, values, leaves, count, alpha, scores_.data() + begin * kind_.outputs());
  });
  // Newton's method, held inside a bracket. The last round's answer is nearly always close enough.
  double low = 1e-3 / std::max(reach_, 1.0);
  double high = 1e3 / std::min(reach_, 1.0);
  for (int step = 0;; ++step) {
    const double current = temperature_;
    (totals.slope > 0 ? high : low) = current;
    const double newton = totals.curvature > 0 ? current - totals.slope / totals.curvature : 0;
    const double next = newton >= low && newton <= high ? newton : std::sqrt(low * high);
    temperature_ = std::clamp(next, current / 8, current * 8);
    if (std::abs(temperature_ - current) < 0.01 * current || totals.slope == 0 || step == 60) {
      if (totals.slope == 0) temperature_ = current;
      return {totals.loss, totals.error, current};
    }
    totals = evaluate([](std::size_t, std::size_t) {});
  }
}

}  // namespace adaboost_cpp
