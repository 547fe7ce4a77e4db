// The split scan. A gain is a sum of terms, each a function of two left-hand sums (a, b): the two
// classes of a pair, or one class and all the others. A term is convex, and moves in opposite
// directions with a and b. So inside a cell it peaks at a corner where one of the two has all
// of the cell's weight and the other none, and those corners bound every split in the cell.
#pragma once

#include "simd/math_kernels.hpp"

namespace adaboost_cpp {
namespace {

constexpr double tiny = 1e-290;

inline Doubles x_log_share(Doubles x, Doubles whole) {
  return x * log_of(larger(x / larger(whole, splat(tiny)), splat(tiny)));
}

// A criterion is built from a term's totals, and maps the left and right sums to the term's gain.
struct Gini {
  Doubles scale;
  Gini(Doubles a, Doubles b, bool paired)
      : scale((paired ? 2. : 1.) / larger(a + b, splat(tiny))) {}
  Doubles operator()(Doubles a, Doubles b, Doubles right_a, Doubles right_b) const {
    const Doubles skew = a * right_b - b * right_a;
    return skew * skew * scale / ((a + b) * (right_a + right_b) + tiny);
  }
};

template <bool both>
struct Entropy {
  Doubles parent;
  Entropy(Doubles a, Doubles b, bool) : parent(side(a, b)) {}
  static Doubles side(Doubles a, Doubles b) {
    return both ? x_log_share(a, a + b) + x_log_share(b, a + b) : x_log_share(a, a + b);
  }
  Doubles operator()(Doubles a, Doubles b, Doubles right_a, Doubles right_b) const {
    return side(a, b) + side(right_a, right_b) - parent;
  }
};

struct Error {
  Doubles parent;
  Error(Doubles a, Doubles b, bool) : parent(larger(a, b)) {}
  Doubles operator()(Doubles a, Doubles b, Doubles right_a, Doubles right_b) const {
    return larger(a, b) + larger(right_a, right_b) - parent;
  }
};

// A channel's running sum along some lanes. Only the top 52 bits of its total are read, which is
// all that a double holds, and lets two instructions do the conversion.
struct Prefix {
  const Ticks* cells;
  Longs ticks;
  int shift;
  Doubles unit, total;

