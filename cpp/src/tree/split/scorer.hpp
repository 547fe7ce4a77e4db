// One thread's way into the split scan, for whatever cells it is given.
#pragma once

#include <vector>

#include "runtime/buffer.hpp"
#include "tree/statistics/ties.hpp"

namespace adaboost_cpp {

/// What makes a split good, and what makes it allowed.
struct SplitRules {
  Criterion criterion;
  Fixed min_rows;
  double min_weight;
  std::span<const int> directions;  ///< By column: the monotonic constraints, if there are any.
  Interval range{};                 ///< For the mean response of the node that is searched.
  Ties ties{};                      ///< Of the node that is searched.
  bool precise = false;             ///< As in Scan.

  /// The least share of a node's weight that each side needs.
  double min_share(const NodeStatistics& stats) const {
    return std::max(min_weight, stats.min_hessian) / stats.weight() - weight_tolerance;
  }
};

/// Gains as shares of the node's weight, at `bin * lanes + lane`.
struct Scores {
  Buffer<double> gain, bound;
  double best_gain[lanes];
  double best_bound[lanes];
};

class Scorer {
 public:
  void bind(const SplitRules& rules, const NodeStatistics& stats) {
    const double weight = stats.weight();
    reset_lanes();
    channels_.resize(stats.planes());
    scan_.n_channels = stats.weights().size();
    scan_.heaviest = 0;
    for (std::size_t k = 0; k < stats.sums.size(); ++k) {
      const Sum& sum = stats.sums[k];
      channels_[k].total = sum.fixed;
      channels_[k].unit = (sum.unit + sum.gradient_unit) / weight;
      if (sum.weight() > stats.sums[scan_.heaviest].weight()) scan_.heaviest = k;
    }
    scan_.squares = channels_.data() + stats.sums.size();
    for (std::size_t k = stats.sums.size(), pair = 0; k < channels_.size(); ++k, pair += 2) {
      const double gradient = channels_[pair + 1].unit;
      channels_[k].unit = gradient * (gradient / channels_[pair].unit) / stats.sums[pair].scale;
    }
    scan_.criterion = rules.criterion;
    scan_.precise = rules.precise;
    scan_.kind = stats.scanned_as();
    scan_.lopsided = scan_.kind == Channels::two_class && minority_weight(stats) < 1e-6 * weight;
    scan_.channels = channels_.data();
    counted_ = stats.counted;
    scan_.min_rows = rules.min_rows;
    // The scan itself sees to the least share where it has a side's whole weight at hand.
    const bool one_output = stats.kind == Channels::gradients && scan_.n_channels == 2;
    scan_.min_share = min_share_ = rules.min_share(stats);
    (one_output ? min_share_ : scan_.min_share) = 0;
    scan_.l2 = stats.l2 / weight;

    directions_ = rules.directions;
    scan_.lower = (rules.range.lower - stats.origin) / stats.response_scale;
    scan_.upper = (rules.range.upper - stats.origin) / stats.response_scale;
    has_range_ = !rules.range.is_everything();
  }

  /// Undoes `close` and `direct`.
  void reset_lanes() {
    std::ranges::fill(scan_.closed, -1);
    std::ranges::fill(scan_.direction, 0);
  }

  /// The caller sets `cells` and `start` for each sum of the statistics, and for bounds each plane.
  ScanChannel& channel(std::size_t k) { return channels_[k]; }

  /// This bin of the lane gets no bound.
  void close(std::size_t lane, std::int64_t bin) { scan_.closed[lane] = bin; }

  /// Says which column a lane holds, for its monotonic constraint.
  void direct(std::size_t lane, std::size_t column) {
    if (!directions_.empty()) scan_.direction[lane] = directions_[column];
  }

  /// `bounds_alone` ignores the least size of a leaf, for cells that have no true count of rows.
  enum Outputs { gains, gains_and_bounds, bounds_alone };

  void scan(std::size_t bins, unsigned lane_set, Outputs outputs, Scores& out,
            const Fixed* packed = nullptr) {
    scan_.packed = packed;
    scan_.lane_set = lane_set;
    scan_.counts = counted_ && outputs != bounds_alone ? &channels_[scan_.n_channels] : nullptr;
    scan_.bins = bins;
    scan_.scratch = scratch_.reserve(3 * bins * lanes);
    scan_.gain = out.gain.reserve(bins * lanes);
    scan_.bound = outputs != gains ? out.bound.reserve(bins * lanes) : nullptr;
    scan_.best_gain = out.best_gain;
    scan_.best_bound = out.best_bound;
    scan_.constrained =
        !directions_.empty() && outputs != bounds_alone &&
        (has_range_ || std::ranges::any_of(scan_.direction, [](double sign) { return sign != 0; }));
    kernels().scan(scan_);
    if (min_share_ <= 0 || outputs == bounds_alone) return;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      if (lane_set >> lane & 1) enforce_min_share(lane);
  }

 private:
  void enforce_min_share(std::size_t lane) {
    const auto share = [&](auto sum_of) {
      double sum = 0;
      for (std::size_t k = 0; k < scan_.n_channels; k += scan_.kind == Channels::gradients ? 2 : 1)
        sum += static_cast<double>(sum_of(channels_[k])) * channels_[k].unit;
      return sum;
    };
    double left = share([&](const ScanChannel& channel) { return channel.start[lane]; });
    double best_gain = -1, best_bound = -1;
    for (std::size_t cell = lane; cell < scan_.bins * lanes; cell += lanes) {
      const double before = left;
      left += share([&](const ScanChannel& channel) { return channel.cells[cell]; });
      if (std::min(left, 1 - left) < min_share_) scan_.gain[cell] = -1;
      best_gain = std::max(best_gain, scan_.gain[cell]);
      if (!scan_.bound) continue;
      if (std::min(left, 1 - before) < min_share_) scan_.bound[cell] = -1;
      best_bound = std::max(best_bound, scan_.bound[cell]);
    }
    scan_.best_gain[lane] = best_gain;
    scan_.best_bound[lane] = best_bound;
  }

  std::vector<ScanChannel> channels_;
  Buffer<double> scratch_;
  Scan scan_{};
  std::span<const int> directions_;
  bool counted_ = false, has_range_ = false;
  double min_share_ = 0;  ///< Of the node's weight, on each side.
};

}  // namespace adaboost_cpp
