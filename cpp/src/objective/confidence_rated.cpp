// Exponential loss with real-valued leaves: Real AdaBoost and AdaBoost.MH (Schapire and Singer
// 1999), Gentle AdaBoost (Friedman, Hastie and Tibshirani 2000) and SAMME.R (Zhu et al. 2006).
#include <algorithm>
#include <limits>
#include <numeric>

#include "objective/exponential_loss.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

bool is_one_vs_rest(const Examples& examples, const Options& options) {
  return examples.classes.size() > 2 && options.algorithm != Algorithm::samme_r;
}

class ConfidenceRated final : public ExponentialLoss {
 public:
  ConfidenceRated(const Examples& examples, const Options& options, std::size_t distinct_rows,
                  Threads& threads)
      : ExponentialLoss(examples, options,
                        is_one_vs_rest(examples, options) ? examples.classes.size() : 1, threads),
        paired_(weights_.one_vs_rest() || examples.classes.size() == 2),
        smoothing_(0.5 / static_cast<double>(distinct_rows * weights_.columns())) {
    // In AdaBoost.MH, a row's own class starts with as much weight as all the others together.
    const auto others = static_cast<double>(weights_.columns() - 1);
    for (std::size_t k = 0; k < weights_.columns(); ++k) {
      const std::span<double> column = weights_.column(k);
      write_initial_weights(column);
      if (!weights_.one_vs_rest()) break;
      for (const Row row : examples.all()) column[row] /= examples.class_of(row) == k ? 1 : others;
    }
    weights_.restart();
  }

  void label(Fitted& learner, const RowStatistics& statistics) override {
    const auto& seen = static_cast<const ClassWeights&>(statistics);
    std::vector<double> sums(seen.channels());
    const bool logarithms = options_.algorithm == Algorithm::samme_r;
    for (Leaf& leaf : learner.leaves) {
      // The logarithm of a light class needs a fixed point of its own.
      if (logarithms) leaf.stats = seen.measure(learner.rows.rows(leaf.node));
      std::ranges::fill(sums, 0);
      for (const Sum& sum : leaf.stats.weights()) sums[sum.channel] = sum.weight();
      const std::span<double> value = learner.value(leaf);
      if (logarithms)
        centred_logarithms(sums, value);
      else
        for (std::size_t k = 0; k < value.size(); ++k)
          value[k] = step(sums[2 * k], sums[2 * k + 1]);
    }
  }

  double weighted_error(Fitted& learner) override {
    return weight_where(learner, [&](const Leaf& leaf, std::size_t channel) {
      const std::span<double> value = learner.value(leaf);
      if (paired_) return (value[channel / 2] > 0) != (channel % 2 == 1);
      return std::ranges::max_element(value) != value.begin() + std::ptrdiff_t(channel);
    });
  }

  Verdict learner_weight(Fitted& learner, double error) override {
    const Leads leads = leads_of(learner);
    const double chance = paired_ ? 0.5 : 1 - 1 / static_cast<double>(learner.width);
    if (error == 0 && leads.narrowest > 1e-6)
      return perfect(options_.learning_rate, leads.narrowest);
    if (error >= chance - chance_tolerance) return useless;
    const double alpha = options_.learning_rate;
    if (alpha * leads.widest > largest_exponent) return {alpha, StopReason::weight_overflow};
    return {alpha};
  }

  double reweight(Fitted& learner, double alpha) override {
    return multiply(learner, [&](const Leaf& leaf, std::size_t channel) {
      const std::span<double> value = learner.value(leaf);
      const double margin = !paired_      ? 2 * value[channel]
                            : channel % 2 ? value[channel / 2]
                                          : -value[channel / 2];
      return portable_exp(std::clamp(-alpha * margin, -largest_exponent, largest_exponent));
    });
  }

 private:
  double step(double against, double in_favour) const {
    if (options_.algorithm == Algorithm::real)
      return portable_log((in_favour + smoothing_) / (against + smoothing_)) / 2;
    return in_favour == against ? 0 : (in_favour - against) / (in_favour + against);
  }

  // Half of each class's log probability less their mean; with two classes, half the log odds.
  static void centred_logarithms(std::vector<double>& sums, std::span<double> value) {
    const double total = std::max(std::accumulate(sums.begin(), sums.end(), 0.0), 1e-300);
    for (double& sum : sums) sum = std::max(sum / total, std::numeric_limits<double>::epsilon());
    kernels().log(sums.data(), sums.size());
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / double(sums.size());
    if (value.size() == 1)
      value[0] = (sums[1] - sums[0]) / 2;
    else
      for (std::size_t k = 0; k < value.size(); ++k) value[k] = (sums[k] - mean) / 2;
  }

  bool paired_;
  double smoothing_;  ///< Half the weight that a distinct row starts with.
};

}  // namespace

std::unique_ptr<Objective> make_confidence_rated(const Examples& examples, const Options& options,
                                                 std::size_t distinct_rows, Threads& threads) {
  return std::make_unique<ConfidenceRated>(examples, options, distinct_rows, threads);
}

}  // namespace adaboost_cpp
