// Monotonic and interaction constraints.
//
// A tree rises with a feature if, at each split on it, every leaf on the left is at most every leaf
// on the right. So such a split must have the lower mean on its left, and the midpoint of the two
// means becomes a ceiling for all nodes below the left child and a floor for those below the right.
// Means of 1 and 5, say, hold the left subtree to at most 3, and the right to at least 3. Gains are
// those of the clipped means. This is the method of XGBoost, and LightGBM's "basic" one.
#pragma once

#include <span>
#include <vector>

#include "data/binned.hpp"
#include "tree/node.hpp"
#include "tree/tree_options.hpp"

namespace adaboost_cpp {

/// Hands a divided node's limits down to its two children, which have their statistics.
void limit_children(const TreeOptions& options, const Node& parent, Node* children);

/// Clips the leaves' values, one per node, so that the tree obeys the monotonic constraints. An
/// objective's values need not be the means that the search compared.
void enforce_directions(const TreeOptions& options, const std::vector<Node>& nodes,
                        std::span<double> values);

class Interactions {
 public:
  Interactions(const Binned& binned, const TreeOptions& options);

  /// The slots that a node may split on, in the order of their columns.
  void allowed_slots(const NodeLimits& limits, std::vector<std::uint32_t>& slots) const;

 private:
  const Binned& binned_;
  std::size_t max_interacting_;
  /// A feature, and the slot of one of its columns beyond the first.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> further_slots_;
  std::vector<std::vector<std::uint32_t>> groups_;     ///< Each one's columns, ascending.
  std::vector<std::vector<std::uint32_t>> groups_of_;  ///< By column.
};

}  // namespace adaboost_cpp
