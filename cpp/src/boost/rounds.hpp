// The one round loop.
#pragma once

#include <functional>
#include <optional>

#include "objective/objective.hpp"

namespace adaboost_cpp {

/// Sees each kept learner once its round is in the history, and may end the fit.
using Observer = std::function<std::optional<StopReason>(Fitted&)>;

History empty_history(const Examples& examples, const Options& options);

/// Appends rounds to `history`. The first ones are those of `earlier`, whose learners the
/// learner replays, and which keep their weights.
void run_rounds(Objective& objective, Learner& learner, const Options& options,
                const History& earlier, const Observer& observe, History& history);

}  // namespace adaboost_cpp
