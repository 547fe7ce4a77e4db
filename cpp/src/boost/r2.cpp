// AdaBoost.R2 (Drucker 1997).
#include <algorithm>
#include <cmath>

#include "boost/rule.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

class R2 final : public Rule {
 public:
  R2(const Examples& examples, const Options& options, Threads& threads)
      : Rule(examples, options, Form::targets, 1, threads), losses_(examples.size()) {
    write_first_weights(weights_.column(0));
    std::ranges::copy(examples.targets, weights_.targets(0).begin());
    total_ = weights_.restart();
  }

  // Measured from one of the targets, so that equal targets have exactly themselves as the mean.
  void label(Fitted& learner, const Weights& seen) override {
    for (const Leaf& leaf : learner.leaves) {
      const Rows rows = learner.rows.rows(leaf.node);
      const double* weights = seen.column(0).data();
      const double origin = examples_.targets[rows[0]];
      double total = 0;
      double moment = 0;
      for (const Row row : rows) {
        total += weights[row];
        moment += weights[row] * (examples_.targets[row] - origin);
      }
      learner.value(leaf)[0] = std::ldexp(origin + moment / total, examples_.target_exponent);
    }
  }

  // The mean loss, where a row's loss is a function of its residual over the largest one.
  double weighted_error(Fitted& learner) override {
    double largest = 0;
    for (const Leaf& leaf : learner.leaves) {
      const double predicted = std::ldexp(learner.value(leaf)[0], -examples_.target_exponent);
      for (const Row row : learner.rows.rows(leaf.node)) {
        losses_[row] = std::abs(examples_.targets[row] - predicted);
        largest = std::max(largest, losses_[row]);
      }
    }
    if (largest == 0) return 0;
    const double divisor = options_.loss == Loss::exponential ? -largest : largest;
    for (double& loss : losses_) loss /= divisor;
    if (options_.loss == Loss::square)
      for (double& loss : losses_) loss *= loss;
    if (options_.loss == Loss::exponential) {
      kernels().exp(losses_.data(), losses_.size());
      for (double& loss : losses_) loss = 1 - loss;
    }
    const std::span<const double> weights = weights_.column(0);
    double error = 0;
    for (std::size_t row = 0; row < losses_.size(); ++row) error += weights[row] * losses_[row];
    return std::max(error / total_, 1e-300);
  }

  // 2 alpha = learning_rate * ln(1 / beta), with beta = e / (1 - e)
  Verdict learner_weight(Fitted&, double error) override {
    if (error == 0) return perfect();
    // A first learner is kept anyway: it is the best estimate that there is.
    if (error >= 0.5 - chance_tolerance) return {reach_ == 0 ? 0.5 : 0, useless.stop};
    const double alpha = options_.learning_rate * portable_log((1 - error) / error) / 2;
    if (alpha > largest_exponent) return {alpha, StopReason::weight_overflow};
    return {alpha};
  }

  // w <- w * beta^((1 - loss) * learning_rate)
  double reweight(Fitted&, double alpha) override {
    reach_ += alpha;
    const double exponent = 2 * std::min(alpha, largest_exponent);
    for (double& loss : losses_) loss = exponent * (loss - 1);
    kernels().exp(losses_.data(), losses_.size());
    const std::span<double> weights = weights_.column(0);
    const double scale = 1 / total_;
    for (std::size_t row = 0; row < losses_.size(); ++row)
      weights[row] = std::max(weights[row] * scale * losses_[row], least_weight);
    return total_ = weights_.restart();
  }

 private:
  std::vector<double> losses_;
  double total_;  ///< Of the stored weights.
};

}  // namespace

std::unique_ptr<Rule> make_r2(const Examples& examples, const Options& options, Threads& threads) {
  return std::make_unique<R2>(examples, options, threads);
}

}  // namespace adaboost_cpp
