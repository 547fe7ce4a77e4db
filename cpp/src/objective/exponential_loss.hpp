// What the algorithms that minimise exponential loss share: their statistics are class weights, and
// a round multiplies all weights of one class in one leaf by one factor.
#pragma once

#include <algorithm>
#include <numbers>

#include "objective/objective.hpp"
#include "tree/statistics/class_weights.hpp"

namespace adaboost_cpp {

class ExponentialLoss : public Objective {
 public:
  RowStatistics& statistics() final { return weights_; }

  void configure(TreeOptions& options) const final {
    options.channels = weights_.one_vs_rest() ? Channels::two_class : Channels::classes;
    options.problems = weights_.columns();
    // The caller's entropy is in bits, and the scan's in nats.
    if (options.criterion == Criterion::entropy) options.divide_gains(std::numbers::log2e);
  }

  void measure_leaves(Fitted& learner) final {
    std::vector<std::size_t> nodes;
    for (const Leaf& leaf : learner.leaves) nodes.push_back(leaf.node);
    learner.rows.queue_global_counts(examples_, nodes);
    std::vector<NodeStatistics> all_stats = weights_.measure(learner.rows, nodes);
    for (std::size_t k = 0; k < nodes.size(); ++k)
      learner.leaves[k].stats = std::move(all_stats[k]);
  }

 protected:
  ExponentialLoss(const Examples& examples, const Options& options, std::size_t columns,
                  Threads& threads)
      : Objective(examples, options, threads),
        weights_(examples, columns, options.min_samples_leaf > 1, threads) {}

  /// The weight of the channels for which `is_wrong(leaf, channel)` holds, however small it is.
  template <class IsWrong>
  double weight_where(Fitted& learner, IsWrong is_wrong);
  /// Multiplies each channel in each leaf by `factor(leaf, channel)`; returns the new total.
  template <class FactorOf>
  double multiply(Fitted& learner, FactorOf factor);

  ClassWeights weights_;

 private:
  std::vector<std::vector<ClassWeights::Factor>> factors_;
};

template <class IsWrong>
double ExponentialLoss::weight_where(Fitted& learner, IsWrong is_wrong) {
  double total = 0;
  double rounding = 0;
  bool any = false;
  for (const Leaf& leaf : learner.leaves)
    for (const Sum& sum : leaf.stats.weights()) {
      if (sum.fixed == 0 || !is_wrong(leaf, sum.channel)) continue;
      any = true;
      total += sum.weight();
      rounding = std::max(rounding, sum.unit * ClassWeights::rounding_steps(leaf.stats.rows));
    }
  if (rounding > 0x1p-42 * total) {
    total = 0;
    for (const Leaf& leaf : learner.leaves)
      for (const Sum& sum : leaf.stats.weights()) {
        if (!is_wrong(leaf, sum.channel)) continue;
        for (const RowRange range : weights_.ranges(sum.channel))
          total +=
              weights_.precise_weight(sum.channel, within(learner.rows.rows(leaf.node), range));
      }
    total = examples_.reducer.sum(total);
  }
  // Zero must mean that no row is wrong, and not that their weights underflow.
  return any ? std::max(total, 1e-300) : 0;
}

template <class FactorOf>
double ExponentialLoss::multiply(Fitted& learner, FactorOf factor) {
  ++rounds_;
  factors_.resize(weights_.channels());
  for (auto& groups : factors_) groups.clear();
  for (const Leaf& leaf : learner.leaves)
    for (const Sum& sum : leaf.stats.weights())
      if (sum.fixed > 0) factors_[sum.channel].push_back({leaf.node, factor(leaf, sum.channel)});
  return weights_.multiply(learner.rows, factors_);
}

}  // namespace adaboost_cpp
