// The built-in weak learner. It grows each round's tree, or replays that of an earlier fit, and
// writes the kept ones into the model's arrays.
#pragma once

#include <vector>

#include "objective/objective.hpp"
#include "tree/grower.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {

class TreeLearner final : public Learner {
 public:
  /// `history` tells the kind of the leaves. `trees` starts with those of any earlier fit.
  TreeLearner(const Binned& binned, const Options& options, const History& history,
              Objective& objective, Trees& trees, Threads& threads);

  Fitted& fit(std::size_t round, std::size_t attempt) override;
  /// Grows and writes a tree, and no more. Returns whether it saw only a sample of the rows.
  bool grow(std::size_t round, std::size_t attempt);
  void keep() override { ++kept_; }

 private:
  void list_leaves();
  void route_all_rows(bool cover);
  void score_leaves_on_all_rows();
  void write_tree();
  void write_cover();
  void read_tree(std::size_t tree);

  const Examples& examples_;
  const Options& options_;
  const History& history_;
  Objective& objective_;
  Trees& trees_;
  Sampler sampler_;
  Grower grower_;
  std::size_t replayed_;
  std::size_t kept_ = 0;
  std::vector<Node> nodes_;
  std::vector<std::size_t> places_;  ///< Where each node was written in the model's arrays.
  Fitted fitted_;
};

}  // namespace adaboost_cpp
