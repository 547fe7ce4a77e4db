// The gains of splits on class weights.
//
// A gain is a sum of terms, each a function of two left-hand sums (a, b): the two classes of a
// problem, or one class and all the others. A term is convex, and moves in opposite directions with
// a and b. So inside a cell it peaks at a corner where one of the two has all of the cell's weight
// and the other none, and those corners bound every split in the cell.
#pragma once

#include "simd/math_kernels.hpp"
#include "simd/scan_results.hpp"

namespace adaboost_cpp {
namespace {

// a ln(a / (a + b)). Where b is far below a, the last two terms restore what the quotient lost.
inline Doubles x_log_share(Doubles a, Doubles b) {
  const Doubles share = a / larger(a + b, splat(tiny));
  return a * log_of(larger(share, splat(tiny))) + (a * (1 - share) - b * share);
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
    return both ? x_log_share(a, b) + x_log_share(b, a) : x_log_share(a, b);
  }
  Doubles operator()(Doubles a, Doubles b, Doubles right_a, Doubles right_b) const {
    return side(a, b) + side(right_a, right_b) - parent;
  }
};

struct Error {
  Doubles parent;
  Error(Doubles a, Doubles b, bool) : parent(smaller(a, b)) {}
  Doubles operator()(Doubles a, Doubles b, Doubles right_a, Doubles right_b) const {
    return parent - (smaller(a, b) + smaller(right_a, right_b));
  }
};

// A channel's running sum along some lanes. Only the top 52 bits of its total are read, which is
// all that a double holds, and lets two instructions do the conversion.
struct Prefix {
  const Fixed* cells;
  Longs fixed;
  int shift;
  Doubles unit, total;

  Prefix(const ScanChannel& channel, size_t lane)
      : cells(channel.cells),
        fixed(load(channel.start + lane)),
        shift(channel.total >> 52 ? 12 - __builtin_clzll(std::uint64_t(channel.total)) : 0),
        unit(splat(channel.unit * static_cast<double>(1 << shift))),
        total(static_cast<double>(channel.total >> shift) * unit) {}
  Doubles weight() const {
    return (Doubles(Words(fixed) >> shift | 0x4330000000000000) - 0x1p52) * unit;
  }
  Doubles advance(size_t cell) {
    fixed += load(cells + cell);
    return weight();
  }
};

struct Sides {
  Doubles left, right;
};

// Gives one term's gain and bound at each cell to `emit`. `next_b(cell, a)` is b after the cell.
template <class Term, class NextB, class Emit>
[[gnu::always_inline]] inline void scan_term(const Scan& scan, size_t lane, Prefix own,
                                             Sides last_b, Doubles total_b, NextB next_b,
                                             Emit emit) {
  const Term term(own.total, total_b, scan.kind == Channels::two_class);
  Doubles last_a = own.weight();
  for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
    const Doubles a = own.advance(cell);
    const Sides b = next_b(cell, a);
    const Doubles right_a = own.total - a;
    emit(cell, term(a, b.left, right_a, b.right),
         larger(term(a, last_b.left, right_a, last_b.right),
                term(last_a, b.left, own.total - last_a, b.right)));
    last_a = a;
    last_b = b;
  }
}

template <class Term, bool bounded, bool counted>
[[gnu::flatten]] void scan_two_classes(const Scan& scan, size_t lane) {
  sum_terms<bounded, counted>(scan, lane, scan.n_channels / 2, [&](size_t k, auto emit) {
    Prefix other(scan.channels[2 * k + 1], lane);
    const auto sides = [&](Doubles b) { return Sides{b, other.total - b}; };
    const auto next_b = [&](size_t cell, Doubles) { return sides(other.advance(cell)); };
    scan_term<Term>(scan, lane, Prefix(scan.channels[2 * k], lane), sides(other.weight()),
                    other.total, next_b, emit);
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
    const auto sides = [=](Doubles b) {
      // Rounding must not leave less than nothing on the right.
      b = smaller(b, others);
      return Sides{b, others - b};
    };
    const auto next_b = [=](size_t cell, Doubles a) { return sides(load(all + cell) - a); };
    scan_term<Term>(scan, lane, own, sides(start - own.weight()), others, next_b, emit);
  });
}

// The same where the heaviest class may dwarf the others. They are summed apart from it, and on
// each side, so that no small weight is the difference of two large ones.
template <class Term, bool bounded, bool counted>
void scan_classes_precisely(const Scan& scan, size_t lane) {
  const size_t size = scan.bins * lanes;
  double* const left = scan.scratch;
  double* const right = left + size;
  Sides start{};
  for (size_t cell = lane; cell < size; cell += lanes) {
    store(left + cell, Doubles{});
    store(right + cell, Doubles{});
  }
  for (size_t k = 0; k < scan.n_channels; ++k) {
    if (k == scan.heaviest) continue;
    Prefix own(scan.channels[k], lane);
    start = {start.left + own.weight(), start.right + (own.total - own.weight())};
    for (size_t cell = lane; cell < size; cell += lanes) {
      const Doubles a = own.advance(cell);
      store(left + cell, load(left + cell) + a);
      store(right + cell, load(right + cell) + (own.total - a));
    }
  }
  sum_terms<bounded, counted>(scan, lane, scan.n_channels, [&](size_t k, auto emit) {
    const Prefix own(scan.channels[k], lane);
    Prefix heaviest(scan.channels[scan.heaviest], lane);
    const auto sides = [&](Sides light, Doubles a, Doubles heavy) {
      if (k == scan.heaviest) return light;
      return Sides{light.left - a + heavy,
                   light.right - (own.total - a) + (heaviest.total - heavy)};
    };
    const auto next_b = [&](size_t cell, Doubles a) {
      return sides({load(left + cell), load(right + cell)}, a, heaviest.advance(cell));
    };
    const Sides first = sides(start, own.weight(), heaviest.weight());
    scan_term<Term>(scan, lane, own, first, first.left + first.right, next_b, emit);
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

// Among many classes the error is no sum of terms: a side gains by how far its heaviest class leads
// the node's. The bound gives each side the cell's other classes, and not the node's heaviest.
template <bool bounded, bool counted>
void scan_class_errors(const Scan& scan, size_t lane) {
  const size_t size = scan.bins * lanes;
  double* const left = scan.scratch;
  double* const right = left + size;
  double* const right_with_cell = right + size;
  for (size_t k = 0, seen = 0; k < scan.n_channels; ++k) {
    if (k == scan.heaviest) continue;
    const auto raise = [first = seen++ == 0](double* greatest, Doubles weight) {
      store(greatest, first ? weight : larger(weight, load(greatest)));
    };
    Prefix own(scan.channels[k], lane);
    for (size_t cell = lane; cell < size; cell += lanes) {
      raise(right_with_cell + cell, own.total - own.weight());
      raise(left + cell, own.advance(cell));
      raise(right + cell, own.total - own.weight());
    }
  }
  const auto lead = [](const double* rival, Doubles own) {
    return larger(load(rival) - own, Doubles{});
  };
  Results<bounded, counted> results(scan, lane);
  Prefix heaviest(scan.channels[scan.heaviest], lane);
  for (size_t cell = lane; cell < size; cell += lanes) {
    const Doubles before = heaviest.weight();
    const Doubles after = heaviest.advance(cell);
    results.add(cell, lead(left + cell, after) + lead(right + cell, heaviest.total - after),
                lead(left + cell, before) + lead(right_with_cell + cell, heaviest.total - after));
  }
  results.finish(scan, lane);
}

}  // namespace
}  // namespace adaboost_cpp
