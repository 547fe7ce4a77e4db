// A round's weak learner as a boosting rule sees it: groups of rows, each with a value.
#pragma once

#include <span>
#include <vector>

#include "tree/row_partition.hpp"
#include "tree/statistics/node_statistics.hpp"

namespace adaboost_cpp {

struct Leaf {
  std::size_t node;
  NodeStatistics stats;  ///< Of the round's class weights. Unused with gradient pairs.
};

struct Fitted {
  RowPartition rows;
  std::vector<Leaf> leaves;
  std::size_t width = 1;
  std::vector<double> values;      ///< `width` per node.
  std::vector<double> deviations;  ///< For regression, per node: a leaf's standard deviation.

  std::span<double> value(const Leaf& leaf) { return {values.data() + leaf.node * width, width}; }
};

class Learner {
 public:
  virtual ~Learner() = default;
  /// Fits to the rule's current weights. Each attempt draws other rows, where rows are drawn.
  virtual Fitted& fit(std::size_t round, std::size_t attempt) = 0;
  /// The last fit has joined the ensemble.
  virtual void keep() = 0;
};

}  // namespace adaboost_cpp
