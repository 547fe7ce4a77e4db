// In a node with few rows for its classes, or a sparse one, most of a histogram's cells are empty:
// it has fewer values than the scan would have cells. The sieve sweeps the values, drops the
// thresholds that cannot win, and makes bins between the few that are left, for the scan to choose
// from.
#pragma once

#include <span>
#include <vector>

#include "learn/node_order.hpp"
#include "learn/own_bins.hpp"
#include "learn/scorer.hpp"
#include "learn/sweep.hpp"

namespace adaboost_cpp {

/// For classes or one target, by Gini's gain or entropy.
class Sieve final : public OwnBins {
 public:
  Sieve(const Binned& binned, const Options& options, Threads& threads);

  /// Returns false if so many thresholds tie that the table's own bins cost less.
  bool build(const Objective& objective, const Statistics& statistics, const Tally& tally,
             Rows rows, std::span<const std::uint32_t> slots, const std::uint8_t* allowed);
  double key_of(std::size_t position, std::size_t bin, bool greatest) override;

 private:
  /// One feature's prospects, by rising rank. Each ends a bin.
  using Cuts = std::span<const Prospect>;

  void weigh(const Objective& objective, const Statistics& statistics, const Tally& tally,
             Rows rows);
  void weigh_gradients(const Statistics& statistics, const Tally& tally, Rows rows);
  void sift();
  void add_up(const Tally& tally, std::size_t position, std::size_t thread);

  Threads& threads_;
  NodeOrder order_;
  SweptNode node_;
  std::vector<Sweep> sweeps_;  ///< By thread.
  bool gradients_ = false;
  Buffer<Ticks> ticks_[2];  ///< By row: its weight, or its hessian and gradient.
  Buffer<Ticks> listed_ticks_;
  std::vector<std::size_t> plane_of_;  ///< By class.
  std::vector<Prospect> prospects_;
  std::vector<Cuts> cuts_;  ///< By position in the layout.
};

}  // namespace adaboost_cpp
