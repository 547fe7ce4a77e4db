// One thread's part of a node's split search: it scans blocks of a histogram, and lists each
// split, and each bin that may hold a split, that could still turn out best.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "learn/histograms.hpp"
#include "learn/scorer.hpp"

namespace adaboost_cpp {

/// A node as the split search sees it.
struct NodeCells {
  const Objective& objective;
  const Tally& tally;
  const Binned& binned;
  const Layout& layout;
  const Histogram& histogram;
  const std::uint8_t* allowed;  ///< By slot; null for all.
  bool bounded;                 ///< Whether a bin may hold several thresholds.
  std::uint32_t shuffle;        ///< Unless 0: picks the order in which features win ties.

  /// The cell of sum `k`, for the feature at `position` in the layout.
  Ticks ticks(std::size_t k, std::size_t position, std::size_t bin) const {
    return histogram[k].cells[layout.cell(position, bin)];
  }
  bool occupied(std::size_t position, std::size_t bin) const {
    for (std::size_t k = 0; k < histogram.size(); ++k)
      if (ticks(k, position, bin) != 0) return true;
    return false;
  }
  const Feature& feature(std::size_t position) const {
    return binned.features()[layout.slots[position]];
  }
};

struct Candidate {
  double gain;             ///< For `inside`, an upper bound.
  std::uint32_t column;    ///< The feature's place in the caller's matrix, or in the shuffle.
  std::uint32_t position;  ///< And in the layout.
  std::uint16_t ordering;  ///< For categories: which of their orders is cut.
  std::uint16_t bin;       ///< The last that goes left, or its place in that order.
  bool inside;             ///< The threshold lies within the bin and not after it.
  bool missing_left;
  std::uint16_t thread;
  std::size_t ticks;  ///< Where the thread keeps the left-hand sums; for `inside`, before the bin.
};

class alignas(64) Collector {
 public:
  void clear() {
    candidates_.clear();
    ticks_.clear();
    leader_.gain = -1;
  }
  /// Raises `best` to the greatest gain at a bin edge of the block.
  void scan_block(const NodeCells& node, std::size_t block, std::atomic<double>& best);

  /// A split's gain by one formula. The scans' own differ in the last bit, and which of them finds
  /// a split depends on the form of the table.
  double gain_of(const NodeCells& node, const std::vector<Ticks>& left);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const Ticks* ticks(const Candidate& candidate) const { return ticks_.data() + candidate.ticks; }

 private:
  void scan_numbers(const NodeCells& node, const Block& block, unsigned lane_set, bool missing_left,
                    std::atomic<double>& best);
  void collect(const NodeCells& node, std::size_t position, bool missing_left, bool bounded,
               double floor);
  void scan_categories(const NodeCells& node, std::size_t position, std::atomic<double>& best);
  void push(const NodeCells& node, std::size_t position, Candidate candidate);

  Scorer scorer_;
  Scores scores_;
  std::vector<Ticks> left_;
  std::vector<Code> orders_[lanes];
  Buffer<Ticks> ordered_;
  std::vector<Candidate> candidates_;
  Candidate leader_{};  ///< The best of them that is no mere bound.
  std::vector<Ticks> ticks_;
};

/// The bins of a categorical feature that hold rows, by one class's rising share of their weight.
/// With two classes or one target, the best subset is a prefix of the one order (Fisher 1958).
/// With more, the prefixes of each class's order are tried.
void order_categories(const NodeCells& node, std::size_t position, std::size_t ordering,
                      std::vector<Code>& order);

}  // namespace adaboost_cpp
