// The members of GradientPairs that put hessians and gradients into fixed point.
#include <bit>
#include <cmath>

#include "runtime/ordered_sum.hpp"
#include "runtime/strips.hpp"
#include "simd/vectorized.hpp"
#include "tree/statistics/gradient_pairs.hpp"
#include "tree/statistics/ties.hpp"

namespace adaboost_cpp {
namespace {

constexpr std::size_t pair_strip = 4096;

// The power of two that takes a positive amount to just under 2^bits.
double scale_for(double amount, int bits = 60) {
  return amount > 0 ? std::ldexp(1, std::min(bits - 1 - std::ilogb(amount), 1000)) : 1;
}

// Exact below 2^51, and unlike a cast it needs no instruction that narrow vectors lack.
Fixed nearest(double value) {
  constexpr double shift = 0x1.8p52;
  return std::bit_cast<Fixed>(value + shift) - std::bit_cast<Fixed>(shift);
}

// Calls `body` with the function from a position to its row. Consecutive rows vectorise.
template <class Body>
auto with_rows(Rows rows, Body body) {
  if (rows.empty() || rows.back() - rows.front() >= rows.size())
    return body([rows](std::size_t i) { return std::size_t{rows[i]}; });
  return body([first = std::size_t{rows.front()}](std::size_t i) { return first + i; });
}

struct FixedTotals {
  Fixed hessian = 0, gradient = 0;
  double squares = 0;
  void operator+=(const FixedTotals& other) {
    hessian += other.hessian;
    gradient += other.gradient;
    squares += other.squares;
  }
};

}  // namespace

void GradientPairs::Magnitudes::operator+=(const Magnitudes& other) {
  packed = {packed[0] + other.packed[0], packed[1] + other.packed[1]};
  hessian += other.hessian;
  gradient += other.gradient;
  observations += other.observations;
  top_hessian = std::max(top_hessian, other.top_hessian);
  top_gradient = std::max(top_gradient, other.top_gradient);
}

// Calls `body` with the function from a row to the observations that it stands for.
template <class Body>
auto GradientPairs::with_repeats(Body body) const {
  if (!settings_.repeats) return body([](std::size_t) { return 1.0; });
  return body([this](std::size_t row) {
    return static_cast<double>(nearest(examples_.weight_of(Row(row)) * examples_.weight_unit));
  });
}

void GradientPairs::queue(Magnitudes& sizes) {
  Reducer& reducer = examples_.reducer;
  for (double* sum : {&sizes.hessian, &sizes.gradient, &sizes.observations}) reducer.add({sum, 1});
  for (double* top : {&sizes.top_hessian, &sizes.top_gradient}) reducer.maximize({top, 1});
}

void GradientPairs::queue_totals(NodeStatistics& stats) {
  for (std::size_t k = 0; k < 2 * outputs(); ++k) examples_.reducer.add({&stats.sums[k].fixed, 1});
}

void GradientPairs::queue_root() {
  global_extremes_.assign(1, extremes(0, rows_));
  examples_.reducer.maximize(global_extremes_[0]);
  queue(measured_.emplace(measure(0, rows_, settings_.origin, packing_scales_[0] > 0, &threads_)));
}

const NodeStatistics& GradientPairs::start_tree() {
  if (examples_.reducer.distributed() && !measured_) queue_root();
  root_ = make_pairs(rows_, rows_.size() + examples_.rows_elsewhere, true, &threads_);
  queue_totals(root_);
  return root_;
}

NodeStatistics GradientPairs::requantize(RowPartition& nodes, std::size_t node) {
  // Node 0 may be the root of a subtree, but never on a shard.
  const std::size_t rows =
      node == 0 ? nodes.size(0) + examples_.rows_elsewhere : nodes.global_size(node);
  NodeStatistics stats = make_pairs(nodes.rows(node), rows, false, nullptr);
  queue_totals(stats);
  examples_.reducer.exchange();
  return stats;
}

NodeStatistics GradientPairs::make_pairs(Rows rows, std::size_t global_rows, bool is_root,
                                         Threads* threads) {
  Reducer& reducer = examples_.reducer;
  NodeStatistics stats{Channels::gradients, {},      global_rows, settings_.counted,
                       settings_.bounded,   !is_root};
  stats.sums.resize(2 * outputs());
  Magnitudes all;
  for (std::size_t k = 0; k < outputs(); ++k) {
    // A penalty pulls toward a response of 0, so that must stay the origin.
    double origin = settings_.origin;
    if (!is_root && settings_.l2 == 0) {
      double sums[] = {mean(k, rows), reducer.distributed() ? hessian(k, rows) : 1};
      sums[0] *= sums[1];
      reducer.add(sums);
      reducer.exchange();
      origin = sums[0] / sums[1];
    }
    // Subtrees are requantised on several threads at once, so only the root may touch `measured_`.
    const bool queued = is_root && measured_;
    Magnitudes own;
    if (!queued) queue(own = measure(k, rows, origin, is_root && packing_scales_[0] > 0, threads));
    reducer.exchange();
    const Magnitudes sizes = queued ? *std::exchange(measured_, std::nullopt) : own;
    const std::span<Sum> sums = std::span(stats.sums).subspan(2 * k, 2);
    if (!(is_root && settings_.packed && pack(rows, sizes, stats)))
      widen(k, rows, sizes, origin, sums, threads);
    for (std::size_t half = 0; half < 2; ++half) sums[half].channel = 2 * k + half;
    if (k == 0) stats.origin = origin;
    all += sizes;
  }

  if (is_root) root_hessian_ = all.hessian;
  if (all.gradient > 0) stats.response_scale = all.gradient / all.hessian;
  for (Sum& sum : stats.sums) {
    sum.unit /= root_hessian_;
    sum.gradient_unit = sum.gradient_unit / stats.response_scale / root_hessian_;
  }
  stats.l2 = std::min(settings_.l2 / root_hessian(), 1e100);
  stats.min_hessian = settings_.min_hessian / root_hessian();
  if (settings_.counted) stats.sums.push_back({2 * outputs(), static_cast<Fixed>(global_rows)});
  return stats;
}

// The scales seldom change from one tree to the next. So with `packs`, the rows are packed in the
// last tree's while they are in the cache.
GradientPairs::Magnitudes GradientPairs::measure(std::size_t output, Rows rows, double origin,
                                                 bool packs, Threads* threads) {
  const double* hessians = hessians_ + output * size_;
  const double* responses = responses_ + output * size_;
  const auto measure_strip = [=](std::size_t count, auto row_at, auto repeats_of) {
    double own[2][pair_strip / 8];
    Magnitudes sizes;
    for (std::size_t done = 0; done < count; done += std::size(own[0])) {
      const std::size_t size = std::min(std::size(own[0]), count - done);
      // Positive doubles order as their bits do, and integer maxima vectorise.
      Fixed top_hessian = 0, top_gradient = 0, repeated = 0;
      for (std::size_t i = 0; i < size; ++i) {
        const std::size_t row = row_at(done + i);
        const double hessian = own[0][i] = hessians[row], repeats = repeats_of(row);
        const double gradient = own[1][i] = hessian * std::abs(responses[row] - origin);
        top_hessian = std::max(top_hessian, std::bit_cast<Fixed>(hessian / repeats));
        top_gradient = std::max(top_gradient, std::bit_cast<Fixed>(gradient / repeats));
        repeated += nearest(repeats);
      }
      sizes += {ordered_sum(std::span<const double>(own[0], size), std::identity()),
                ordered_sum(std::span<const double>(own[1], size), std::identity()),
                static_cast<double>(repeated), std::bit_cast<double>(top_hessian),
                std::bit_cast<double>(top_gradient)};
    }
    return sizes;
  };
  return sum_strips(
      rows.size(), pair_strip, 1, threads, [&](std::size_t begin, std::size_t end, std::size_t) {
        const Rows strip = rows.subspan(begin, end - begin);
        Magnitudes own = with_rows(strip, [&](auto row_at) {
          return with_repeats([&](auto repeats_of) {
            return vectorized([&] { return measure_strip(strip.size(), row_at, repeats_of); });
          });
        });
        if (packs) own.packed = pack_rows(strip);
        return own;
      });
}

void GradientPairs::widen(std::size_t output, Rows rows, const Magnitudes& sizes, double origin,
                          std::span<Sum> sums, Threads* threads) {
  const double* hessians = hessians_ + output * size_;
  const double* responses = responses_ + output * size_;
  GradientPair* pairs = pairs_.data() + output * size_;
  const double hessian_scale = scale_for(sizes.hessian), gradient_scale = scale_for(sizes.gradient);
  const FixedTotals totals = sum_strips(
      rows.size(), pair_strip, 2, threads,
      [=, bounded = settings_.bounded](std::size_t begin, std::size_t end, std::size_t) {
        FixedTotals own;
        for (const Row row : rows.subspan(begin, end - begin)) {
          const double gradient = hessians[row] * (responses[row] - origin) * gradient_scale;
          const GradientPair pair{to_fixed(hessians[row] * hessian_scale),
                                  static_cast<Fixed>(gradient + std::copysign(0.5, gradient))};
          pairs[row] = pair;
          own += {pair.hessian, pair.gradient, bounded ? unscaled_square(pair) : 0};
        }
        return own;
      });
  sums[0] = {0, totals.hessian, scale_for(totals.squares), 1 / hessian_scale};
  sums[1] = {0, totals.gradient, 0, 0, sizes.gradient > 0 ? 1 / gradient_scale : 0};
}

std::array<Fixed, 2> GradientPairs::pack_rows(Rows rows) {
  const auto pack_strip = [hessians = hessians_, responses = responses_, origin = settings_.origin,
                           scales = packing_scales_, words = packed_.data(), count = rows.size(),
                           counted = settings_.counted](auto row_at, auto repeats_of) {
    // A histogram packed from planes without counts has none to subtract these from.
    const Fixed tally = counted;
    // Only scales that are out of date can reach the limit.
    constexpr double limit = 1 << Packed::bits;
    Fixed hessian_sum = 0, gradient_sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = row_at(i);
      const double repeats = repeats_of(row), each = hessians[row] / repeats;
      const double slope = each * (responses[row] - origin) * scales[1];
      const Fixed times = nearest(repeats);
      const Fixed hessian = times * nearest(std::min(std::max(each * scales[0], 1.0), limit));
      const Fixed gradient = times * nearest(std::min(std::max(slope, -limit), limit));
      words[row] = Packed::word(hessian & (Fixed(limit) - 1), gradient, tally);
      hessian_sum += hessian;
      gradient_sum += gradient;
    }
    return std::array{hessian_sum, gradient_sum};
  };
  return with_rows(rows, [&](auto row_at) {
    return with_repeats([&](auto repeats_of) {
      return vectorized([&] { return pack_strip(row_at, repeats_of); });
    });
  });
}

