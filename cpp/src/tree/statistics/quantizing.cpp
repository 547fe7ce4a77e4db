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
std::uint64_t nearest(double value) {
  constexpr double shift = 0x1.8p52;
  return std::bit_cast<std::uint64_t>(value + shift) - std::bit_cast<std::uint64_t>(shift);
}

// Up to `most` rows' numbers side by side, so that the loops over them vectorise.
struct RowBlock {
  static constexpr std::size_t most = 512;

  RowBlock(Rows own, const double* all_hessians, const double* all_responses)
      : rows(own), consecutive(are_consecutive(rows)) {
    hessians = consecutive ? all_hessians + rows[0] : copies[0];
    responses = consecutive ? all_responses + rows[0] : copies[1];
    for (std::size_t i = 0; !consecutive && i < rows.size(); ++i) {
      copies[0][i] = all_hessians[rows[i]];
      copies[1][i] = all_responses[rows[i]];
    }
  }

  Rows rows;
  bool consecutive;
  const double *hessians, *responses;
  double copies[2][most];
};

// Positive doubles order as their bits do, and integer maxima vectorise.
double greatest(const double* values, std::size_t count) {
  Fixed top = 0;
  for (std::size_t i = 0; i < count; ++i) top = std::max(top, std::bit_cast<Fixed>(values[i]));
  return std::bit_cast<double>(top);
}

// Sums that wrap round, as they may in scales that are out of date. Such words are never read.
template <class RepeatsOf>
std::array<std::uint64_t, 2> pack_words(const double* hessians, const double* gradients,
                                        std::size_t count, std::array<double, 2> scales,
                                        std::uint64_t tally, RepeatsOf repeats_of,
                                        Fixed* __restrict words) {
  std::uint64_t hessian_sum = 0, gradient_sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t rounded = nearest(hessians[i] * scales[0]);
    const std::uint64_t hessian = repeats_of(i) * (rounded + (rounded == 0));
    const std::uint64_t gradient = repeats_of(i) * nearest(gradients[i] * scales[1]);
    words[i] = static_cast<Fixed>(Packed::word(hessian, gradient, tally));
    hessian_sum += hessian;
    gradient_sum += gradient;
  }
  return {hessian_sum, gradient_sum};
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

GradientPairs::Scales& GradientPairs::packing_scales() {
  if (packing_scales_.size() <= series_) packing_scales_.resize(series_ + 1);
  return packing_scales_[series_];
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
  queue(measured_.emplace(measure(0, rows_, settings_.origin, packing_scales()[0] > 0, &threads_)));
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
    if (!queued) queue(own = measure(k, rows, origin, is_root && packing_scales()[0] > 0, threads));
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
  const Scales scales = packs ? packing_scales() : Scales{};
  const auto measure_block = [&](Rows own) {
    const RowBlock block(own, hessians_ + output * size_, responses_ + output * size_);
    const std::size_t count = own.size();
    double gradients[RowBlock::most], sizes[RowBlock::most], shares[RowBlock::most];
    const auto take_gradients = [&, origin, responses = block.responses](const double* hessians) {
      for (std::size_t i = 0; i < count; ++i)
        sizes[i] = std::abs(gradients[i] = hessians[i] * (responses[i] - origin));
    };
    const double* hessians = block.hessians;
    take_gradients(hessians);
    Magnitudes total{ordered_sum(std::span(hessians, count), std::identity()),
                     ordered_sum(std::span<const double>(sizes, count), std::identity()),
                     static_cast<double>(count)};

    // A row that stands for several observations is rounded as each of them would be.
    std::uint64_t repeats[RowBlock::most];
    if (settings_.repeats) {
      total.observations = 0;
      for (std::size_t i = 0; i < count; ++i) {
        repeats[i] = nearest(examples_.weight_of(own[i]) * examples_.weight_unit);
        const auto times = static_cast<double>(static_cast<int>(repeats[i]));
        shares[i] = hessians[i] / times;
        total.observations += times;
      }
      take_gradients(hessians = shares);
    }
    total.top_hessian = greatest(hessians, count);
    total.top_gradient = greatest(sizes, count);
    if (!packs) return total;

    Fixed scattered[RowBlock::most];
    Fixed* words = block.consecutive ? packed_.data() + own[0] : scattered;
    // A histogram packed from planes without counts has none to subtract the rows' counts from.
    const auto pack_with = [&](auto repeats_of) {
      return pack_words(hessians, gradients, count, scales, settings_.counted, repeats_of, words);
    };
    total.packed = settings_.repeats ? pack_with([&](std::size_t i) { return repeats[i]; })
                                     : pack_with([](std::size_t) { return std::uint64_t{1}; });
    for (std::size_t i = 0; !block.consecutive && i < count; ++i) packed_[own[i]] = words[i];
    return total;
  };
  return sum_strips(
      rows.size(), pair_strip, 1, threads, [&](std::size_t begin, std::size_t end, std::size_t) {
        Magnitudes total;
        for (; begin < end; begin += RowBlock::most)
          total += vectorized([&] {
            return measure_block(rows.subspan(begin, std::min(RowBlock::most, end - begin)));
          });
        return total;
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

  const auto [hessian, gradient] = std::exchange(packing_scales(), scales) == scales
                                       ? sizes.packed
                                       : measure(0, rows, settings_.origin, true, &threads_).packed;
  stats.sums[0] = {0, static_cast<Fixed>(hessian), 0, 1 / scales[0], 0, true};
  stats.sums[1] = {0, static_cast<Fixed>(gradient), 0, 0, 1 / scales[1], true};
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
