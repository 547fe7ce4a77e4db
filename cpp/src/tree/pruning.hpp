// Taking splits back.
#pragma once

#include <span>
#include <vector>

#include "tree/node.hpp"

namespace adaboost_cpp {

/// Minimal cost-complexity pruning (Breiman et al. 1984): the nodes whose subtrees gain more than
/// the price of their extra leaves, parents first.
std::vector<std::size_t> splits_worth(double leaf_price, const std::vector<Node>& nodes);

/// Keeps only the splits of these nodes, parents first, and numbers their children in that order.
void keep_splits(std::span<const std::size_t> parents, std::vector<Node>& nodes);

}  // namespace adaboost_cpp
