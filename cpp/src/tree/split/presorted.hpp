// In a node with few rows for its classes, or a sparse one, most of a histogram's cells are empty:
// it has fewer values than the scan would have cells. The presorted search sweeps the values, drops
// the thresholds that cannot win, and makes bins between the few that are left, for the scan to
// choose from.
#pragma once

#include <span>
#include <vector>

#include "tree/histogram/own_bins.hpp"
#include "tree/split/node_order.hpp"
#include "tree/split/scorer.hpp"
#include "tree/split/sweep.hpp"

namespace adaboost_cpp {

/// For classes or one target, by Gini's gain or entropy.
class PresortedSearch final : public OwnBins {
 public:
  PresortedSearch(const Binned& binned, const Options& options, Threads& threads);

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
