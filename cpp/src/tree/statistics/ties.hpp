// When two gains count as equal.
//
// Sums in fixed point and gains in floating point are both rounded, so splits that are equally good
// can differ in their last digits. They must tie, or a weight would not equal a repeated row. But
// one stray row among n gives gains near 1 / n^2, and those must still beat a split that gains
// nothing. So the tolerance shrinks with the best gain, down to what rounding alone can produce.
#pragma once

#include <algorithm>

#include "tree/statistics/node_statistics.hpp"

namespace adaboost_cpp {

/// The weight outside the heaviest class, over all of a node's two-class problems if it has
/// several.
inline double minority_weight(const NodeStatistics& stats) {
  const std::span<const Sum> sums = stats.weights();
  const std::size_t group = stats.kind == Channels::classes ? sums.size() : 2;
  double minority = 0;
  for (std::size_t first = 0; first < sums.size(); first += group) {
    double heaviest = 0;
    for (const Sum& sum : sums.subspan(first, group)) {
      minority += std::min(heaviest, sum.weight());
      heaviest = std::max(heaviest, sum.weight());
    }
  }
  return minority;
}

/// Gains are shares of the node's weight.
struct Ties {
  static Ties of(const NodeStatistics& stats, Criterion criterion) {
    if (stats.kind == Channels::gradients) return {1e-10, 1e-20, 1e300};
    const double minority = minority_weight(stats) / stats.weight();
    const double noise = criterion == Criterion::gini ? 1e-18 * minority : 1e-12;
    return {1e-6, noise * minority, 1e-12};
  }

  double tolerance(double best) const { return std::min(std::max(relative * best, noise), most); }
  /// The least gain that can still tie with the best, with room for rounding in the bounds.
  double floor_under(double best) const { return best - 2 * tolerance(best); }

  double relative;
  double noise;  ///< A gain up to this may be rounding alone.
  double most;
};

}  // namespace adaboost_cpp
