#include "train/cross_validation.hpp"

#include <algorithm>
#include <mutex>

#include "boost/rounds.hpp"
#include "boost/tree_learner.hpp"
#include "objective/gradient_boosting.hpp"
#include "runtime/require.hpp"
#include "train/boosting.hpp"
#include "train/category_encoder.hpp"
#include "train/checks.hpp"
#include "train/loss_monitor.hpp"

namespace adaboost_cpp {

struct CrossValidation::Prepared {
  Prepared(const Fold& fold, const Options& options, Threads& threads)
      : encoder(fold.training, options, nullptr, threads),
        examples(encoder.data(), fits_targets(options, fold.training)),
        table(encoder.data().features, examples, encoder.options()),
        binned(table, encoder.options(), threads),
        observations(count_observations(fold.training, examples.reducer)),
        share(fold.share) {
    check_constraints(options, examples.classes.size());
    extras.validation = encoder.encode_held_out(fold.validation, threads);
  }

  Options options_for(const Trial& trial) const {
    Options options = encoder.options();
    options.max_leaf_nodes = trial.max_leaf_nodes;
    options.learning_rate = trial.learning_rate;
    options.n_estimators = trial.n_estimators;
    options.n_iter_no_change = trial.n_iter_no_change;
    return options;
  }

  CategoryEncoder encoder;
  Examples examples;
  Table table;
  Binned binned;
  double observations, share;
  Extras extras;
};

// One fold's fit, which can be paused after any round.
class CrossValidation::Run {
 public:
  /// Without `shared` threads, it works alone.
  Run(const Prepared& fold, const Trial& trial, Threads* shared)
      : fold_(fold),
        threads_(shared ? *shared : alone_),
        options_(fold.options_for(trial)),
        history_(empty_history(fold.examples, options_)),
        objective_(fold.encoder.data(), fold.examples, options_, fold.observations, {}, history_,
                   threads_),
        monitor_(objective_, trees_, fold.examples, options_, fold.extras, fold.table.features(),
                 history_, threads_),
        learner_(fold.binned, options_, history_, objective_, trees_, threads_) {}

  const History& history() const { return history_; }

  void boost_until(std::size_t rounds) {
    options_.n_estimators = static_cast<int>(rounds);
    const auto observe = [&](Fitted&) { return monitor_.observe(); };
    run_rounds(objective_, learner_, options_, {}, observe, history_);
  }

  Model finish(std::size_t rounds, StopReason reason, const std::vector<double>& pooled) {
    history_.validation_score = pooled;
    history_.keep(rounds);
    history_.stop_reason = reason;
    trees_.keep(rounds * history_.trees_per_round(), history_.value_width());
    return fold_.encoder.from_learner(
        {fold_.table.features(), std::move(history_), std::move(trees_)});
  }

 private:
  const Prepared& fold_;
  Threads alone_{1};
  Threads& threads_;
  Options options_;
  History history_;
  Trees trees_;
  GradientBoosting objective_;
  LossMonitor monitor_;
  TreeLearner learner_;
};

namespace {

// A cost in nanoseconds that makes the pool share a job.
constexpr std::size_t worth_a_thread = 1'000'000'000;

// A thread to each fold needs no waiting at every node. But it leaves spare threads idle, and those
// can share the nodes of a large table, or the trees of many classes.
bool runs_side_by_side(std::size_t folds, const Examples& examples, std::size_t threads) {
  if (folds == 1 || threads == 1 || examples.size() > 200'000) return false;
  return threads <= folds || (examples.size() < 50'000 && examples.classes.size() <= folds);
}

// Each thread keeps taking the free fold that is furthest behind, so that all end together even if
// the threads do not divide the folds.
template <class Runs>
void boost_side_by_side(Runs& runs, std::size_t rounds, Threads& threads) {
  constexpr std::size_t taken = ~std::size_t{0}, rounds_at_once = 4;
  std::vector<std::size_t> done(runs.size(), runs[0]->history().rounds());
  std::mutex mutex;
  const auto work = [&](std::size_t, std::size_t thread) {
    std::unique_lock lock(mutex);
    for (auto next = std::ranges::min_element(done); *next < rounds;
         next = std::ranges::min_element(done)) {
      const std::size_t until = std::min(rounds, std::exchange(*next, taken) + rounds_at_once);
      lock.unlock();
      runs[static_cast<std::size_t>(next - done.begin())]->boost_until(until);
      if (thread == 0) threads.poll();
      lock.lock();
      *next = until;
    }
  };
  threads.run(std::min(runs.size(), threads.count()), worth_a_thread, work);
}

}  // namespace

CrossValidation::CrossValidation(const std::vector<Fold>& folds, const Options& options,
                                 std::function<void()> poll)
    : options_(with_depth(options)), poll_(std::move(poll)) {
  require(options.algorithm == Algorithm::gradient_boosting && !options.early_stopping,
          "Cross-validation is for gradient boosting, without a stopping rule of its own.");
  check_options(options, {});
  Threads threads(options.n_jobs, poll_);
  for (Options own = options_; const Fold& fold : folds) {
    check_features(fold.training.features, options);
    folds_.push_back(std::make_unique<Prepared>(fold, own, threads));
    ++own.random_state;
  }
}

CrossValidation::~CrossValidation() = default;

std::vector<Model> CrossValidation::boost(const Trial& trial, std::size_t count,
                                          const Watch& watch) {
  require(count >= 1 && count <= folds_.size(), "There are ", folds_.size(), " folds, not ", count,
          ".");
  check_options(folds_[0]->options_for(trial), {});
  Threads threads(options_.n_jobs, poll_);
  const bool side_by_side = runs_side_by_side(count, folds_[0]->examples, threads.count());
  std::vector<std::unique_ptr<Run>> runs;
  double total_share = 0;
  for (std::size_t k = 0; k < count; ++k) {
    runs.push_back(std::make_unique<Run>(*folds_[k], trial, side_by_side ? nullptr : &threads));
    total_share += folds_[k]->share;
  }

  const auto most = static_cast<std::size_t>(trial.n_estimators);
  const auto patience = static_cast<std::size_t>(trial.n_iter_no_change);
  std::size_t rounds = 0, best = 0, improved = 0;
  std::vector<double> pooled;
  double least = HUGE_VAL, to_beat = HUGE_VAL;
  // Whatever their losses are, the rounds up to `until` are needed.
  for (std::size_t until; (until = std::min(most, improved + patience)) > rounds;) {
    if (side_by_side) boost_side_by_side(runs, until, threads);
    for (std::size_t k = 0; !side_by_side && k < count; ++k) runs[k]->boost_until(until);
    while (rounds < until) {
      double loss = 0;
      for (std::size_t k = 0; k < count; ++k)
        loss += runs[k]->history().validation_loss[rounds] * (folds_[k]->share / total_share);
      pooled.push_back(loss);
      ++rounds;
      if (best == 0 || loss < least) std::tie(best, least) = std::pair(rounds, loss);
      if (loss < to_beat)
        std::tie(improved, to_beat) = std::pair(rounds, loss - options_.tol * std::abs(loss));
    }
    if (watch) watch(rounds, least);
  }

  // The mean of several models varies less than each of them, and so it overfits later.
  const std::size_t kept = count > 1 ? std::min(rounds, best + best / 3) : best;
  const StopReason reason = rounds < most ? StopReason::early_stopping : StopReason::n_estimators;
  std::vector<Model> models;
  for (auto& run : runs) models.push_back(run->finish(kept, reason, pooled));
  return models;
}

}  // namespace adaboost_cpp
