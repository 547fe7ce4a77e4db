// Presorted search, as in SLIQ (Mehta, Agrawal and Rissanen 1996).
//
// In a node with few rows for its classes, or a sparse one, most of a histogram's cells are empty:
// 400 rows of 100 classes would fill at most 400 of a feature's 25,600 cells. So this method sweeps
// the node's values in order, drops the thresholds that cannot win, and makes bins between the few
// that are left. The usual scan then chooses among those, so ties fall as they do elsewhere.
#pragma once

#include <span>
#include <vector>

#include "tree/histogram/own_bins.hpp"
#include "tree/split/node_order.hpp"
#include "tree/split/scorer.hpp"
#include "tree/split/sweep.hpp"
#include "tree/tree_options.hpp"

namespace adaboost_cpp {

/// For classes or one target, by Gini's gain or entropy.
class PresortedSearch final : public OwnBins {
 public:
  PresortedSearch(const Binned& binned, const TreeOptions& options, Threads& threads);

  /// Returns false if so many thresholds tie that the table's own bins cost less.
  bool build(const SplitRules& rules, const RowStatistics& statistics, const NodeStatistics& stats,
             Rows rows, std::span<const std::uint32_t> slots, const std::uint8_t* allowed);
  double key_of(std::size_t position, std::size_t bin, bool greatest) override;

 private:
  /// One feature's candidates, by rising rank. Each ends a bin.
  using Cuts = std::span<const SweepCandidate>;

  void weigh(const SplitRules& rules, const RowStatistics& statistics, const NodeStatistics& stats,
             Rows rows);
  void weigh_gradients(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows);
  void sweep_features();
  void add_up(const NodeStatistics& stats, std::size_t position, std::size_t thread);

  Threads& threads_;
  NodeOrder order_;
  SweptNode node_;
  std::vector<Sweep> sweeps_;  ///< By thread.
  bool gradients_ = false;
  Buffer<Fixed> fixed_[2];  ///< By row: its weight, or its hessian and gradient.
  Buffer<Fixed> listed_;
  std::vector<std::size_t> plane_of_;  ///< By class.
  std::vector<SweepCandidate> candidates_;
  std::vector<Cuts> cuts_;  ///< By position in the layout.
};

}  // namespace adaboost_cpp
