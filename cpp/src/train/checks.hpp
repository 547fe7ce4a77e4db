// The options and data that a fit refuses. Each check throws InvalidInput.
#pragma once

#include "adaboost_cpp/train.hpp"

namespace adaboost_cpp {

/// The options with `auto_depth` replaced by the depth that it stands for.
Options with_depth(Options options);

void check_options(const Options& options, const Extras& extras);
/// Refuses monotonic constraints where there are more than two classes.
void check_constraints(const Options& options, std::size_t classes);
void check_features(const Matrix& features, const Options& options);
void check_initial_scores(const Dataset& data, const Options& options);
/// `history` has the algorithm and classes of the new fit.
void check_warm_start(const History& earlier, const History& history, const Options& options);
void check_warm_start(const Model& earlier, const Matrix& features, const History& history,
                      const Options& options);
void check_same_features(const Model& earlier, const Matrix& features);

/// The position of a validation row's label among the classes. Throws if it is none of them.
std::size_t validation_class(const Dataset& data, std::size_t row,
                             const std::vector<std::int32_t>& classes);

}  // namespace adaboost_cpp
