// AdaBoost.R2 (Drucker 1997).
#include <algorithm>
#include <cmath>

#include "objective/base_score.hpp"
#include "objective/objective.hpp"
#include "simd/dispatch.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {
namespace {

// A row this light, next to the heaviest, is as good as left out. Its residual must not set the
// scale of all the others' losses.
constexpr double negligible_weight = 1e-12;

class R2 final : public Objective {
 public:
  R2(const Examples& examples, const Options& options, Threads& threads)
      : Objective(examples, options, threads),
        pairs_(examples,
               {.outputs = 1,
                .counted = options.min_samples_leaf > 1,
                .bounded = options.splitter == Splitter::exact,
                .origin = mean_target(examples)},
               threads),
        losses_(examples.size()) {
    write_initial_weights(pairs_.hessians(0));
    std::ranges::copy(examples.targets, pairs_.responses(0).begin());
    total_ = pairs_.hessian(0, examples.all());
  }

  RowStatistics& statistics() override { return pairs_; }

  void configure(TreeOptions& options) const override {
    options.channels = Channels::gradients;
    options.problems = 1;
    options.divide_gains(std::ldexp(1, 2 * examples_.target_exponent));
  }

  void label(Fitted& learner, const RowStatistics& statistics) override {
    const auto& seen = static_cast<const GradientPairs&>(statistics);
    learner.deviations.assign(learner.values.size(), 0);
    for (const Leaf& leaf : learner.leaves) {
      const auto [mean, deviation] = seen.moments(0, learner.rows.rows(leaf.node));
      learner.value(leaf)[0] = std::ldexp(mean, examples_.target_exponent);
      learner.deviations[leaf.node] = std::ldexp(deviation, examples_.target_exponent);
    }
  }

  // The mean loss, where a row's loss is a function of its residual over the largest one.
  double weighted_error(Fitted& learner) override {
    double largest = 0;
    for (const Leaf& leaf : learner.leaves) {
      const double predicted = std::ldexp(learner.value(leaf)[0], -examples_.target_exponent);
      for (const Row row : learner.rows.rows(leaf.node)) {
        losses_[row] = std::abs(examples_.targets[row] - predicted);
        if (examples_.weight_of(row) > negligible_weight) largest = std::max(largest, losses_[row]);
      }
    }
    if (largest == 0) return 0;
    const double divisor = options_.loss == Loss::exponential ? -largest : largest;
    for (double& loss : losses_) loss = std::min(loss, largest) / divisor;
    if (options_.loss == Loss::square)
      for (double& loss : losses_) loss *= loss;
    if (options_.loss == Loss::exponential) {
      kernels().exp(losses_.data(), losses_.size());
      for (double& loss : losses_) loss = 1 - loss;
    }
    const std::span<const double> weights = pairs_.hessians(0);
    double error = 0;
    for (std::size_t row = 0; row < losses_.size(); ++row) error += weights[row] * losses_[row];
    return std::max(error / total_, 1e-300);
  }

  // 2 alpha = learning_rate * ln(1 / beta), with beta = e / (1 - e)
  Verdict learner_weight(Fitted&, double error) override {
    if (error == 0) return perfect(2 * largest_alpha_);
    // A first learner is kept anyway: it is the best estimate that there is.
    if (error >= 0.5 - chance_tolerance) return {rounds_ == 0 ? 0.5 : 0, useless.stop};
    const double alpha = options_.learning_rate * portable_log((1 - error) / error) / 2;
    if (alpha > largest_exponent) return {alpha, StopReason::weight_overflow};
    return {alpha};
  }

  // w <- w * beta^((1 - loss) * learning_rate)
  double reweight(Fitted&, double alpha) override {
    ++rounds_;
    largest_alpha_ = std::max(largest_alpha_, alpha);
    const double exponent = 2 * std::min(alpha, largest_exponent);
    for (double& loss : losses_) loss = exponent * (loss - 1);
    kernels().exp(losses_.data(), losses_.size());
    const std::span<double> weights = pairs_.hessians(0);
    const double scale = 1 / total_;
    for (std::size_t row = 0; row < losses_.size(); ++row)
      weights[row] = std::max(weights[row] * scale * losses_[row], least_weight);
    return total_ = pairs_.hessian(0, examples_.all());
  }

 private:
  GradientPairs pairs_;
  std::vector<double> losses_;
  double largest_alpha_ = 0;
  double total_;  ///< Of the stored weights.
};

}  // namespace

std::unique_ptr<Objective> make_r2(const Examples& examples, const Options& options,
                                   Threads& threads) {
  return std::make_unique<R2>(examples, options, threads);
}

}  // namespace adaboost_cpp