// Returns false if a few rows are so much heavier than the rest that those would keep too few bits.
bool GradientPairs::pack(Rows rows, const Magnitudes& sizes, NodeStatistics& stats) {
  // The allowance covers rounding up, and keeps it from deciding where a mean is a power of two.
  const auto scale_of = [&](double total, double top) {
    const double mean = total / sizes.observations;
    const double most = std::max(mean * std::min(sizes.observations, 8192.0), top * Packed::group);
    const double scale = scale_for(most * 1.001, Packed::bits);
    return mean * scale >= 64 ? scale : 0;
  };
  const std::array scales{scale_of(sizes.hessian, sizes.top_hessian),
                          scale_of(sizes.gradient, sizes.top_gradient)};
  if (scales[0] == 0 || scales[1] == 0) return false;

  FixedTotals totals{sizes.packed[0], sizes.packed[1]};
  if (std::exchange(packing_scales_, scales) != scales)
    totals = sum_strips(rows.size(), pair_strip, 1, &threads_,
                        [&](std::size_t begin, std::size_t end, std::size_t) {
                          const auto [hessian, gradient] =
                              pack_rows(rows.subspan(begin, end - begin));
                          return FixedTotals{hessian, gradient};
                        });
  stats.sums[0] = {0, totals.hessian, 0, 1 / scales[0], 0, true};
  stats.sums[1] = {0, totals.gradient, 0, 0, 1 / scales[1], true};

  const double top = std::max(sizes.top_hessian * scales[0], sizes.top_gradient * scales[1]) + 1;
  const double fitting = (1 << Packed::bits) / (top * static_cast<double>(most_repeats())) - 1;
  if (!settings_.constrained)
    stats.packable_rows = sizes.observations <= Packed::most_rows
                              ? Packed::most_rows
                              : std::min(Packed::most_rows, static_cast<std::size_t>(fitting));
  return true;
}

