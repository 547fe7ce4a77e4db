// Cached gain bounds: tighter ones for bins that an earlier round has opened.
//
// A bin's plain bound lets one class lie wholly before the other. In truth they are well mixed: at
// every threshold, the shares of the channels' weights that have passed differ by at most some
// spread. The left-hand sums then lie in the convex hull of two small boxes, the first and the
// last `spread` of the bin, so those two bound the gain. A spread, once measured, widens by what
// reweighting may have moved since, and by the part of the bin that is not in the node.
#pragma once

#include <atomic>
#include <vector>

#include "tree/histogram/histograms.hpp"
#include "tree/split/scorer.hpp"

namespace adaboost_cpp {

class BoundCache {
 public:
  explicit BoundCache(const Layout& layout) : layout_(layout), expiries_(layout.cells) {}

  /// Without class weights and their root's histogram, nothing is ruled out.
  void enter(const CarriedRoot& root, const NodeStatistics& stats, const Histogram& histogram);

  /// Whether the node's bins can be compared with the root's.
  bool applies() const { return comparable_; }

  /// Whether no threshold in the bin can reach `floor`. `start` is what lies left of the bin.
  bool rules_out(BinRef bin, const Fixed* start, double floor, Scorer& scorer, Scores& scores,
                 Buffer<Fixed>& cells) const;
  /// Takes the spread from the node's sums in consecutive runs of the bin, sum after sum.
  void measure(BinRef bin, const Fixed* run_sums, std::size_t runs);

 private:
  std::size_t cell_of(BinRef bin) const { return layout_.cell(bin.slot, bin.bin); }
  double distance_from_root(std::size_t cell) const;

  const Layout& layout_;
  /// Per cell: the drift of the weights at which its spread, for the root, reaches 1.
  std::vector<std::atomic<double>> expiries_;
  double drift_ = 0;
  bool comparable_ = false;
  const Histogram* root_ = nullptr;
  const NodeStatistics* stats_ = nullptr;
  const Histogram* histogram_ = nullptr;
};

}  // namespace adaboost_cpp
