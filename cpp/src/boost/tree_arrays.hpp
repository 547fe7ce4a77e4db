// A grown tree, and its way into and out of the model's arrays.
#pragma once

#include <vector>

#include "adaboost_cpp/model.hpp"
#include "tree/node.hpp"

namespace adaboost_cpp {

struct LabelledTree {
  std::vector<Node> nodes;
  std::vector<double> values;      ///< `History::value_width()` per node.
  std::vector<double> deviations;  ///< Per node, or empty.
  /// Per node, or empty: a voting leaf's share of the second class, where constraints have set it.
  std::vector<double> shares;
  double gain_unit = 1;
};

/// `kind` tells what the leaves hold. The nodes' cover is written only if asked for.
void write_tree(const LabelledTree& tree, const History& kind, bool cover, Trees& trees);

/// Reads the splits and the values.
void read_tree(const Trees& trees, std::size_t index, std::size_t width, LabelledTree& tree);

}  // namespace adaboost_cpp
