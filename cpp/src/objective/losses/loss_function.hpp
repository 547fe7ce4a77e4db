// A loss of gradient boosting. To add one, derive from LossFunction in a file of this folder, and
// list it in registry.cpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <string_view>

#include "adaboost_cpp/train.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {

/// Up to `most_rows` consecutive rows. Arrays with several outputs have them `stride` apart.
struct LossRows {
  static constexpr std::size_t most_rows = 512;

  std::size_t count, outputs, stride;
  const double* targets;  ///< For classification, positions of classes.
  const double* scores;
  double* residuals;   ///< Receives the negative gradients.
  double* curvatures;  ///< Receives the hessians, unless they are all 1.
  double* losses;      ///< Receives each row's loss.
  /// Only the sum of the losses will be read, so one row's may stand in another's place.
  bool pooled = false;
};

struct WeightedValue {
  double value, weight;
};

class LossFunction {
 public:
  virtual ~LossFunction() = default;

  virtual void evaluate(const LossRows& rows) const = 0;

  virtual Link link() const { return Link::identity; }
  virtual bool has_curvature() const { return false; }
  /// Multiplying the targets by c multiplies the loss by c to this power.
  virtual double degree() const { return 0; }
  /// Null if the loss is defined for the target, and else what a target must be.
  virtual const char* objection_to(double /*target*/) const { return nullptr; }
  /// A leaf's value, from the Newton step.
  virtual double safe_step(double step) const { return step; }
};

/// A loss whose second derivative is of no use, so that leaves get their values by a line search
/// (Friedman 2001). The functions may reorder their arguments.
class QuantileBased : public LossFunction {
 public:
  /// The quantile of the targets that boosting starts from.
  virtual double start_quantile() const { return 0.5; }
  /// The constant of least loss for some differences of targets and scores.
  virtual double best_constant(std::span<WeightedValue> errors) const = 0;
  /// Whether `adapt` must see all rows' errors before each round.
  virtual bool adapts() const { return false; }
  virtual void adapt(std::span<WeightedValue> /*errors*/) {}
};

/// The least value up to which the weight reaches that share of the total.
double weighted_quantile(std::span<WeightedValue> values, double share);

/// Throws InvalidInput for an unknown name.
const GradientLoss& describe_loss(std::string_view name);
std::unique_ptr<LossFunction> make_loss(std::string_view name, const Options& options);

}  // namespace adaboost_cpp
