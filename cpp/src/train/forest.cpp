#include "train/forest.hpp"

#include <atomic>
#include <cmath>
#include <limits>
#include <string_view>

#include "boost/tree_learner.hpp"
#include "runtime/require.hpp"
#include "train/checks.hpp"

namespace adaboost_cpp {
namespace {

// What one thread needs to grow whole trees by itself.
struct Worker {
  Worker(const Binned& binned, const Options& options, const History& kind,
         std::function<void()> poll)
      : threads(1, std::move(poll)),
        objective(make_forest_objective(binned.table().examples(), options, threads)),
        learner(binned, options, kind, *objective, tree, threads) {}

  Threads threads;
  std::unique_ptr<Objective> objective;
  Trees tree;
  TreeLearner learner;
};

struct Abandoned {};

// Tree k draws from stream k, so it does not matter which thread grows it. `report(count)` is
// called on the caller's thread with the number of finished trees.
template <class Report>
void grow_trees(const Binned& binned, const Options& options, const History& kind,
                std::size_t first, std::span<Trees> grown, const std::function<void()>& interrupt,
                Report report) {
  std::atomic<std::size_t> finished{0};
  std::atomic<bool> failed{false};
  // An interrupt must stop the workers' trees too, even if the caller has finished its own.
  Threads threads(options.n_jobs, [&] {
    try {
      if (interrupt) interrupt();
    } catch (...) {
      failed = true;
      throw;
    }
  });
  std::vector<std::unique_ptr<Worker>> workers(threads.count());
  const auto grow = [&](std::size_t task, std::size_t thread) {
    const auto poll = [&, thread] {
      if (failed) throw Abandoned{};
      if (thread == 0) threads.poll();
    };
    try {
      std::unique_ptr<Worker>& worker = workers[thread];
      if (!worker) worker = std::make_unique<Worker>(binned, options, kind, poll);
      worker->learner.grow_independent(first + task);
      grown[task] = worker->tree;
      ++finished;
      if (thread == 0) report(finished.load());
    } catch (const Abandoned&) {
      // The thread that failed has the exception for the caller.
    } catch (...) {
      failed = true;
      throw;
    }
  };
  threads.run(grown.size(), grown.size() * (2000 + 500 * binned.table().rows()), grow);
  report(grown.size());
}

// Empties the parts as it goes, so that the forest is never held twice.
Trees join(std::span<Trees> parts, Threads& threads) {
  Trees all;
  std::vector<std::function<void()>> jobs;
  Trees::each_array(all, [&]<class T>(std::string_view name, std::vector<T>& whole) {
    jobs.emplace_back([name, parts, &whole] {
      std::vector<std::vector<T>*> arrays;
      std::size_t size = 0;
      for (Trees& part : parts)
        Trees::each_array(part, [&]<class Own>(std::string_view own, std::vector<Own>& array) {
          if constexpr (std::is_same_v<Own, T>)
            if (own == name) size += arrays.emplace_back(&array)->size();
        });
      require(size <= std::size_t{std::numeric_limits<std::int32_t>::max()},
              "The model would have more than 2^31 entries. Lower n_estimators or max_depth.");
      whole.reserve(size);
      for (std::vector<T>* array : arrays) {
        const std::vector<T> part = std::move(*array);
        if (!name.ends_with("_start")) {
          whole.insert(whole.end(), part.begin(), part.end());
          continue;
        }
        const T offset = whole.back();
        for (std::size_t i = 1; i < part.size(); ++i)
          whole.push_back(static_cast<T>(std::int64_t(offset) + std::int64_t(part[i])));
      }
    });
  });
  threads.run(jobs.size(), parts.size() * parts.back().feature.size() * 30,
              [&](std::size_t job, std::size_t) { jobs[job](); });
  return all;
}

void check_forest(const Dataset& data, const Examples& examples, const Options& options,
                  const Extras& extras) {
  require(!extras.validation && !options.stop_at_zero_error,
          "Validation rows and stop_at_zero_error are for boosting. A forest has out_of_bag.");
  require(!examples.classes.empty() || options.sampling != Sampling::balanced,
          "Balanced sampling is for classification only.");
  for (std::size_t row = 0; row < examples.targets.size(); ++row) {
    const double target = data.targets[examples.source[row]];
    require(std::abs(target) <= 1e99, "A forest's y must lie within ±1e99, but row ",
            examples.source[row], " has ", target, ". Scale it down.");
  }
}

}  // namespace

std::unique_ptr<Objective> make_forest_objective(const Examples& examples, const Options& options,
                                                 Threads& threads) {
  return examples.classes.empty() ? make_r2(examples, options, threads)
                                  : make_samme(examples, options, examples.size(), threads);
}

Model grow_forest(const Dataset& data, const Options& options, const Extras& extras) {
  History kind(options.algorithm);
  const Examples examples(data, kind.is_regression());
  kind.classes = examples.classes;
  check_forest(data, examples, options, extras);
  check_constraints(options, examples.classes.size());

  History history = kind;
  std::vector<Trees> parts(1);
  if (const std::optional<Model>& earlier = extras.warm_start) {
    check_warm_start(*earlier, data.features, kind, options);
    history.alpha = earlier->history().alpha;
    parts[0] = earlier->trees();
    parts[0].cover.clear();
  }
  const std::size_t first = history.rounds();
  parts.resize(1 + std::size_t(options.n_estimators) - first);

  Threads threads(options.n_jobs, extras.poll);
  const Table table(data.features, examples, options);
  const Binned binned(table, options, threads);
  grow_trees(binned, options, kind, first, std::span(parts).subspan(1), extras.poll,
             [&](std::size_t finished) {
               while (history.rounds() < first + finished) {
                 history.alpha.push_back(1);
                 if (extras.on_round) extras.on_round(history);
               }
             });
  return {data.features.columns, std::move(history), join(parts, threads)};
}

}  // namespace adaboost_cpp
