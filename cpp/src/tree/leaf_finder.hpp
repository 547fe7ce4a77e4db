// The leaf of every training row, for objectives that go through the rows in order.
//
// A tree of up to 256 nodes whose thresholds lie at bin edges needs no lists of rows. Each row's
// node is a byte, and each split is one pass of vector compares over a column of codes.
#pragma once

#include <vector>

#include "data/binned.hpp"
#include "tree/node.hpp"
#include "tree/row_partition.hpp"

namespace adaboost_cpp {

class LeafFinder {
 public:
  LeafFinder(const Binned& binned, Threads& threads) : binned_(binned), threads_(threads) {}

  /// Returns false, with nothing done, if the tree is not of that kind. If `cover` is set, the
  /// nodes get the cover of all rows, and missing values follow that.
  bool find_by_codes(std::vector<Node>& nodes, bool cover, Row* leaf_of);

  /// For any tree, from a partition of all the rows.
  void find_in_lists(const std::vector<Node>& nodes, RowPartition& rows, Row* leaf_of);

 private:
  struct ColumnSplit {
    const Code* codes;
    CodeRange left_codes;
    Code parent, left;
  };

  const Binned& binned_;
  Threads& threads_;
  std::vector<ColumnSplit> splits_;
};

}  // namespace adaboost_cpp
