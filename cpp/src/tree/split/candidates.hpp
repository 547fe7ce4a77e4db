// One thread's part of a node's split search: it scans blocks of a histogram, and lists each
// split, and each bin that may hold a split, that could still turn out best.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "tree/split/categories.hpp"

namespace adaboost_cpp {

struct Candidate {
  double gain;             ///< For `inside`, an upper bound.
  std::uint32_t column;    ///< The feature's place in the caller's matrix, or in the shuffle.
  std::uint32_t position;  ///< And in the layout.
  std::uint16_t ordering;  ///< For categories: which of their orders is cut.
  std::uint16_t bin;       ///< The last that goes left, or its place in that order.
  bool inside;             ///< The threshold lies within the bin and not after it.
  bool missing_left;
  std::uint16_t thread;
  std::size_t fixed;  ///< Where the thread keeps the left-hand sums; for `inside`, before the bin.
};

class alignas(64) Collector {
 public:
  void clear() {
    candidates_.clear();
    fixed_.clear();
    leader_.gain = -1;
    bound_ = false;
  }
  /// These raise `best` to the greatest gain at a bin edge of a block's numeric features, and of
  /// one categorical feature.
  void scan_block(const NodeCells& node, std::size_t block, std::atomic<double>& best);
  void scan_categories(const NodeCells& node, std::size_t position, std::atomic<double>& best);

  /// A split's gain by one formula. The scans' own differ in the last bit, and which of them finds
  /// a split depends on the form of the table.
  double gain_of(const NodeCells& node, const std::vector<Fixed>& left);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const Fixed* fixed(const Candidate& candidate) const { return fixed_.data() + candidate.fixed; }

 private:
  void bind(const NodeCells& node) {
    std::exchange(bound_, true) ? scorer_.reset_lanes() : scorer_.bind(node.rules, node.stats);
  }
  void scan_numbers(const NodeCells& node, const Block& block, unsigned lane_set, bool missing_left,
                    std::atomic<double>& best);
  void collect(const NodeCells& node, std::size_t position, bool missing_left, bool bounded,
               double floor);
  void push(const NodeCells& node, std::size_t position, Candidate candidate);

  Scorer scorer_;
  bool bound_ = false;  ///< Whether the scorer has this node's rules and statistics.
  Scores scores_;
  std::vector<Fixed> left_;
  Categories categories_;
  std::vector<Code> orders_[lanes];
  Buffer<Fixed> ordered_;
  std::vector<Candidate> candidates_;
  Candidate leader_{};  ///< The best of them that is no mere bound.
  std::vector<Fixed> fixed_;
};

}  // namespace adaboost_cpp
