// A node with few rows gets bins of its own, one per value. Its histogram is then shorter than
// the table's, and no bin has to be opened.
#pragma once

#include <span>
#include <vector>

#include "tree/histogram/own_bins.hpp"

namespace adaboost_cpp {

class SmallNode final : public OwnBins {
 public:
  static constexpr std::size_t most_rows = 255;

  SmallNode(const Binned& binned, bool exact, Threads& threads)
      : OwnBins(binned, exact), threads_(threads), scratch_(threads.count()) {}

  void build(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows,
             std::span<const std::uint32_t> slots);
  double key_of(std::size_t position, std::size_t bin, bool greatest) override;

 private:
  struct alignas(64) Scratch {
    Buffer<double> keys;
    Buffer<Code> codes;
  };

  void build_block(std::size_t index, Scratch& own);

  Threads& threads_;
  std::vector<Scratch> scratch_;
  Rows rows_;
  Buffer<Code> codes_;
  std::vector<std::size_t> start_;  ///< Each sum's part of `places_` and `fixed_`.
  Buffer<Row> places_;
  Buffer<Fixed> fixed_;
};

}  // namespace adaboost_cpp
