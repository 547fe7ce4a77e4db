// The built-in weak learner. It grows each round's trees, or replays those of an earlier fit, and
// writes them into the model's arrays.
#pragma once

#include <memory>
#include <vector>

#include "boost/tree_arrays.hpp"
#include "objective/objective.hpp"
#include "tree/grower.hpp"
#include "tree/leaf_finder.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {

class TreeLearner final : public Learner {
 public:
  /// `history` tells the kind of the leaves. `trees` starts with those of any earlier fit.
  TreeLearner(const Binned& binned, const Options& options, const History& history,
              Objective& objective, Trees& trees, Threads& threads);

  Fitted& fit(std::size_t round, std::size_t attempt) override;
  void keep() override { ++kept_; }

  /// Replaces the trees by one that is grown on a draw of the rows, and that sees no others.
  void grow_independent(std::size_t draw);

 private:
  // What it takes to grow one tree at a time.
  struct Worker {
    /// Without `shared` threads, it works alone.
    Worker(const TreeLearner& learner, std::size_t number, Threads* shared);

    Threads alone{1};
    Threads& threads;
    Sampler sampler;
    Grower grower;
    LeafFinder leaf_finder;
    Fitted fitted;
  };

  void fit_tree(Worker& worker, std::size_t round, std::size_t attempt, std::size_t output);
  RowStatistics& grow(Worker& worker, std::size_t round, std::size_t attempt, LabelledTree& tree);
  void route_all_rows(Worker& worker, LabelledTree& tree, bool routed, bool cover);
  void finish(Fitted& fitted, LabelledTree& tree) const;

  const Binned& binned_;
  const Options& options_;
  const History& history_;
  Objective& objective_;
  Trees& trees_;
  Threads& threads_;
  TreeOptions tree_options_;
  std::size_t replayed_;  ///< Rounds.
  std::size_t kept_ = 0;
  std::vector<LabelledTree> round_;  ///< By output.
  /// One with all the threads, or else one for each thread.
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace adaboost_cpp
