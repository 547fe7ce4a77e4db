// The members of ClassWeights that sum over all shards. Fixed-point values add up only if every
// shard makes them at one scale, so measuring takes two exchanges: for the scale, and for the sums.
#include "tree/statistics/class_weights.hpp"

namespace adaboost_cpp {

void ClassWeights::measure_sums(std::span<Sum> sums, std::span<const Rows> rows) const {
  Reducer& reducer = examples_.reducer;
  const std::size_t each = sums.size() / rows.size();
  const std::size_t cost = columns_ * rows.front().size() * 2 * sums.size() / channels();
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

std::vector<NodeStatistics> ClassWeights::measure(RowPartition& nodes,
                                                  std::span<const std::size_t> which) const {
  std::vector<Rows> rows;
  std::size_t size = 0;
  for (const std::size_t node : which) size += rows.emplace_back(nodes.rows(node)).size();
  std::vector<NodeStatistics> results;
  // One machine can skip the classes that a node lacks, but all shards must send the same sums.
  if (!examples_.reducer.distributed()) {
    results.resize(which.size());
    threads_.run(which.size(), 2 * columns_ * size,
                 [&](std::size_t k, std::size_t) { results[k] = measure(rows[k]); });
    return results;
  }
  std::vector<Sum> sums;
  for (std::size_t k = 0; k < which.size() * channels(); ++k) sums.push_back({k % channels(), 0});
  measure_sums(sums, rows);
  for (std::size_t k = 0; k < which.size(); ++k) {
    const Sum* first = sums.data() + k * channels();
    results.push_back(assemble({first, first + channels()}, nodes.global_size(which[k])));
  }
  return results;
}

std::size_t ClassWeights::count_everywhere(const RowPartition& nodes, std::size_t node,
                                           std::size_t channel) const {
  // A root that is a leaf has not been counted, and its one group needs no true count.
  if (node == 0) return 1;
  const std::size_t own = nodes.global_counts().rows(node, one_vs_rest() ? channel / 2 : channel);
  return one_vs_rest() && channel % 2 == 0 ? nodes.global_size(node) - own : own;
}

void ClassWeights::reduce_increments() {
  Reducer& reducer = examples_.reducer;
  for (Increment& increment : increments_) {
    reducer.add({&increment.fixed, 1});
    reducer.add({&increment.estimate, 1});
  }
  root_is_reduced_ = queue_root_ && std::ranges::all_of(increments_, &Increment::fits);
  if (root_is_reduced_) queue_root_();
  reducer.exchange();
}

}  // namespace adaboost_cpp
