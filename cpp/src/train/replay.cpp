#include "adaboost_cpp/replay.hpp"

#include <cmath>

#include "boost/foreign_learner.hpp"
#include "boost/rounds.hpp"
#include "boost/tree_learner.hpp"
#include "model/classes.hpp"
#include "runtime/require.hpp"
#include "train/category_encoder.hpp"
#include "train/checks.hpp"

namespace adaboost_cpp {
namespace {

Options options_for(const History& fitted, const Examples& examples, Options options) {
  require(!fitted.is_forest(), "A forest does not reweight its rows.");
  require(!fitted.error.empty() && fitted.form == form_of(fitted.algorithm),
          "Only AdaBoost reweights its rows.");
  require(examples.classes == fitted.classes,
          "y must have the classes that the model was fitted on.");
  options.algorithm = fitted.algorithm;
  options.n_estimators = static_cast<int>(fitted.rounds());
  options.early_stopping = false;
  check_options(options, {});
  return with_depth(options);
}

// A replayed round keeps its recorded error. This measures that of one round again, to compare.
class RemeasuringLearner final : public Learner {
 public:
  RemeasuringLearner(Learner& learner, Objective& objective, std::size_t round)
      : learner_(learner), objective_(objective), round_(round) {}

  Fitted& fit(std::size_t round, std::size_t attempt) override {
    Fitted& fitted = learner_.fit(round, attempt);
    if (round == round_) error = objective_.weighted_error(fitted);
    return fitted;
  }
  void keep() override { learner_.keep(); }

  double error = 0;

 private:
  Learner& learner_;
  Objective& objective_;
  std::size_t round_;
};

bool watch_rounds(const Dataset& data, const Examples& examples, const History& fitted,
                  Objective& objective, Learner& learner, const Options& options,
                  const WatchWeights& watch, Threads& threads) {
  History history(fitted.algorithm);
  history.classes = fitted.classes;
  std::vector<double> weights(data.features.rows), shares(examples.size());
  const auto report = [&] {
    objective.statistics().write_shares(shares.data());
    for (const Row row : examples.all()) weights[examples.source[row]] = shares[row];
    watch(history.rounds(), weights);
    threads.poll();
    return std::optional<StopReason>();
  };
  report();
  RemeasuringLearner remeasured(learner, objective, fitted.rounds() - 1);
  run_rounds(objective, remeasured, options, fitted, [&](Fitted&) { return report(); }, history);
  return std::abs(remeasured.error - fitted.error.back()) <= 1e-8 * fitted.error.back();
}

}  // namespace

bool replay(const Dataset& original, const Model& whole, const Options& given,
            const WatchWeights& watch, const std::function<void()>& poll) {
  check_features(original.features, given);
  Threads threads(given.n_jobs, poll);
  Options own = given;
  own.algorithm = whole.history().algorithm;
  const CategoryEncoder encoder(original, own, &whole, threads);
  const Dataset& data = encoder.data();
  const Model model = encoder.to_learner(without_weightless_classes(whole));
  const History& fitted = model.history();
  const Examples examples(data, fitted.is_regression());
  const Options options = options_for(fitted, examples, encoder.options());
  const Table table(data.features, examples, options);
  const Binned binned(table, options, threads);
  const auto objective =
      make_objective(fitted.algorithm, examples, options, examples.size(), threads);
  Trees trees = model.trees();
  TreeLearner learner(binned, options, fitted, *objective, trees, threads);
  const auto watch_whole_rows = [&](std::size_t rounds, const std::vector<double>& parts) {
    std::vector<double> weights(original.features.rows);
    for (std::size_t row = 0; row < parts.size(); ++row)
      weights[encoder.source_of(row)] += parts[row];
    watch(rounds, weights);
  };
  return watch_rounds(data, examples, fitted, *objective, learner, options, watch_whole_rows,
                      threads);
}

bool replay(const Dataset& data, const History& fitted, const FitLearner& predict,
            const Options& given, const WatchWeights& watch, const std::function<void()>& poll) {
  require(fitted.algorithm == Algorithm::samme || fitted.algorithm == Algorithm::r2,
          "Only 'samme' and 'r2' boost a learner of the caller's own.");
  const Examples examples(data, fitted.is_regression());
  const Options options = options_for(fitted, examples, given);
  Threads threads(options.n_jobs, poll);
  const auto objective =
      make_objective(fitted.algorithm, examples, options, examples.size(), threads);
  ForeignLearner learner(predict, data.features.rows, 0, examples, options, *objective, threads);
  return watch_rounds(data, examples, fitted, *objective, learner, options, watch, threads);
}

}  // namespace adaboost_cpp
