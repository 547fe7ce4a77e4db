// AdaBoost.R2 chases its largest residuals, and on noisy targets can end far worse than it began.
#pragma once

#include "adaboost_cpp/predictor.hpp"
#include "data/examples.hpp"

namespace adaboost_cpp {

/// The model, unless its squared error on the training rows is over 5% above that of its first
/// 1, 2, 3, 4, 6, 9, 13, ... rounds: then the best of those.
Model keep_best_prefix(const Model& model, const Matrix& features, const Examples& examples,
                       const Execution& how);

}  // namespace adaboost_cpp
