// The gains of splits on gradient pairs. With G and H the sums of gradients and hessians,
//
//   gain = G_L^2 / H_L + G_R^2 / H_R - G^2 / H = (G_L H_R - G_R H_L)^2 / (H_L H_R H).
//
// An L2 penalty adds l2 to each hessian. That is a row of no gradient at either end, and a
// constant.
//
// The bound for a cell uses its sum Q of g^2 / h. By the Cauchy-Schwarz inequality, the first share
// t of the cell's hessian has a gradient within sqrt((Q H_c - G_c^2) t (1 - t)) of t G_c. On that
// straight line the gain is convex, so it peaks at an edge of the cell. The deviation adds at most
// sqrt(e) to the root of the gain, where, with H_0 before the cell and H_1 after it,
//
//   e = (Q H_c - G_c^2) H / (4 H_0 H_1 + H_c H).
#pragma once

#include "simd/scan_results.hpp"

namespace adaboost_cpp {
namespace {

// A channel's running sum along some lanes, and what is left of its total.
struct SignedPrefix {
  const Fixed* cells;
  Longs fixed;
  Fixed total;
  double unit;

  SignedPrefix(const ScanChannel& channel, size_t lane)
      : cells(channel.cells),
        fixed(load(channel.start + lane)),
        total(channel.total),
        unit(channel.unit) {}
  Doubles left() const { return to_doubles(fixed) * unit; }
  Doubles right() const { return to_doubles(total - fixed) * unit; }
  Doubles within(size_t cell) const { return to_doubles(load(cells + cell)) * unit; }
  void advance(size_t cell) { fixed += load(cells + cell); }
};

// The same gain from packed words, for which most of a small table's time goes. Their fields are
// small enough to be placed straight into the mantissa of a power of two, and the units are applied
// once, at the end.
void scan_packed(const Scan& scan, size_t lane) {
  const ScanChannel &hessian = scan.channels[0], &gradient = scan.channels[1];
  constexpr int shift = Packed::count_bits + Packed::bits;
  constexpr std::uint64_t sign = std::uint64_t{1} << 63, big = 0x4330000000000000;
  // A hessian is read where it lies in its word, and so comes out this many times as large.
  constexpr double step = 1 << Packed::count_bits;
  constexpr std::uint64_t hessian_bits = ((std::uint64_t{1} << Packed::bits) - 1)
                                         << Packed::count_bits;
  const double l2 = scan.l2 / hessian.unit * step;
  const double whole = static_cast<double>(hessian.total) * step + 2 * l2;
  const double total = static_cast<double>(gradient.total);
  const double unit = gradient.unit * gradient.unit / hessian.unit * step;
  const double scale = unit / whole, penalty = unit * total * total * l2 / ((whole - l2) * whole);
  const double share = scan.min_share / hessian.unit * step, least = (share > 1 ? share : 1) + l2;

  // With its sign bit flipped, a word's gradient is offset to be positive.
  Words word = Words(load(gradient.start + lane) << shift) +
               Words(load(hessian.start + lane) << Packed::count_bits) + sign;
  if (scan.counts) word += Words(load(scan.counts->start + lane));
  const Fixed fewest = scan.counts ? scan.min_rows : 0;
  const Fixed most = scan.counts ? scan.counts->total - fewest : Fixed{Packed::most_rows};
  const Fixed* const cells = scan.packed;
  double* const gains = scan.gain;

  // In a small node, the first cells often leave too few rows on the left in every lane.
  size_t cell = lane, end = lane + scan.bins * lanes;
  const auto too_few = [=](Words sums) {
    return !bits_of(Bytes(Longs(sums & Packed::most_rows) >= fewest));
  };
  for (; cell < end && too_few(word + Words(load(cells + cell))); cell += lanes) {
    word += Words(load(cells + cell));
    store(gains + cell, splat(-1));
  }

  Doubles best = splat(-1);
  for (; cell < end; cell += lanes) {
    word += Words(load(cells + cell));
    const Doubles left = Doubles((word & hessian_bits) | big) - 0x1p52 + l2;
    const Doubles own = Doubles(word >> shift | big) - (0x1p52 + double(sign >> shift));
    const Doubles right = whole - left, skew = own * whole - total * left;
    Doubles gain = skew * skew / (left * right) * scale - penalty;
    gain = smaller(left, right) < least ? splat(-1) : gain;
    const Words beyond_fewest = (word & Packed::most_rows) - static_cast<std::uint64_t>(fewest);
    gain = beyond_fewest > static_cast<std::uint64_t>(most - fewest) ? splat(-1) : gain;
    store(gains + cell, gain);
    best = larger(best, gain);
  }
  store(scan.best_gain + lane, best);
}

template <bool bounded, bool counted>
[[gnu::flatten]] void scan_gradients(const Scan& scan, size_t lane) {
  sum_terms<bounded, counted>(scan, lane, scan.n_channels / 2, [&](size_t k, auto emit) {
    SignedPrefix hessian(scan.channels[2 * k], lane), gradient(scan.channels[2 * k + 1], lane);
    const SignedPrefix squares(bounded ? scan.squares[k] : scan.channels[2 * k], lane);
    const double l2 = scan.l2, least = scan.min_share + l2;
    const double whole = static_cast<double>(hessian.total) * hessian.unit + 2 * l2;
    const double total = static_cast<double>(gradient.total) * gradient.unit;
    const double penalty = total * total * l2 / ((whole - l2) * whole + tiny);
    const auto gain_of = [&](Doubles left, Doubles right) {
      const Doubles skew = gradient.left() * right - gradient.right() * left;
      return skew * skew / (left * right * whole + tiny);
    };
    Doubles before = hessian.left() + l2;
    Doubles last_gain = gain_of(before, hessian.right() + l2);
    for (size_t cell = lane, end = scan.bins * lanes; cell < end; cell += lanes) {
      hessian.advance(cell);
      gradient.advance(cell);
      const Doubles left = hessian.left() + l2, right = hessian.right() + l2;
      const Doubles gain = gain_of(left, right);
      Doubles bound{};
      if (bounded) {
        const Doubles own = hessian.within(cell), sum = gradient.within(cell);
        const Doubles spread = larger(squares.within(cell) * own * (1 + 1e-14) - sum * sum, bound);
        const Doubles excess = spread * whole / (4 * before * right + own * whole + tiny);
        const Doubles edge = larger(gain, last_gain);
        bound = edge + excess + 2 * square_root(edge * excess);
      }
      emit(cell, ((left < least) | (right < least)) ? splat(-1) : gain - penalty, bound - penalty);
      before = left;
      last_gain = gain;
    }
  });
}

}  // namespace
}  // namespace adaboost_cpp
