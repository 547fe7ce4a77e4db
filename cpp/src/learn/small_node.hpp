// A node with few rows gets bins of its own, one per value. Its histogram is then shorter than
// the table's, and no bin has to be opened.
#pragma once

#include <span>
#include <vector>

#include "learn/histograms.hpp"

namespace adaboost_cpp {

class SmallNode {
 public:
  static constexpr std::size_t most_rows = 255;

  /// With `exact`, rows are ranked by value; otherwise, and for categories, by bin.
  SmallNode(const Binned& binned, bool exact, Threads& threads)
      : binned_(binned), exact_(exact), threads_(threads), scratch_(threads.count()) {}

  void build(const Weights& weights, const Tally& tally, Rows rows,
             std::span<const std::uint32_t> slots);

  const Layout& layout() const { return layout_; }
  const Histogram& histogram() const { return histogram_; }
  /// The value, or the table's bin, that one of the node's occupied bins stands for.
  double key_of(std::size_t position, std::size_t bin);

 private:
  struct alignas(64) Scratch {
    Buffer<double> keys;
    Buffer<Code> codes;
  };

  void gather_keys(std::size_t slot, Rows rows, double* out, std::size_t stride,
                   Buffer<Code>& scratch) const;
  void build_block(std::size_t index, Scratch& own);

  const Binned& binned_;
  bool exact_;
  Threads& threads_;
  std::vector<Scratch> scratch_;
  Rows rows_;
  Layout layout_;
  Histogram histogram_;
  Buffer<Ticks> cells_;
  Buffer<Code> codes_;
  std::vector<std::size_t> start_;  ///< Each sum's part of `places_` and `ticks_`.
  Buffer<Row> places_;
  Buffer<Ticks> ticks_;
};

}  // namespace adaboost_cpp
