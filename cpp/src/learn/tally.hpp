// The weight in a node, channel by channel. A channel is one kind of weight that histograms add
// up: a class's, one side of a pair (see Weights), or the plain count of rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Scores this close to the best, relative to the node's weight, tie.
inline constexpr double tie_tolerance = 1e-12;

/// Odd, so that no row is without a tick, and truncation has no bias.
inline Ticks to_ticks(double amount) { return static_cast<Ticks>(amount) | 1; }

struct Sum {
  std::size_t channel;
  Ticks ticks;    ///< Zero means no rows.
  double scale;   ///< Ticks per stored weight.
  double origin;  ///< For a pair of targets: the end of their range that this channel starts at.
  double unit;    ///< The weight of one tick; 0 in the count of rows.

  double weight() const { return static_cast<double>(ticks) * unit; }
};

struct Tally {
  std::vector<Sum> sums;  ///< By ascending channel. A class without rows is left out.
  std::size_t rows = 0;
  bool counted = false;  ///< The last sum is the count of rows.
  double tolerance = tie_tolerance;

  /// The sums without the count of rows.
  std::span<const Sum> weights() const { return {sums.data(), sums.size() - counted}; }

  double weight() const {
    double total = 0;
    for (const Sum& sum : sums) total += sum.weight();
    return total;
  }

  /// The least gain that can still tie with the best, with room for rounding in the bounds.
  double floor_under(double best) const { return best - 2 * tolerance; }

  /// Roughly how far rounding to ticks moves a sum over these rows.
  double rounding() const {
    double unit = 0;
    for (const Sum& sum : sums) unit = std::max(unit, sum.unit);
    return unit * std::min(std::sqrt(static_cast<double>(rows)), 256.0);
  }

  /// Whether rounding comes near the tolerance for ties, so that finer ticks are needed.
  bool coarse() const { return rounding() > 0x1p-44 * weight(); }
};

}  // namespace adaboost_cpp
