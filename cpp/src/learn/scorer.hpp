// One thread's way into the split scan, for whatever cells it is given.
#pragma once

#include <vector>

#include "learn/tally.hpp"
#include "runtime/buffer.hpp"

namespace adaboost_cpp {

/// What makes a split good, and what makes it allowed.
struct Objective {
  Criterion criterion;
  bool paired;
  Ticks min_rows;

  /// Two classes alone in a node are a pair too.
  bool pairs(const Tally& tally) const { return paired || tally.weights().size() == 2; }
};

/// Gains as shares of the node's weight, at `bin * lanes + lane`.
struct Scores {
  Buffer<double> gain, bound;
  double best_gain[lanes];
  double best_bound[lanes];
};

class Scorer {
 public:
  void bind(const Objective& objective, const Tally& tally) {
    const double weight = tally.weight();
    channels_.resize(tally.sums.size());
    for (std::size_t k = 0; k < channels_.size(); ++k) {
      channels_[k].total = tally.sums[k].ticks;
      channels_[k].unit = tally.sums[k].unit / weight;
    }
    scan_.criterion = objective.criterion;
    scan_.n_channels = tally.weights().size();
    scan_.paired = objective.pairs(tally);
    scan_.channels = channels_.data();
    counted_ = tally.counted;
    scan_.min_rows = objective.min_rows;
  }

  /// The caller sets `cells` and `start` for each sum of the tally.
  ScanChannel& channel(std::size_t k) { return channels_[k]; }

  /// `bounds_alone` ignores the least size of a leaf, for cells that have no true count of rows.
  enum Outputs { gains, gains_and_bounds, bounds_alone };

  void scan(std::size_t bins, unsigned lane_set, Outputs outputs, Scores& out) {
    scan_.lane_set = lane_set;
    scan_.counts = counted_ && outputs != bounds_alone ? &channels_.back() : nullptr;
    scan_.bins = bins;
    scan_.scratch = scratch_.reserve(3 * bins * lanes);
    scan_.gain = out.gain.reserve(bins * lanes);
    scan_.bound = outputs != gains ? out.bound.reserve(bins * lanes) : nullptr;
    scan_.best_gain = out.best_gain;
    scan_.best_bound = out.best_bound;
    kernels().scan(scan_);
  }

 private:
  std::vector<ScanChannel> channels_;
  Buffer<double> scratch_;
  Scan scan_{};
  bool counted_ = false;
};

}  // namespace adaboost_cpp
