// The rows' weights in a finished fit. They are not stored: its rounds are run through again.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "adaboost_cpp/train.hpp"

namespace adaboost_cpp {

/// Sees one weight per row, adding up to 1, after 0 rounds, after 1, and so on.
using WatchWeights = std::function<void(std::size_t rounds, const std::vector<double>& weights)>;

/// Returns whether the last round made the error on record, as it does for the `data` and `options`
/// of the fit. Where an algorithm has a weight per row and class, a row's are added up. `poll` is
/// as in Extras.
bool replay(const Dataset& data, const Model& model, const Options& options,
            const WatchWeights& watch, const std::function<void()>& poll = {});

/// For the result of `boost`. `predict` gives each round's predictions, and fits nothing.
bool replay(const Dataset& data, const History& history, const FitLearner& predict,
            const Options& options, const WatchWeights& watch,
            const std::function<void()>& poll = {});

}  // namespace adaboost_cpp
