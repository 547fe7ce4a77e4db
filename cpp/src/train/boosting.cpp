#include "train/boosting.hpp"

#include "boost/rounds.hpp"
#include "boost/tree_learner.hpp"
#include "objective/gradient_boosting.hpp"
#include "predict/engines/plain_traversal.hpp"
#include "train/checks.hpp"
#include "train/loss_monitor.hpp"
#include "train/missing_shares.hpp"
#include "train/monitor.hpp"

namespace adaboost_cpp {
namespace {

// What AdaBoost and gradient boosting have in common.
struct BoostingRun {
  const Binned& binned;
  const Options& options;
  const Extras& extras;
  Threads& threads;
  const History earlier = extras.warm_start ? extras.warm_start->history() : History{};
  Trees trees = extras.warm_start ? extras.warm_start->trees() : Trees{};

  void run(Objective& objective, const Observer& observe, History& history) {
    TreeLearner learner(binned, options, history, objective, trees, threads);
    std::size_t complete = 0;
    const auto watch = [&](Fitted& fitted) -> std::optional<StopReason> {
      const std::optional<StopReason> stop = observe(fitted);
      complete = history.rounds();
      return caller_stops(extras, history, earlier) ? StopReason::early_stopping : stop;
    };
    try {
      run_rounds(objective, learner, options, earlier, watch, history);
    } catch (const ShardLost&) {
      history.keep(complete);
      if (complete <= earlier.rounds()) throw;
    }
  }
};

void run_adaboost(BoostingRun& fit, DistinctRows distinct, History& history) {
  const Table& table = fit.binned.table();
  std::optional<Reader> held_out;
  if (fit.extras.validation)
    held_out.emplace(fit.extras.validation->features, table.features(), "X_val");
  Monitor monitor(table.examples(), fit.options, fit.extras, distinct, history, fit.threads);
  const auto objective =
      make_objective(history.algorithm, table.examples(), fit.options, distinct.rows, fit.threads);
  const auto observe = [&](Fitted& fitted) {
    if (!held_out) return monitor.observe(fitted, {}, nullptr);
    const std::size_t tree = history.rounds() - 1;
    const PlainTraversal traversal(fit.trees, tree, tree + 1);
    const auto find_leaves = [&](std::size_t begin, std::size_t count, std::int32_t* leaves) {
      traversal.find_leaves(*held_out, tree, begin, count, leaves);
    };
    return monitor.observe(fitted, find_leaves, fit.trees.value.data());
  };
  fit.run(*objective, observe, history);
  monitor.finish();
}

void run_gradient_boosting(BoostingRun& fit, const Dataset& data, double observations,
                           History& history) {
  const Table& table = fit.binned.table();
  GradientBoosting objective(data, table.examples(), fit.options, observations, fit.earlier,
                             history, fit.threads);
  LossMonitor monitor(objective, fit.trees, table.examples(), fit.options, fit.extras,
                      table.features(), history, fit.threads);
  fit.run(objective, [&](Fitted&) { return monitor.observe(); }, history);
  monitor.finish();
}

}  // namespace

bool fits_targets(const Options& options, const Dataset& data) {
  if (options.algorithm != Algorithm::gradient_boosting)
    return form_of(options.algorithm).task == Task::regression;
  return describe_loss(loss_name(options, data)).task == Task::regression;
}

bool caller_stops(const Extras& extras, const History& history, const History& earlier) {
  return extras.should_stop && history.rounds() > earlier.rounds() && extras.should_stop(history);
}

Model boost_binned(const Dataset& data, const Binned& binned, const Options& options,
                   const Extras& extras, DistinctRows distinct, Threads& threads) {
  const Examples& examples = binned.table().examples();
  History history = empty_history(examples, options);
  check_constraints(options, examples.classes.size());
  if (extras.warm_start) check_warm_start(*extras.warm_start, data.features, history, options);

  const MissingShares missing(binned, options);
  BoostingRun fit{binned, options, extras, threads};
  if (options.algorithm == Algorithm::gradient_boosting)
    run_gradient_boosting(fit, data, distinct.observations, history);
  else
    run_adaboost(fit, distinct, history);
  fit.trees.keep(history.rounds() * history.trees_per_round(), history.value_width());
  missing.write(fit.trees);
  return {data.features.columns, std::move(history), std::move(fit.trees)};
}

}  // namespace adaboost_cpp
