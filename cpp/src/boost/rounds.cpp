#include "boost/rounds.hpp"

#include "runtime/require.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {

namespace {

// A replayed round keeps what was measured when it was fitted, and has 0 for what was not.
void copy_figures(const History& earlier, std::size_t round, History& history) {
  for (const auto figures : {&History::error, &History::normalizer, &History::train_loss,
                             &History::oob_loss, &History::oob_improvement})
    if (round < (history.*figures).size())
      (history.*figures)[round] = round < (earlier.*figures).size() ? (earlier.*figures)[round] : 0;
}

}  // namespace

// With one class there is nothing to be confident about, and a single vote does.
History empty_history(const Examples& examples, const Options& options) {
  History history(examples.classes.size() == 1 ? Algorithm::samme : options.algorithm);
  history.classes = examples.classes;
  return history;
}

void run_rounds(Objective& objective, Learner& learner, const Options& options,
                const History& earlier, const Observer& observe, History& history) {
  // Where luck has a hand in the learner, one bad draw does not mean that nothing is left to learn.
  const bool redraws =
      (draws_rows(options) || options.max_features > 0) && !history.is_regression();
  const std::size_t attempts = redraws ? 10 : 1;

  std::optional<StopReason> stop;
  for (std::size_t attempt = 0; !stop && history.rounds() < std::size_t(options.n_estimators);) {
    const std::size_t round = history.rounds();
    const bool replayed = round < earlier.rounds();

    objective.start_round();
    Fitted& fitted = learner.fit(round, attempt);
    const double error = objective.weighted_error(fitted);
    const Verdict verdict = objective.learner_weight(fitted, error);
    const double alpha = replayed ? earlier.alpha[round] : verdict.alpha;
    if (alpha == 0 && !replayed) {
      if (++attempt == attempts) stop = StopReason::no_better_than_chance;
      require(!stop || round > 0,
              "The first learner is worse than random, or no better: its weighted error is ", error,
              ". Try deeper trees (max_depth), or features that tell the classes apart.");
      continue;
    }
    const double normalizer = objective.reweight(fitted, alpha);

    attempt = 0;
    learner.keep();
    history.alpha.push_back(alpha);
    objective.record(error, normalizer, history);
    if (replayed) copy_figures(earlier, round, history);
    const std::optional<StopReason> asked = observe(fitted);
    if (round + 1 >= earlier.rounds())
      stop = verdict.stop && verdict.alpha > 0 ? verdict.stop : asked;
  }
  history.stop_reason = stop.value_or(StopReason::n_estimators);
}

}  // namespace adaboost_cpp
