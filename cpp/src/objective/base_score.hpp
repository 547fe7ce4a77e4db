// The constant that gradient boosting starts from, and the targets that a loss is defined for.
#pragma once

#include <vector>

#include "data/examples.hpp"
#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

/// Throws InvalidInput, with the value and its row, for a target outside the loss's domain.
void check_target(const LossFunction& loss, std::string_view name, const char* array, double target,
                  std::size_t row);

/// Weighted, and over all shards.
double mean_target(const Examples& examples);

/// One score per output, in the unit of the examples' targets. A quantile lies between two targets
/// if `interpolate` is set, as scikit-learn's does when no weights are given.
std::vector<double> base_scores(const LossFunction& loss, const Examples& examples,
                                bool interpolate);

}  // namespace adaboost_cpp
