// Huber's loss: squared up to a quantile of the absolute errors, and then linear (Friedman 2001).
#pragma once

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

class Huber final : public QuantileBased {
 public:
  explicit Huber(double quantile) : quantile_(quantile) {}

  double degree() const override { return 2; }
  bool adapts() const override { return true; }

  void adapt(std::span<WeightedValue> errors) override {
    for (WeightedValue& error : errors) error.value = std::abs(error.value);
    knee_ = weighted_quantile(errors, quantile_);
  }

  void evaluate(const LossRows& rows) const override {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double error = rows.targets[i] - rows.scores[i];
      const double slope = rows.residuals[i] = std::clamp(error, -knee_, knee_);
      rows.losses[i] = slope * (error - slope / 2);
    }
  }

  // One step from the median.
  double best_constant(std::span<WeightedValue> errors) const override {
    const double median = weighted_quantile(errors, 0.5);
    double moment = 0, total = 0;
    for (const auto [error, weight] : errors) {
      moment += weight * std::clamp(error - median, -knee_, knee_);
      total += weight;
    }
    return median + moment / total;
  }

 private:
  double quantile_;
  double knee_ = 0;
};

}  // namespace adaboost_cpp
