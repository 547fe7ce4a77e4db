#include "tree/pruning.hpp"

#include <algorithm>

namespace adaboost_cpp {

std::vector<std::size_t> splits_worth(double leaf_price, const std::vector<Node>& nodes) {
  std::vector<double> profit(nodes.size());
  for (std::size_t node = nodes.size(); node-- > 0;)
    if (const std::size_t left = nodes[node].left)
      profit[node] = std::max(nodes[node].gain - leaf_price + profit[left] + profit[left + 1], 0.0);
  std::vector<std::size_t> kept;
  for (const std::size_t parent : parents_of(nodes)) {
    const std::size_t left = nodes[parent].left;
    if (profit[parent] > 0)
      kept.push_back(parent);
    else
      profit[left] = profit[left + 1] = 0;
  }
  return kept;
}

void keep_splits(std::span<const std::size_t> parents, std::vector<Node>& nodes) {
  std::vector<Node> kept;
  std::vector<std::size_t> place(nodes.size());
  const auto add_as_leaf = [&](std::size_t node) {
    place[node] = kept.size();
    Node& leaf = kept.emplace_back(nodes[node]);
    leaf.left = 0;
    leaf.split = {};
    leaf.gain = 0;
  };
  add_as_leaf(0);
  for (const std::size_t parent : parents) {
    Node& own = kept[place[parent]];
    own.left = kept.size();
    own.split = std::move(nodes[parent].split);
    own.gain = nodes[parent].gain;
    add_as_leaf(nodes[parent].left);
    add_as_leaf(nodes[parent].left + 1);
  }
  nodes = std::move(kept);
}

}  // namespace adaboost_cpp
