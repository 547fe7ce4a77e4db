// Half the Tweedie deviance with a log link. The power 1 gives Poisson's, and 2 the gamma's.
#pragma once

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

class Tweedie final : public LossFunction {
 public:
  explicit Tweedie(double power) : power_(power) {}

  Link link() const override { return Link::log; }
  bool has_curvature() const override { return true; }
  double degree() const override { return 2 - power_; }

  const char* objection_to(double target) const override {
    if (power_ == 2) return target > 0 ? nullptr : "above 0";
    return target >= 0 ? nullptr : "0 or more";
  }

  // With the mean m = exp(score): pull = y m^(1 - p) and push = m^(2 - p).
  void evaluate(const LossRows& rows) const override {
    const double p = power_;
    const std::size_t count = rows.count;
    double *pull = rows.residuals, *push = rows.curvatures, *own = rows.losses;
    double scores[LossRows::most_rows];
    for (std::size_t i = 0; i < count; ++i) {
      scores[i] = std::clamp(rows.scores[i], -300.0, 300.0);
      pull[i] = (1 - p) * scores[i];
      push[i] = (2 - p) * scores[i];
      own[i] = std::max(rows.targets[i], 1e-300);
    }
    kernels().exp(pull, count);
    kernels().exp(push, count);
    kernels().log(own, count);
    if (p != 1 && p != 2) {
      for (std::size_t i = 0; i < count; ++i) own[i] *= 2 - p;
      kernels().exp(own, count);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double y = rows.targets[i], a = y * pull[i], b = push[i];
      own[i] = p == 1   ? y * (own[i] - scores[i]) - y + b
               : p == 2 ? scores[i] - own[i] + a - 1
                        : ((y > 0 ? own[i] : 0) / (2 - p) - a) / (1 - p) + b / (2 - p);
      rows.residuals[i] = a - b;
      rows.curvatures[i] = (p - 1) * a + (2 - p) * b;
    }
  }

  // The best step is ln(pull / push), summed over the leaf. Newton's can overshoot it without
  // limit.
  double safe_step(double step) const override {
    const double pull = 1 + (2 - power_) * step, push = 1 - (power_ - 1) * step;
    if (!(pull > 1e-9 && push > 1e-9)) return step;
    const double best = portable_log(pull / push);
    return std::abs(best) < std::abs(step) ? best : step;
  }

 private:
  double power_;
};

}  // namespace adaboost_cpp
