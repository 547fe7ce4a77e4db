// A forest is many first rounds of boosting, each on its own draw of rows and features.
#pragma once

#include <memory>

#include "adaboost_cpp/train.hpp"
#include "objective/objective.hpp"

namespace adaboost_cpp {

/// For options and features that have been checked.
Model grow_forest(const Dataset& data, const Options& options, const Extras& extras);

/// It holds the weights that rows are drawn by, and gives the leaves their values.
std::unique_ptr<Objective> make_forest_objective(const Examples& examples, const Options& options,
                                                 Threads& threads);

}  // namespace adaboost_cpp
