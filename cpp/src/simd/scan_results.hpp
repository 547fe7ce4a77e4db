// What the split scan does with every kind of gain: add up its terms, bar splits that leave a side
// too few rows, and keep each feature's best.
#pragma once

#include "simd/vectors.hpp"

namespace adaboost_cpp {
namespace {

constexpr double tiny = 1e-290;

// Stores the finished gains and bounds of some lanes, bars those that leave a side too few rows,
// and keeps the peaks.
template <bool bounded, bool counted>
struct Results {
  double* gains;
  double* bounds;
  const Fixed* counts = nullptr;
  Longs until_closed, rows{}, least{}, most{};
  Doubles best_gain = splat(-1), best_bound = splat(-1);

  Results(const Scan& scan, size_t lane)
      : gains(scan.gain), bounds(scan.bound), until_closed(load(scan.closed + lane)) {
    if (!counted) return;
    counts = scan.counts->cells;
    rows = load(scan.counts->start + lane);
    least += scan.min_rows;
    most += scan.counts->total - scan.min_rows;
  }

  void add(size_t cell, Doubles gain, Doubles bound) {
    if (counted) {
      const Longs before = rows;
      rows += load(counts + cell);
      gain = ((rows < least) | (rows > most)) ? splat(-1) : gain;
      bound = ((rows > least) & (before < most)) ? bound : splat(-1);
    }
    store(gains + cell, gain);
    best_gain = larger(best_gain, gain);
    if (!bounded) return;
    bound = until_closed == 0 ? splat(-1) : bound;
    until_closed -= 1;
    store(bounds + cell, bound);
    best_bound = larger(best_bound, bound);
  }

  void finish(const Scan& scan, size_t lane) const {
    store(scan.best_gain + lane, best_gain);
    store(scan.best_bound + lane, best_bound);
  }
};

// Adds up the terms that `scan_one(k, emit)` gives. A lone term, the usual case, takes one pass.
template <bool bounded, bool counted, class ScanOne>
[[gnu::always_inline]] inline void sum_terms(const Scan& scan, size_t lane, size_t terms,
                                             ScanOne scan_one) {
  Results<bounded, counted> results(scan, lane);
  if (terms == 1) {
    scan_one(0, [&](size_t cell, Doubles gain, Doubles bound) { results.add(cell, gain, bound); });
    return results.finish(scan, lane);
  }
  double* const gains = scan.gain;
  double* const bounds = scan.bound;
  for (size_t k = 0; k < terms; ++k)
    scan_one(k, [=](size_t cell, Doubles gain, Doubles bound) {
      store(gains + cell, k == 0 ? gain : gain + load(gains + cell));
      if (bounded) store(bounds + cell, k == 0 ? bound : bound + load(bounds + cell));
    });
  for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes)
    results.add(cell, load(gains + cell), bounded ? load(bounds + cell) : Doubles{});
  results.finish(scan, lane);
}

}  // namespace
}  // namespace adaboost_cpp
