// A node's histogram for its drawn features alone, in the table's bins. Where few of many features
// are drawn, that costs less than handing the histograms of all down from parent to child.
#pragma once

#include <span>
#include <vector>

#include "tree/histogram/histograms.hpp"

namespace adaboost_cpp {

class DrawnFeatures {
 public:
  explicit DrawnFeatures(const Binned& binned) : binned_(binned) {}

  void build(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows,
             std::span<const std::uint32_t> slots);

  const Layout& layout() const { return layout_; }
  const Histogram& histogram() const { return histogram_; }

 private:
  void drop_all_zero_slots(Rows rows);
  void add_dense(Rows rows, const Fixed* fixed, Fixed* cells) const;
  void add_sparse(Rows rows, const Fixed* fixed, Fixed total, Fixed* cells);
  Table::Entries entries_of(std::size_t slot) const {
    return binned_.table().entries(binned_.features()[slot].index);
  }

  const Binned& binned_;
  Layout layout_;
  Histogram histogram_;
  Buffer<Fixed> cells_, fixed_;
  std::vector<Fixed> by_row_;  ///< For sparse tables. All zero between calls.
};

}  // namespace adaboost_cpp
