// Boosting the built-in trees on a binned table, on one machine or on a shard.
#pragma once

#include "adaboost_cpp/train.hpp"
#include "data/binned.hpp"
#include "data/distinct.hpp"

namespace adaboost_cpp {

/// Whether the algorithm, or its loss, takes targets and not labels.
bool fits_targets(const Options& options, const Dataset& data);

/// Asks `extras.should_stop`, but not about the rounds that only replay an earlier fit.
bool caller_stops(const Extras& extras, const History& history, const History& earlier);

/// For options that have been checked. If a shard is lost, this returns the rounds so far, unless
/// `extras.warm_start` has them all.
Model boost_binned(const Dataset& data, const Binned& binned, const Options& options,
                   const Extras& extras, DistinctRows distinct, Threads& threads);

}  // namespace adaboost_cpp
