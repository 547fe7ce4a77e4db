// Squared error. The derivatives are those of half of it.
#pragma once

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

class SquaredError final : public LossFunction {
 public:
  double degree() const override { return 2; }

  void evaluate(const LossRows& rows) const override {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double error = rows.residuals[i] = rows.targets[i] - rows.scores[i];
      rows.losses[i] = error * error;
    }
  }
};

}  // namespace adaboost_cpp
