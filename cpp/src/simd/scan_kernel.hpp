// The one split scan: the gain of the split after each cell, and a bound on the splits inside it.
#pragma once

#include "simd/class_gains.hpp"
#include "simd/gradient_gains.hpp"

namespace adaboost_cpp {
namespace {

using LaneScan = void (*)(const Scan&, size_t);

// Gini's gain where one class dwarfs the other. A side may then hold a trace of the heavy class, so
// each side's sums are converted from all of their bits.
template <bool bounded, bool counted>
void scan_two_classes_precisely(const Scan& scan, size_t lane) {
  sum_terms<bounded, counted>(scan, lane, scan.n_channels / 2, [&](size_t k, auto emit) {
    SignedPrefix a(scan.channels[2 * k], lane), b(scan.channels[2 * k + 1], lane);
    const Gini term(a.left() + a.right(), b.left() + b.right(), true);
    const auto gain_of = [&](const SignedPrefix& first, const SignedPrefix& second) {
      return term(first.left(), second.left(), first.right(), second.right());
    };
    for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
      const SignedPrefix last_a = a, last_b = b;
      a.advance(cell);
      b.advance(cell);
      emit(cell, gain_of(a, b), larger(gain_of(a, last_b), gain_of(last_a, b)));
    }
  });
}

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
  if (two && scan.lopsided) return scan_two_classes_precisely<bounded, counted>;
  if (two) return scan_two_classes<Gini, bounded, counted>;
  if (scan.precise) return scan_classes_precisely<Gini, bounded, counted>;
  return bounded ? scan_classes<Gini, true, counted> : scan_class_squares<counted>;
}

// Lowers each gain by what clipping the sides' means loses, and bars the splits whose clipped means
// are in the wrong order or at one limit. Gains only fall, so the bounds hold.
void constrain(const Scan& scan, size_t lane) {
  SignedPrefix first(scan.channels[0], lane), second(scan.channels[1], lane);
  const Longs first_start = first.fixed, second_start = second.fixed;
  const double second_weighs = scan.kind == Channels::gradients ? 0 : 1;
  const Doubles direction = load(scan.direction + lane);
  struct Side {
    Doubles weight, mean, clipped;
    Doubles loss() const { return weight * (mean - clipped) * (mean - clipped); }
  };
  const auto side = [&](Doubles a, Doubles b) {
    const Doubles weight = a + second_weighs * b + (scan.l2 + tiny), mean = b / weight;
    return Side{weight, mean, smaller(larger(mean, splat(scan.lower)), splat(scan.upper))};
  };
  const Doubles lost_anyway =
      side(first.left() + first.right(), second.left() + second.right()).loss();
  Doubles best = splat(-1);
  for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
    first.advance(cell);
    second.advance(cell);
    const Side left = side(first.left(), second.left()),
               right = side(first.right(), second.right());
    const Doubles rise = right.clipped - left.clipped, lost = left.loss() + right.loss();
    Doubles gain = load(scan.gain + cell);
    // Gains on class weights are in other units, so they lose the share that squared error would.
    const Doubles apart = right.mean - left.mean;
    const Doubles scale =
        second_weighs != 0 ? gain / (apart * apart * left.weight * right.weight + tiny) : splat(1);
    const Doubles lowered = gain - larger(lost - lost_anyway, Doubles{}) * scale;
    // Missing values alone on the left mirror a split that may be barred, and no threshold gives
    // it.
    const auto unmoved = (first.fixed == first_start) & (second.fixed == second_start);
    const auto misdirected = (direction * rise < 0) | (unmoved & (direction != 0));
    gain = (gain < 0) | misdirected | ((rise == 0) & (lost > 0)) ? splat(-1) : lowered;
    store(scan.gain + cell, gain);
    best = larger(best, gain);
  }
  store(scan.best_gain + lane, best);
}

void scan_cells(const Scan& scan) {
  const auto choose = scan.bound ? (scan.counts ? scan_for<true, true> : scan_for<true, false>)
                                 : (scan.counts ? scan_for<false, true> : scan_for<false, false>);
  const LaneScan scan_lanes = scan.packed ? scan_packed : choose(scan);
  for (size_t lane = 0; lane < lanes; lane += width) {
    if (!(scan.lane_set >> lane & ((1u << width) - 1))) continue;
    scan_lanes(scan, lane);
    if (scan.constrained) constrain(scan, lane);
  }
}

}  // namespace
}  // namespace adaboost_cpp
