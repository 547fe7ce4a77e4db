// Gradient boosting works on targets near 1, so that no loss overflows and no tolerance has a unit.
// This converts between those and the caller's.
#pragma once

#include <cmath>
#include <numbers>

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

class TargetScale {
 public:
  /// The examples' targets are the caller's divided by 2^`exponent`.
  TargetScale(const LossFunction& loss, int exponent)
      : exponent_(exponent), identity_(loss.link() == Link::identity), degree_(loss.degree()) {}

  /// From now on, targets and scores are measured from this one, where the link allows it.
  void centre_on(double score) { centre_ = identity_ ? score : 0; }
  double centre() const { return centre_; }

  double own_target(double target) const { return std::ldexp(target, -exponent_) - centre_; }
  double own_score(double score) const {
    return identity_ ? own_target(score) : score - exponent_ * std::numbers::ln2;
  }
  double callers_score(double score) const {
    return identity_ ? std::ldexp(score + centre_, exponent_)
                     : score + exponent_ * std::numbers::ln2;
  }

  // What the caller's steps, losses and derivatives are multiples of ours by.
  double step_unit() const { return identity_ ? std::ldexp(1, exponent_) : 1; }
  double loss_unit() const { return power(degree_); }
  double residual_unit() const { return power(identity_ ? degree_ - 1 : degree_); }
  double curvature_unit() const { return identity_ ? 1 : power(degree_); }

 private:
  double power(double degree) const {
    const double whole = std::floor(degree * exponent_);
    return std::ldexp(portable_exp((degree * exponent_ - whole) * std::numbers::ln2), int(whole));
  }

  int exponent_;
  bool identity_;
  double degree_;
  double centre_ = 0;
};

}  // namespace adaboost_cpp
