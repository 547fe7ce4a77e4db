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

  // Where a round has a tree per output, several may grow at once.
  std::size_t output = 0;
  std::size_t worker = 0;
  Threads* threads = nullptr;  ///< The worker's.
  /// The leaf of every row, in place of `rows`, for an objective that has room for it.
  const Row* leaf_of = nullptr;
  double gain_unit = 1;  ///< What the nodes' gains are multiplied by in the model.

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
