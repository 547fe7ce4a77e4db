// The pinball loss of a quantile (Koenker and Bassett 1978). Absolute error is twice the median's.
#pragma once

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

class Pinball final : public QuantileBased {
 public:
  Pinball(double quantile, double scale) : quantile_(quantile), scale_(scale) {}

  double degree() const override { return 1; }
  double start_quantile() const override { return quantile_; }

  void evaluate(const LossRows& rows) const override {
    const double above = scale_ * quantile_, below = scale_ * (quantile_ - 1);
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double error = rows.targets[i] - rows.scores[i];
      const double slope = rows.residuals[i] = error >= 0 ? above : below;
      rows.losses[i] = slope * error;
    }
  }

  double best_constant(std::span<WeightedValue> errors) const override {
    return weighted_quantile(errors, quantile_);
  }

 private:
  double quantile_, scale_;
};

}  // namespace adaboost_cpp
