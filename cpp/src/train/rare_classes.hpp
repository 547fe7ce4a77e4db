// Which classes are rare, and how far their mean probability may stray from their rate.
//
// A temperature pulls all classes toward equal odds, so a small error in it, which hardly shows in
// the log loss, can double a rare class's mean probability. Where classes are rare, the temperature
// is therefore moved just as far as it takes to bring that mean near their rate.
#pragma once

#include <vector>

#include "adaboost_cpp/options.hpp"
#include "data/examples.hpp"

namespace adaboost_cpp {

/// The logarithm of the rare classes' mean probability over their rate, and its derivative by the
/// logarithm of the temperature.
struct RateGap {
  double gap = 0, slope = 0;
};

/// Each class's share of the sample weights, over all shards.
struct ClassShares {
  ClassShares(const Examples& examples, const Options& options);

  /// e to the entropy of the shares: of all classes, or of those that are not rare.
  double effective_classes(bool with_rare) const;

  /// Given the gap at `current`, returns the temperature nearest to `preferred` that leaves a gap
  /// within `tolerance`. If the temperature has little effect on the gap, it stays near
  /// `preferred`. All temperatures here are logarithms.
  double close_gap(RateGap measured, double current, double preferred, double tolerance) const;

  std::vector<double> shares;
  std::vector<bool> is_rare;
  double rare_share = 0;  ///< The rare classes are treated as one.
  double total_weight = 0;
  double weak_rising_slope;  ///< At this slope, a higher temperature closes half of a gap.
};

struct TemperatureEstimate {
  double temperature;
  /// Where classes are rare: their gap at that temperature, and its standard error.
  RateGap rare{};
  double uncertainty = 0;
};

}  // namespace adaboost_cpp
