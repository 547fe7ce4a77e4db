// AdaBoost's loss, for two classes.
#pragma once

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

class Exponential final : public LossFunction {
 public:
  Link link() const override { return Link::half_logit; }
  bool has_curvature() const override { return true; }

  const char* objection_to(double target) const override {
    return target < 2 ? nullptr : "of two classes";
  }

  void evaluate(const LossRows& rows) const override {
    for (std::size_t i = 0; i < rows.count; ++i)
      rows.losses[i] = std::min((1 - 2 * rows.targets[i]) * rows.scores[i], 200.0);
    kernels().exp(rows.losses, rows.count);
    for (std::size_t i = 0; i < rows.count; ++i) {
      rows.curvatures[i] = rows.losses[i];
      rows.residuals[i] = (2 * rows.targets[i] - 1) * rows.losses[i];
    }
  }
};

}  // namespace adaboost_cpp
