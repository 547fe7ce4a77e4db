// The members of Weights that reach other shards. Fixed add up exactly only if every shard makes
// them at the same scale, so measuring takes two exchanges: for the totals, and for the ticks.
#include <algorithm>

#include "tree/statistics/class_weights.hpp"

namespace adaboost_cpp {

void ClassWeights::measure_everywhere(std::span<Sum> sums, std::span<const Rows> rows) const {
  Reducer& reducer = *examples_.reducer;
  const std::size_t each = sums.size() / rows.size();
  const std::size_t cost = columns_ * rows.front().size() * 2;
  std::vector<double> totals(sums.size());
  threads_.run(sums.size(), cost, [&](std::size_t k, std::size_t) {
    sums[k] = {sums[k].channel, 0, 1};
    totals[k] = add_amounts(sums[k], rows[k / each]);
  });
  reducer.add(totals);
  reducer.exchange();
  threads_.run(sums.size(), cost, [&](std::size_t k, std::size_t) {
    choose_scale(sums[k], totals[k], rows[k / each]);
  });
  for (Sum& sum : sums) reducer.add({&sum.fixed, 1});
  reducer.exchange();
}

std::vector<NodeStatistics> ClassWeights::measure_everywhere(
    RowPartition& nodes, std::span<const std::size_t> which) const {
  std::vector<Rows> rows;
  std::vector<Sum> sums;
  for (const std::size_t node : which) {
    rows.push_back(nodes.rows(node));
    for (std::size_t channel = 0; channel < channels(); ++channel) sums.push_back({channel, 0});
  }
  measure_everywhere(sums, rows);
  std::vector<NodeStatistics> all_stats;
  for (std::size_t k = 0; k < which.size(); ++k) {
    const Sum* first = sums.data() + k * channels();
    all_stats.push_back(
        assemble({first, first + channels()}, nodes.global_counts().rows(which[k])));
  }
  return all_stats;
}

std::size_t ClassWeights::count_everywhere(const RowPartition& nodes, std::size_t node,
                                           std::size_t channel) const {
  // A root that is a leaf has had no global count, and its one group needs no true count.
  if (node == 0) return 1;
  const std::size_t own = nodes.global_counts().rows(node, one_vs_rest() ? channel / 2 : channel);
  return one_vs_rest() && channel % 2 == 0 ? nodes.global_counts().rows(node) - own : own;
}

void ClassWeights::share_steps() {
  Reducer& reducer = *examples_.reducer;
  for (Step& step : steps_) {
    reducer.add({&step.fixed, 1});
    reducer.add({&step.estimate, 1});
  }
  root_is_reduced_ = queue_root_ && std::ranges::all_of(steps_, &Step::fits);
  if (root_is_reduced_) queue_root_();
  reducer.exchange();
}

}  // namespace adaboost_cpp
