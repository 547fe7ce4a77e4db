// A node as the split search sees it.
#pragma once

#include <cstdint>

#include "tree/histogram/histograms.hpp"
#include "tree/split/scorer.hpp"

namespace adaboost_cpp {

struct NodeCells {
  SplitRules rules;
  const NodeStatistics& stats;
  const Binned& binned;
  const Layout& layout;
  const Histogram& histogram;
  const std::uint8_t* allowed;  ///< By slot; null for all.
  bool bounded;                 ///< Whether a bin may hold several thresholds.
  std::uint32_t shuffle;        ///< Unless 0: picks the order in which features win ties.

  /// The cell of sum `k`, for the feature at `position` in the layout.
  Fixed fixed(std::size_t k, std::size_t position, std::size_t bin) const {
    return histogram[k].cells[layout.cell(position, bin)];
  }
  bool occupied(std::size_t position, std::size_t bin) const {
    for (std::size_t k = 0; k < stats.sums.size(); ++k)
      if (fixed(k, position, bin) != 0) return true;
    return false;
  }
  double floor_under(double best) const { return rules.ties.floor_under(best); }
  bool allows(std::size_t position) const { return !allowed || allowed[layout.slots[position]]; }
  const Feature& feature(std::size_t position) const {
    return binned.features()[layout.slots[position]];
  }
};

}  // namespace adaboost_cpp
