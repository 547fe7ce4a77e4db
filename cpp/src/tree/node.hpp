// A tree as the grower holds it: a list of nodes, in which children follow their parent.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tree/split/split.hpp"
#include "tree/statistics/node_statistics.hpp"

namespace adaboost_cpp {

/// What the splits above a node leave open to it.
struct NodeLimits {
  Interval range;                       ///< For its mean response, under monotonic constraints.
  std::vector<std::uint32_t> ancestry;  ///< The columns split on, under interaction constraints.
};

/// A node has the same number here and in the RowPartition.
struct Node {
  NodeStatistics stats;
  std::size_t depth = 0;
  std::size_t left = 0;  ///< The right child follows it. 0 at a leaf.
  Split split{};
  double gain = 0;      ///< The drop in impurity, times the node's share of the root's weight.
  Fixed cover = 0;      ///< The caller's weight of the node's rows, on all shards.
  Fixed own_cover = 0;  ///< The part of it on this shard.
  NodeLimits limits{};
};

/// How much more of the caller's weight the left child has than the right; 0 for a tie.
inline double left_excess(const Node* children) {
  const auto excess = static_cast<double>(children[0].cover - children[1].cover);
  const auto both = static_cast<double>(children[0].cover + children[1].cover);
  return std::abs(excess) > weight_tolerance * both ? excess : 0;
}

/// Where a feature has no missing values, sends any later ones to the child of greater cover.
inline void follow_cover(const Binned& binned, std::vector<Node>& nodes) {
  for (Node& node : nodes)
    if (node.left && node.split.categories.empty() &&
        !binned.features()[*binned.slot_of(node.split.feature)].has_missing)
      node.split.missing_left = left_excess(&nodes[node.left]) >= 0;
}

/// The nodes that have children, in the order of those children.
inline std::vector<std::size_t> parents_of(const std::vector<Node>& nodes) {
  std::vector<std::size_t> parents(nodes.size() / 2);
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (nodes[node].left) parents[nodes[node].left / 2] = node;
  return parents;
}

}  // namespace adaboost_cpp
