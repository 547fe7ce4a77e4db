// Training. Equal data and options give the same model, bit for bit, for every thread count and
// instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "adaboost_cpp/matrix.hpp"
#include "adaboost_cpp/model.hpp"
#include "adaboost_cpp/options.hpp"

namespace adaboost_cpp {

/// Views of the caller's arrays, each with one entry per row of `features`.
struct Dataset {
  Matrix features;
  const std::int32_t* labels = nullptr;  ///< For classification: any integers.
  const double* targets = nullptr;       ///< For regression.
  const double* weights = nullptr;       ///< Optional. A row of weight zero is left out.
  /// Optional, for gradient boosting: each row's raw scores to start from, row after row. The model
  /// then has no base score, and the caller adds such scores to its own.
  const double* initial_scores = nullptr;
  std::size_t initial_outputs = 1;  ///< Scores per row: one per class if there are more than two.
};

/// The optional parts of a fit. An exception from a callback ends the fit and reaches the caller.
struct Extras {
  std::optional<Dataset> validation;  ///< Scored after every round. Not for r2 or forests.
  std::optional<Model> warm_start;    ///< Its rounds are kept, and count toward `n_estimators`.
  std::function<void(const History&)> on_round;  ///< Called after each kept round.
  std::function<void()> poll;  ///< Called on the caller's thread about 20 times a second.
  /// Asked after each round of boosting. If it answers true, that round is the last.
  std::function<bool(const History&)> should_stop;
};

/// Throws InvalidInput for bad data or options, and if the first tree is no better than chance.
Model train(const Dataset& data, const Options& options = {}, const Extras& extras = {});

struct GradientLoss {
  const char* name;
  Task task;
  bool distributable;  ///< Whether its leaves need only sums over rows.
};
std::vector<GradientLoss> gradient_losses();

/// What a learner of the caller's own predicts: a position in `History::classes`, or the target.
struct Predictions {
  std::vector<double> training;
  std::vector<double> validation;
};

/// Fits the learner of a round on `weights`, one per row. They have mean 1 over the rows that
/// take part, or count the draws of a bootstrap. A round that is called again was redrawn.
using FitLearner =
    std::function<Predictions(std::size_t round, const std::vector<double>& weights)>;

/// Boosts a learner of the caller's own with samme or r2. Of the features, only the number of
/// rows is read. Keep the learners of the first `rounds()` rounds of the result. To continue
/// an `earlier` fit, have `fit` give the old learners' predictions for its rounds.
History boost(const Dataset& data, const FitLearner& fit, const Options& options = {},
              const Extras& extras = {}, const History& earlier = {});

}  // namespace adaboost_cpp
