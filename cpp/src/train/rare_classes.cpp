#include "train/rare_classes.hpp"

#include <algorithm>
#include <numeric>

#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

// A class is rare below this part of the share that it would have if all were equally common.
constexpr double rare_below = 0.4;
// One temperature can do little for the rates of more classes, and watching them costs K^2.
constexpr std::size_t most_classes = 256;
// At this slope, half of a gap is closed. The usual slope is twenty times as steep.
constexpr double weak_slope = 0.1;

}  // namespace

ClassShares::ClassShares(const Examples& examples, const Options& options) {
  const std::size_t classes = examples.classes.size();
  for (std::size_t k = 0; k < classes; ++k)
    shares.push_back(options.sampling == Sampling::balanced ? 1
                     : examples.reducer.distributed()       ? examples.global_class_weights[k]
                                                            : examples.class_weight(k));
  total_weight = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) {
    share /= total_weight;
    // The margin keeps rounding from deciding about a share of exactly a fifth.
    is_rare.push_back(share * static_cast<double>(classes) < rare_below + 1e-9 && share > 1e-12 &&
                      classes <= most_classes);
    if (is_rare.back()) rare_share += share;
  }
  // With several common classes a rise costs more, as the temperature also sets their odds against
  // each other.
  const double rivals = effective_classes(false) - 1;
  weak_rising_slope = std::min(weak_slope * (1 + rivals * rivals), 0.55);
}

double ClassShares::effective_classes(bool with_rare) const {
  double entropy = 0;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const double share = with_rare ? shares[k] : is_rare[k] ? 0 : shares[k] / (1 - rare_share);
    if (share > 1e-300) entropy -= share * portable_log(share);
  }
  return portable_exp(entropy);
}

double ClassShares::close_gap(RateGap measured, double current, double preferred,
                              double tolerance) const {
  const auto [gap, slope] = measured;
  const double expected = gap + slope * (preferred - current);
  const double excess = expected - std::clamp(expected, -tolerance, tolerance);
  const double weak = excess * slope < 0 ? weak_rising_slope : weak_slope;
  return preferred - excess * slope / (slope * slope + weak * weak);
}

}  // namespace adaboost_cpp