// With d the difference of the sides' means, errors in G_L and H_L move the gain by 2 d and d^2
// times as much. A node's mean that lies far from the origin adds to the error in G_L.
bool GradientPairs::is_too_coarse(const NodeStatistics& stats, std::span<const Fixed> left,
                                  double gain) const {
  if (stats.finest) return false;
  const double weight = stats.weight(), rows = static_cast<double>(stats.rows);
  if (stats.sums[0].packed) {
    // Rounding is then allowed to choose among nearly equal splits, but not to pass for a signal.
    const double step = stats.sums[1].gradient_unit / weight;
    return static_cast<double>(stats.sums[0].fixed) < 4 * rows || gain < 400 * step * step * rows;
  }
  const double steps = std::sqrt(rows);
  double error = 0;
  for (std::size_t k = 0; k < 2 * outputs(); k += 2) {
    const Sum &hessian = stats.sums[k], &gradient = stats.sums[k + 1];
    const double unit = hessian.unit / weight, gradient_unit = gradient.gradient_unit / weight;
    const auto mean_of = [&](Fixed own_gradient, Fixed own_hessian) {
      return static_cast<double>(own_gradient) / static_cast<double>(own_hessian) *
             (gradient_unit / unit);
    };
    const double difference =
        std::abs(mean_of(left[k + 1], left[k]) -
                 mean_of(gradient.fixed - left[k + 1], hessian.fixed - left[k]));
    const auto lighter = static_cast<double>(std::min(left[k], hessian.fixed - left[k]));
    const double offset = std::abs(mean_of(gradient.fixed, hessian.fixed));
    error +=
        2 * difference * (steps * gradient_unit + offset * unit * (steps + 0x1p-51 * lighter)) +
        difference * difference * steps * unit;
  }
  const Ties ties = Ties::of(stats, {});
  return !(gain > ties.noise && 4 * error < ties.tolerance(gain));
}

}  // namespace adaboost_cpp
