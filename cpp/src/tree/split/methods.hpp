// Which histogram a node's search scans. All give the same split, so only their cost decides.
#pragma once

#include "data/binned.hpp"
#include "tree/statistics/node_statistics.hpp"

namespace adaboost_cpp {

enum class Method {
  table,      ///< The table's bins for all features, handed down from the parent or the last round.
  drawn,      ///< The table's bins for the drawn features (drawn_node.hpp).
  small,      ///< A bin for each of the node's values (small_node.hpp).
  presorted,  ///< Bins between the thresholds that might win (presorted search.hpp).
};

class Methods {
 public:
  /// `drawn` features are searched at a time.
  Methods(const Binned& binned, const Options& options, std::size_t drawn);

  Method of(const NodeStatistics& stats) const;
  /// Whether enough nodes gain by the presorted search to pay for sorting the table.
  bool presorts() const { return presorts_; }

 private:
  // Rough times in nanoseconds, for a node with so many rows and sums.
  double table_cost(double sums) const;
  double small_cost(double rows, double sums) const;
  double presorted_cost(double rows, double sums) const;
  double features_touched(double rows) const;

  bool shared_, sparse_, targets_, entropy_, selective_;
  double rows_, drawn_, drawn_share_;
  double codes_, cells_;
  double openable_ = 0;  ///< Features.
  double ranked_ = 0;    ///< Items of the table's Ranking.
  bool presorts_ = false;
};

}  // namespace adaboost_cpp
