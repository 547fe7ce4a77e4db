// Random forests (Breiman 2001). `train` grows one when the options name a forest's algorithm.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include "adaboost_cpp/predictor.hpp"
#include "adaboost_cpp/train.hpp"

namespace adaboost_cpp {

/// scikit-learn's defaults, for `Algorithm::forest` or `Algorithm::regression_forest`.
inline Options forest_options(Algorithm algorithm, std::size_t n_features) {
  Options options;
  options.algorithm = algorithm;
  options.n_estimators = 100;
  options.max_depth = 0;
  options.sampling = Sampling::bootstrap;
  if (algorithm == Algorithm::forest)
    options.max_features =
        std::max(1, static_cast<int>(std::sqrt(static_cast<double>(n_features))));
  return options;
}

/// Each row's probabilities, or target, from only the trees that did not draw it; NaN where all
/// did. `data` and `options` must be those that the forest was grown with. `poll` is as in Extras.
std::vector<double> out_of_bag(const Predictor& forest, const Dataset& data, const Options& options,
                               const std::function<void()>& poll = {});

}  // namespace adaboost_cpp