  Prefix(const ScanChannel& channel, size_t lane)
      : cells(channel.cells),
        ticks(load(channel.start + lane)),
        shift(channel.total >> 52 ? 12 - __builtin_clzll(std::uint64_t(channel.total)) : 0),
        unit(splat(channel.unit * static_cast<double>(1 << shift))),
        total(static_cast<double>(channel.total >> shift) * unit) {}
  Doubles weight() const {
    return (Doubles(Words(ticks) >> shift | 0x4330000000000000) - 0x1p52) * unit;
  }
  Doubles advance(size_t cell) {
    ticks += load(cells + cell);
    return weight();
  }
};

// Stores the finished gains and bounds of some lanes, bars those that leave a side too few rows,
// and keeps the peaks.
template <bool bounded, bool counted>
struct Results {
  double* gains;
  double* bounds;
  const Ticks* counts = nullptr;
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

// Gives one term's gain and bound at each cell to `emit`. `next_b(cell, a)` is b after the cell.
template <class Term, class NextB, class Emit>
[[gnu::always_inline]] inline void scan_term(const Scan& scan, size_t lane, Prefix own,
                                             Doubles last_b, Doubles total_b, NextB next_b,
                                             Emit emit) {
  const Term term(own.total, total_b, scan.paired);
  Doubles last_a = own.weight();
  for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
    const Doubles a = own.advance(cell);
    const Doubles b = next_b(cell, a);
    const Doubles right_a = own.total - a;
    const Doubles right_b = total_b - b;
    emit(cell, term(a, b, right_a, right_b),
         larger(term(a, last_b, right_a, total_b - last_b),
                term(last_a, b, own.total - last_a, right_b)));
    last_a = a;
    last_b = b;
  }
}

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

template <class Term, bool bounded, bool counted>
[[gnu::flatten]] void scan_pairs(const Scan& scan, size_t lane) {
  sum_terms<bounded, counted>(scan, lane, scan.n_channels / 2, [&](size_t k, auto emit) {
    Prefix other(scan.channels[2 * k + 1], lane);
    const auto next_b = [&](size_t cell, Doubles) { return other.advance(cell); };
    scan_term<Term>(scan, lane, Prefix(scan.channels[2 * k], lane), other.weight(), other.total,
                    next_b, emit);
  });
}

template <class Term, bool bounded, bool counted>
[[gnu::flatten]] void scan_classes(const Scan& scan, size_t lane) {
  double* const all = scan.scratch;
  Doubles start{}, total{};
  for (size_t k = 0; k < scan.n_channels; ++k) {
    Prefix own(scan.channels[k], lane);
    start += own.weight();
    total += own.total;
    for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes)
      store(all + cell, own.advance(cell) + (k == 0 ? Doubles{} : load(all + cell)));
  }
  sum_terms<bounded, counted>(scan, lane, scan.n_channels, [&](size_t k, auto emit) {
    const Prefix own(scan.channels[k], lane);
    const Doubles others = total - own.total;
    // Rounding must not leave less than nothing on the right.
    const auto within = [=](Doubles b) { return -larger(-b, -others); };
    const auto next_b = [=](size_t cell, Doubles a) { return within(load(all + cell) - a); };
    scan_term<Term>(scan, lane, own, within(start - own.weight()), others, next_b, emit);
  });
}

// Without bounds, Gini's terms need not be kept apart: the sum of the squared class weights over
// the total, on each side, takes two divisions for all classes together.
template <bool counted>
void scan_class_squares(const Scan& scan, size_t lane) {
  const size_t size = scan.bins * lanes;
  double* const weight = scan.scratch;
  double* const left = weight + size;
  double* const right = left + size;
  Doubles total{}, squares{};
  for (size_t k = 0; k < scan.n_channels; ++k) {
    const auto add = [k](double* sum, Doubles term) {
      store(sum, k == 0 ? term : term + load(sum));
    };
    Prefix own(scan.channels[k], lane);
    total += own.total;
    squares += own.total * own.total;
    for (size_t cell = lane; cell < size; cell += lanes) {
      const Doubles a = own.advance(cell);
      add(weight + cell, a);
      add(left + cell, a * a);
      add(right + cell, (own.total - a) * (own.total - a));
    }
  }
  Results<false, counted> results(scan, lane);
  const Doubles parent = squares / total;
  for (size_t cell = lane; cell < size; cell += lanes) {
    // The right-hand weight is a difference, good to about this much.
    const Doubles rest = larger(total - load(weight + cell), splat(1e-15));
    results.add(
        cell, load(left + cell) / (load(weight + cell) + tiny) + load(right + cell) / rest - parent,
        Doubles{});
  }
  results.finish(scan, lane);
}

// Among many classes the error is no sum of terms: each side counts only its heaviest class.
// The bound lets both sides have the whole cell.
template <bool bounded, bool counted>
void scan_class_errors(const Scan& scan, size_t lane) {
  const size_t size = scan.bins * lanes;
  double* const left = scan.scratch;
  double* const right = left + size;
  double* const right_with_cell = right + size;
  Doubles parent{};
  for (size_t k = 0; k < scan.n_channels; ++k) {
    const auto raise = [k](double* heaviest, Doubles weight) {
      store(heaviest, k == 0 ? weight : larger(weight, load(heaviest)));
    };
    Prefix own(scan.channels[k], lane);
    parent = larger(parent, own.total);
    for (size_t cell = lane; cell < size; cell += lanes) {
      raise(right_with_cell + cell, own.total - own.weight());
      raise(left + cell, own.advance(cell));
      raise(right + cell, own.total - own.weight());
    }
  }
  Results<bounded, counted> results(scan, lane);
  for (size_t cell = lane; cell < size; cell += lanes) {
    const Doubles rise = load(left + cell) - parent;
    results.add(cell, rise + load(right + cell), rise + load(right_with_cell + cell));
  }
  results.finish(scan, lane);
}

using LaneScan = void (*)(const Scan&, size_t);

template <bool bounded, bool counted>
LaneScan scan_for(Criterion criterion, bool paired) {
  if (criterion == Criterion::entropy)
    return paired ? scan_pairs<Entropy<true>, bounded, counted>
                  : scan_classes<Entropy<false>, bounded, counted>;
  if (criterion == Criterion::error)
    return paired ? scan_pairs<Error, bounded, counted> : scan_class_errors<bounded, counted>;
  if (paired) return scan_pairs<Gini, bounded, counted>;
  return bounded ? scan_classes<Gini, true, counted> : scan_class_squares<counted>;
}

void scan_cells(const Scan& scan) {
  const auto choose = scan.bound ? (scan.counts ? scan_for<true, true> : scan_for<true, false>)
                                 : (scan.counts ? scan_for<false, true> : scan_for<false, false>);
  const LaneScan scan_lanes = choose(scan.criterion, scan.paired);
  for (size_t lane = 0; lane < lanes; lane += width)
    if (scan.lane_set >> lane & ((1u << width) - 1)) scan_lanes(scan, lane);
}

}  // namespace
}  // namespace adaboost_cpp
