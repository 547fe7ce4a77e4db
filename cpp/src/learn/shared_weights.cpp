// The members of Weights that reach other shards. Ticks add up exactly only if every shard makes
// them at the same scale, so measuring takes two exchanges: for the totals, and for the ticks.
#include <algorithm>

#include "learn/weights.hpp"

namespace adaboost_cpp {

void Weights::measure_everywhere(std::span<Sum> sums, std::span<const Rows> rows) const {
  Peers& peers = *examples_.peers;
  const std::size_t each = sums.size() / rows.size();
  const std::size_t cost = columns_ * rows.front().size() * 2;
  std::vector<double> totals(sums.size());
  threads_.run(sums.size(), cost, [&](std::size_t k, std::size_t) {
    sums[k] = {sums[k].channel, 0, 1};
    totals[k] = add_amounts(sums[k], rows[k / each]);
  });
  peers.add(totals);
  peers.exchange();
  threads_.run(sums.size(), cost,
               [&](std::size_t k, std::size_t) { fit_ticks(sums[k], totals[k], rows[k / each]); });
  for (Sum& sum : sums) peers.add({&sum.ticks, 1});
  peers.exchange();
}

std::vector<Tally> Weights::measure_everywhere(NodeRows& nodes,
                                               std::span<const std::size_t> which) const {
  std::vector<Rows> rows;
  std::vector<Sum> sums;
  for (const std::size_t node : which) {
    rows.push_back(nodes.rows(node));
    for (std::size_t channel = 0; channel < channels(); ++channel) sums.push_back({channel, 0});
  }
  measure_everywhere(sums, rows);
  std::vector<Tally> tallies;
  for (std::size_t k = 0; k < which.size(); ++k) {
    const Sum* first = sums.data() + k * channels();
    tallies.push_back(assemble({first, first + channels()}, nodes.census().rows(which[k])));
  }
  return tallies;
}

std::size_t Weights::count_everywhere(const NodeRows& nodes, std::size_t node,
                                      std::size_t channel) const {
  // A root that is a leaf has had no census, and its one group needs no true count.
  if (node == 0) return 1;
  const std::size_t own = nodes.census().rows(node, one_vs_rest() ? channel / 2 : channel);
  return one_vs_rest() && channel % 2 == 0 ? nodes.census().rows(node) - own : own;
}

void Weights::share_steps() {
  Peers& peers = *examples_.peers;
  for (Step& step : steps_) {
    peers.add({&step.ticks, 1});
    peers.add({&step.estimate, 1});
  }
  root_is_pooled_ = queue_root_ && std::ranges::all_of(steps_, &Step::fits);
  if (root_is_pooled_) queue_root_();
  peers.exchange();
}

}  // namespace adaboost_cpp
