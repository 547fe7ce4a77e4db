// The methods of searching a node, what each can run, and which is quickest. All give the same
// split.
//
//   histogram       The table's bins for all features, inherited from the parent. Runs any node.
//   drawn_features  The table's bins for the drawn features alone (drawn_features.hpp).
//   small_node      A bin for each value of a node of up to 255 rows (small_node.hpp).
//   presorted       Bins between the thresholds that might win (presorted.hpp). Runs one problem,
//                   by Gini, entropy or squared error, without L2 or monotonic constraints.
//
// Shards can add up only the first.
#pragma once

#include "data/binned.hpp"
#include "tree/statistics/node_statistics.hpp"
#include "tree/tree_options.hpp"

namespace adaboost_cpp {

class Methods {
 public:
  /// `drawn` features are searched at a time.
  Methods(const Binned& binned, const TreeOptions& options, std::size_t drawn);

  SplitMethod of(const NodeStatistics& stats) const;
  /// Whether enough nodes gain by the presorted search to pay for sorting the table.
  bool presorts() const { return presorts_; }

 private:
  // Rough times in nanoseconds, for a node with so many rows and sums.
  double table_cost(double sums) const;
  double small_cost(double rows, double sums) const;
  double presorted_cost(double rows, double sums) const;
  double features_touched(double rows) const;

  SplitMethod forced_;
  bool sparse_, targets_, entropy_, selective_;
  double rows_, drawn_, drawn_share_;
  double codes_, cells_;
  double openable_ = 0;  ///< Features.
  double ranked_ = 0;    ///< Items of the table's Ranking.
  bool presorts_ = false;
};

}  // namespace adaboost_cpp
