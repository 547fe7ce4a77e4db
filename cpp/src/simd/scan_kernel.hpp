// The one split scan: the gain of the split after each cell, and a bound on the splits inside it.
#pragma once

#include "simd/class_gains.hpp"
#include "simd/gradient_gains.hpp"

namespace adaboost_cpp {
namespace {

using LaneScan = void (*)(const Scan&, size_t);

template <bool bounded, bool counted>
LaneScan scan_for(const Scan& scan) {
  if (scan.kind == Channels::gradients) return scan_gradients<bounded, counted>;
  const bool two = scan.kind == Channels::two_class;
  if (scan.criterion == Criterion::error)
    return two ? scan_two_classes<Error, bounded, counted> : scan_class_errors<bounded, counted>;
  if (scan.criterion == Criterion::entropy)
    return two            ? scan_two_classes<Entropy<true>, bounded, counted>
           : scan.precise ? scan_classes_precisely<Entropy<false>, bounded, counted>
                          : scan_classes<Entropy<false>, bounded, counted>;
  if (two) return scan_two_classes<Gini, bounded, counted>;
  if (scan.precise) return scan_classes_precisely<Gini, bounded, counted>;
  return bounded ? scan_classes<Gini, true, counted> : scan_class_squares<counted>;
}

void scan_cells(const Scan& scan) {
  const auto choose = scan.bound ? (scan.counts ? scan_for<true, true> : scan_for<true, false>)
                                 : (scan.counts ? scan_for<false, true> : scan_for<false, false>);
  const LaneScan scan_lanes = choose(scan);
  for (size_t lane = 0; lane < lanes; lane += width)
    if (scan.lane_set >> lane & ((1u << width) - 1)) scan_lanes(scan, lane);
}

}  // namespace
}  // namespace adaboost_cpp
