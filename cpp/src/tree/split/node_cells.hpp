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
  bool own_bins;                ///< Whether the bins were made for this node.
  std::uint32_t shuffle;        ///< Unless 0: picks the order in which features win ties.

  /// The cell of sum `k`, for the feature at `position` in the layout.
  Fixed fixed(std::size_t k, std::size_t position, std::size_t bin) const {
    const std::size_t cell = layout.cell(position, bin);
    if (!packed()) return histogram[k].cells[cell];
    return field(k, histogram[0].cells[cell]);
  }
  /// Adds the feature's bins from `first` up to `last` to each of the node's sums.
  void add_bins(std::size_t position, std::size_t first, std::size_t last,
                std::span<Fixed> sums) const {
    Fixed total = 0;
    for (std::size_t k = 0; k < sums.size(); ++k) {
      if (k == 0 || !packed()) {
        const Fixed* cells = histogram[k].cells + layout.cell(position, 0);
        total = 0;
        for (std::size_t bin = first; bin < last; ++bin) total += cells[bin * lanes];
      }
      sums[k] += packed() ? field(k, total) : total;
    }
  }
  /// With the bin of missing values.
  std::size_t bins(std::size_t position) const {
    return own_bins ? layout.blocks[position / lanes].bins : feature(position).bins.size();
  }

  bool packed() const { return histogram[0].packed; }
  static Fixed field(std::size_t k, Fixed word) {
    return k == 0 ? Packed::hessian(word) : k == 1 ? Packed::gradient(word) : Packed::count(word);
  }
  bool occupied(std::size_t position, std::size_t bin) const {
    const std::size_t cell = layout.cell(position, bin);
    for (std::size_t k = 0; k < (packed() ? 1 : stats.sums.size()); ++k)
      if (histogram[k].cells[cell] != 0) return true;
    return false;
  }
  double floor_under(double best) const { return rules.ties.floor_under(best); }
  bool allows(std::size_t position) const { return !allowed || allowed[layout.slots[position]]; }
  const Feature& feature(std::size_t position) const {
    return binned.features()[layout.slots[position]];
  }
};

}  // namespace adaboost_cpp
