// What train() and boost() refuse before any work is done.
#pragma once

#include "adaboost_cpp/train.hpp"

namespace adaboost_cpp {

/// The options with `auto_depth` replaced by the depth that it stands for.
Options with_depth(Options options);

void check_options(const Options& options, const Extras& extras);
/// Refuses monotonic constraints where there are more than two classes.
void check_constraints(const Options& options, std::size_t classes);
void check_features(const Matrix& features, const Options& options);
/// `history` has the algorithm and classes of the new fit.
void check_warm_start(const History& earlier, const History& history, const Options& options);
void check_warm_start(const Model& earlier, const Matrix& features, const History& history,
                      const Options& options);
void check_same_features(const Model& earlier, const Matrix& features);

}  // namespace adaboost_cpp
