// The negative log likelihood of the logistic function, or of softmax for many classes.
#pragma once

#include "objective/losses/loss_function.hpp"
#include "simd/vectorized.hpp"

namespace adaboost_cpp {

class LogLoss final : public LossFunction {
 public:
  Link link() const override { return Link::logit; }
  bool has_curvature() const override { return true; }

  void evaluate(const LossRows& rows) const override {
    vectorized([&] { rows.outputs == 1 ? two_classes(rows) : many_classes(rows); });
  }

 private:
  // From the odds of the less likely class, which keep their digits however small they are.
  static void two_classes(const LossRows& rows) {
    const std::size_t count = rows.count;
    double odds[LossRows::most_rows], sums[LossRows::most_rows];
    for (std::size_t i = 0; i < count; ++i) odds[i] = -std::abs(rows.scores[i]);
    kernels().exp(odds, count);
    for (std::size_t i = 0; i < count; ++i) sums[i] = 1 + odds[i];
    from_odds(count, rows.targets, rows.scores, odds, rows.residuals, rows.curvatures, rows.losses);
    add_logarithms(sums, rows);
  }

  static void from_odds(std::size_t count, const double* __restrict targets,
                        const double* __restrict scores, const double* __restrict odds,
                        double* __restrict residuals, double* __restrict curvatures,
                        double* __restrict losses) {
    for (std::size_t i = 0; i < count; ++i) {
      const double sign = 2 * targets[i] - 1, margin = sign * scores[i];
      const double likelier = 1 / (1 + odds[i]), other = odds[i] * likelier;
      // Products stand in for branches, which compilers do not vectorise here.
      const double right = 0.5 + std::copysign(0.5, margin), wrong = 1 - right;
      residuals[i] = sign * (right * other + wrong * likelier);
      curvatures[i] = other * likelier;
      losses[i] = wrong * std::abs(margin);
    }
  }

  // The terms lie from 1 to the number of classes, so eight can share one logarithm.
  static void add_logarithms(double* terms, const LossRows& rows) {
    std::size_t count = rows.count;
    for (int fold = 0; rows.pooled && fold < 3 && count % 2 == 0; ++fold) {
      count /= 2;
      for (std::size_t i = 0; i < count; ++i) terms[i] *= terms[count + i];
    }
    kernels().log(terms, count);
    for (std::size_t i = 0; i < count; ++i) rows.losses[i] += terms[i];
  }

  // The factor K / (K - 1) is Friedman's: the K trees of a round each step as if alone.
  static void many_classes(const LossRows& rows) {
    const std::size_t count = rows.count;
    double top[LossRows::most_rows], total[LossRows::most_rows];
    std::copy_n(rows.scores, count, top);
    for (std::size_t k = 1; k < rows.outputs; ++k)
      for (std::size_t i = 0; i < count; ++i)
        top[i] = std::max(top[i], rows.scores[k * rows.stride + i]);
    std::fill_n(total, count, 0);
    for (std::size_t k = 0; k < rows.outputs; ++k) {
      double* odds = rows.residuals + k * rows.stride;
      for (std::size_t i = 0; i < count; ++i) odds[i] = rows.scores[k * rows.stride + i] - top[i];
      kernels().exp(odds, count);
      for (std::size_t i = 0; i < count; ++i) total[i] += odds[i];
    }
    for (std::size_t i = 0; i < count; ++i) {
      const auto own = static_cast<std::size_t>(static_cast<int>(rows.targets[i]));
      rows.losses[i] = top[i] - rows.scores[own * rows.stride + i];
    }
    double inverse[LossRows::most_rows];
    for (std::size_t i = 0; i < count; ++i) inverse[i] = 1 / total[i];
    add_logarithms(total, rows);
    const auto classes = static_cast<double>(rows.outputs);
    for (std::size_t k = 0; k < rows.outputs; ++k)
      from_shares(count, rows.targets, static_cast<double>(k), inverse, classes / (classes - 1),
                  rows.residuals + k * rows.stride, rows.curvatures + k * rows.stride);
  }

  // The residuals come in as odds.
  static void from_shares(std::size_t count, const double* __restrict targets, double label,
                          const double* __restrict inverse, double factor,
                          double* __restrict residuals, double* __restrict curvatures) {
    for (std::size_t i = 0; i < count; ++i) {
      const double chance = residuals[i] * inverse[i];
      const double is_label = 0.5 + std::copysign(0.5, 0.5 - std::abs(targets[i] - label));
      residuals[i] = is_label - chance;
      curvatures[i] = factor * chance * (1 - chance);
    }
  }
};

}  // namespace adaboost_cpp
