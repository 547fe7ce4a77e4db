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

// A channel's running sum along some lanes.
struct Prefix {
  const Ticks* cells;
  Longs ticks;
  Doubles unit, total;
  Prefix(const ScanChannel& channel, size_t lane)
      : cells(channel.cells),
        ticks(load(channel.start + lane)),
        unit(splat(channel.unit)),
        total(splat(static_cast<double>(channel.total) * channel.unit)) {}
  Doubles weight() const { return to_doubles(ticks) * unit; }
  Doubles advance(size_t cell) {
    ticks += load(cells + cell);
    return weight();
  }
};

// Adds one term to the gains and bounds. `next_b(cell, a)` gives b after a cell.
template <class Term, bool bounded, class NextB>
inline void add_term(const Scan& scan, size_t lane, bool first, Prefix own, Doubles last_b,
                     Doubles total_b, NextB next_b) {
  const Term term(own.total, total_b, scan.paired);
  double* const gains = scan.gain;
  double* const bounds = scan.bound;
  Doubles last_a = own.weight();
  Doubles last_right_b = larger(total_b - last_b, Doubles{});
  for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
    const Doubles a = own.advance(cell);
    const Doubles b = next_b(cell, a);
    const Doubles right_a = own.total - a;
    const Doubles right_b = larger(total_b - b, Doubles{});
    const Doubles gain = term(a, b, right_a, right_b);
    store(gains + cell, first ? gain : gain + load(gains + cell));
    if (!bounded) continue;
    const Doubles bound = larger(term(a, last_b, right_a, last_right_b),
                                 term(last_a, b, own.total - last_a, right_b));
    store(bounds + cell, first ? bound : bound + load(bounds + cell));
    last_a = a;
    last_b = b;
    last_right_b = right_b;
  }
}

template <class Term, bool bounded>
void scan_pairs(const Scan& scan, size_t lane) {
  for (size_t k = 0; k < scan.n_channels; k += 2) {
    Prefix other(scan.channels[k + 1], lane);
    add_term<Term, bounded>(scan, lane, k == 0, Prefix(scan.channels[k], lane), other.weight(),
                            other.total, [&](size_t cell, Doubles) { return other.advance(cell); });
  }
}

template <class Term, bool bounded>
void scan_classes(const Scan& scan, size_t lane) {
  double* const all = scan.scratch;
  Doubles start{}, total{};
  for (size_t k = 0; k < scan.n_channels; ++k) {
    Prefix own(scan.channels[k], lane);
    start += own.weight();
    total += own.total;
    for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes)
      store(all + cell, own.advance(cell) + (k == 0 ? Doubles{} : load(all + cell)));
  }
  for (size_t k = 0; k < scan.n_channels; ++k) {
    const Prefix own(scan.channels[k], lane);
    add_term<Term, bounded>(scan, lane, k == 0, own, start - own.weight(), total - own.total,
                            [all](size_t cell, Doubles a) { return load(all + cell) - a; });
  }
}

// Without bounds, Gini's terms need not be kept apart: the sum of the squared class weights over
// the total, on each side, takes two divisions for all classes together.
void scan_class_squares(const Scan& scan, size_t lane) {
  const size_t size = scan.bins * lanes;
  double* const weight = scan.scratch;
  double* const left = weight + size;
  double* const right = left + size;
  double* const right_weight = scan.gain;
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
      const Doubles rest = own.total - a;
      add(weight + cell, a);
      add(right_weight + cell, rest);
      add(left + cell, a * a);
      add(right + cell, rest * rest);
    }
  }
  for (size_t cell = lane; cell < size; cell += lanes)
    store(scan.gain + cell, load(left + cell) / (load(weight + cell) + tiny) +
                                load(right + cell) / (load(right_weight + cell) + tiny) -
                                squares / total);
}

// Among many classes the error is no sum of terms: each side counts only its heaviest class.
// The bound lets both sides have the whole cell.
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
  for (size_t cell = lane; cell < size; cell += lanes) {
    store(scan.gain + cell, load(left + cell) + load(right + cell) - parent);
    if (scan.bound)
      store(scan.bound + cell, load(left + cell) + load(right_with_cell + cell) - parent);
  }
}

void enforce_min_rows(const Scan& scan, size_t lane) {
  const Ticks least = scan.min_rows;
  const Ticks most = scan.counts->total - least;
  Longs rows = load(scan.counts->start + lane);
  for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
    const Longs before = rows;
    rows += load(scan.counts->cells + cell);
    store(scan.gain + cell, ((rows < least) | (rows > most)) ? splat(-1) : load(scan.gain + cell));
    if (!scan.bound) continue;
    const Longs closed = (rows <= least) | (before >= most);
    store(scan.bound + cell, closed ? splat(-1) : load(scan.bound + cell));
  }
}

void find_peaks(const double* cells, size_t bins, double* peaks) {
  Doubles best[lanes / width];
  for (Doubles& peak : best) peak = splat(-1);
  for (size_t bin = 0; bin < bins; ++bin)
    for (size_t k = 0; k < lanes / width; ++k)
      best[k] = larger(best[k], load(cells + bin * lanes + k * width));
  __builtin_memcpy(peaks, best, sizeof best);
}

template <bool bounded>
void score_lanes(const Scan& scan, size_t lane) {
  switch (scan.criterion) {
    case Criterion::gini:
      if (scan.paired) return scan_pairs<Gini, bounded>(scan, lane);
      return bounded ? scan_classes<Gini, true>(scan, lane) : scan_class_squares(scan, lane);
    case Criterion::entropy:
      return scan.paired ? scan_pairs<Entropy<true>, bounded>(scan, lane)
                         : scan_classes<Entropy<false>, bounded>(scan, lane);
    case Criterion::error:
      return scan.paired ? scan_pairs<Error, bounded>(scan, lane) : scan_class_errors(scan, lane);
  }
}

void scan_cells(const Scan& scan) {
  for (size_t lane = 0; lane < lanes; lane += width) {
    scan.bound ? score_lanes<true>(scan, lane) : score_lanes<false>(scan, lane);
    if (scan.counts) enforce_min_rows(scan, lane);
  }
  find_peaks(scan.gain, scan.bins, scan.best_gain);
  if (scan.bound) find_peaks(scan.bound, scan.bins, scan.best_bound);
}

}  // namespace
}  // namespace adaboost_cpp
