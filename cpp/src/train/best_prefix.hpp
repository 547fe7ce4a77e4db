// AdaBoost.R2 chases its largest residuals, and on noisy targets can end far worse than it began.
#pragma once

#include "adaboost_cpp/predictor.hpp"
#include "data/examples.hpp"

namespace adaboost_cpp {

/// All rounds, unless their error is over 5% above that of the first 1, 2, 3, 4, 6, 9, 13, ...
/// rounds: then the best of those.
std::size_t best_prefix(std::size_t rounds, const std::function<double(std::size_t)>& error_of);

/// Judges by the squared error on the training rows.
Model keep_best_prefix(const Model& model, const Matrix& features, const Examples& examples,
                       const Execution& how);

}  // namespace adaboost_cpp
