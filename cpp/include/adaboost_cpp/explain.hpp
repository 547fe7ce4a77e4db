// Shapley values of a model's raw scores: path-dependent TreeSHAP (Lundberg et al. 2020), exactly.
// A feature that is unknown sends a row both ways, in proportion to `Trees::cover`.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "adaboost_cpp/predictor.hpp"

namespace adaboost_cpp {

/// What all stumps on one feature add to the raw scores, less its mean over the training rows.
struct StepFunction {
  std::size_t feature = 0;
  bool categorical = false;
  std::vector<double> marks;  ///< The thresholds or the categories, ascending.
  /// `History::outputs()` per step. Step i is for category i, or for values up to threshold i that
  /// are above the one before. Two more follow: for all other values, and for missing ones.
  std::vector<double> values;
};

/// Immutable and cheap to copy; any number of threads may call it at once.
class Explainer {
 public:
  /// Throws InvalidInput for a median, which is no sum of trees.
  explicit Explainer(const Predictor& predictor);

  /// The mean raw score of the training rows, one per output.
  const std::vector<double>& base_values() const;
  /// By row, feature and output. With the base value, a row's add up to its raw score.
  std::vector<double> values(const Matrix& x, const Execution& how = {}) const;
  /// Adds the same to the caller's memory. The places of unused features are not touched.
  void add_values(const Matrix& x, double* out, const Execution& how = {}) const;

  /// By ascending feature. For a model of stumps alone, these and the base values are the model.
  const std::vector<StepFunction>& step_functions() const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace adaboost_cpp
