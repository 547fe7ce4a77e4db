#include "tree/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "simd/vectorized.hpp"

namespace adaboost_cpp {
namespace {

// `scale` times each influence, kept from `least` to 1, with 32 bits after the point.
void chances_in_fixed_point(const double* influences, std::size_t count, double scale, double least,
                            std::uint64_t* __restrict out) {
  // Positive doubles order as their bits do, and integer comparisons vectorise.
  const auto bits = [](double value) { return std::bit_cast<Fixed>(value); };
  const Fixed lowest = bits(0x1p20 + std::max(least, 0x1p-32)), highest = bits(0x1p20 + 1);
  for (std::size_t i = 0; i < count; ++i)
    out[i] = static_cast<std::uint64_t>(
        std::min(std::max(bits(0x1p20 + influences[i] * scale), lowest), highest) - bits(0x1p20));
}

}  // namespace

RowStatistics& Sampler::draw(RowStatistics& all, Random& random) {
  size_ = examples_.size();
  if (!draws_rows(options_)) return all;
  // Unless a share is given, a small table is not worth the noise, and a large one needs less.
  const double share = options_.subsample < 1
                           ? options_.subsample
                           : std::max(0.1, std::sqrt(10'000 / static_cast<double>(size_)));
  if (options_.sampling == Sampling::gradient && share >= 1) return all;
  multipliers_.resize(examples_.size(), 1);
  const bool reads_shares =
      options_.sampling == Sampling::bootstrap || options_.sampling == Sampling::balanced;
  if (reads_shares) all.write_shares(multipliers_.data());
  rows_.clear();
  size_ = share_of(examples_.size());
  switch (options_.sampling) {
    case Sampling::none:
      choose({0, static_cast<Row>(examples_.size())}, size_, random);
      break;
    case Sampling::bootstrap:
      bootstrap(random);
      break;
    case Sampling::balanced:
      balance(random);
      break;
    case Sampling::gradient:
      draw_by_influence(all, share, random);
      break;
  }
  return all.sample(rows_, multipliers_.data(), options_.sampling == Sampling::bootstrap);
}

std::size_t Sampler::share_of(std::size_t rows) const {
  return std::max<std::size_t>(1, std::size_t(std::round(options_.subsample * double(rows))));
}

// Selection sampling (Knuth's algorithm S), which yields the rows in order.
void Sampler::choose(RowRange range, std::size_t count, Random& random) {
  std::size_t next = rows_.size();
  const std::size_t end = next + count;
  rows_.resize(end);
  for (Row row = range.begin; next < end; ++row) {
    rows_[next] = row;
    next += random.below(range.end - row) < end - next;
  }
}

// Sums of exponential gaps are sorted uniform draws, so one sweep over the weights places them.
void Sampler::bootstrap(Random& random) {
  gaps_.resize(size_ + 1);
  for (double& gap : gaps_) gap = 1 - random.uniform();
  kernels().log(gaps_.data(), gaps_.size());
  std::partial_sum(gaps_.begin(), gaps_.end(), gaps_.begin());
  const double scale =
      std::accumulate(multipliers_.begin(), multipliers_.end(), 0.0) / gaps_.back();
  // Draws are compared four at a time, since a loop's length would be mispredicted at every row.
  constexpr std::size_t group = 4;
  gaps_.pop_back();
  for (double& place : gaps_) place *= scale;
  gaps_.insert(gaps_.end(), group, HUGE_VAL);
  rows_.resize(examples_.size());
  double covered = 0;
  std::size_t next = 0, drawn = 0;
  for (const Row row : examples_.all()) {
    covered += multipliers_[row];
    const std::size_t first = next;
    for (std::size_t found = group; found == group; next += found) {
      found = 0;
      for (std::size_t k = 0; k < group; ++k) found += gaps_[next + k] < covered;
    }
    rows_[drawn] = row;
    drawn += next > first;
    multipliers_[row] = static_cast<double>(next - first) / multipliers_[row];
  }
  rows_.resize(drawn);
}

// The influence from which a row is always drawn, such that the chances add up to the share. Evenly
// spaced rows stand for all.
double Sampler::influence_threshold(const RowStatistics& all, double share) {
  const std::size_t step = examples_.size() / 2048 | 1;
  gaps_.resize(ceil_div(examples_.size(), step));
  all.write_influence({0, static_cast<Row>(examples_.size())}, step, gaps_.data());
  const double wanted = share * static_cast<double>(gaps_.size());
  double threshold = HUGE_VAL;
  for (int pass = 0; pass < 6; ++pass) {
    double certain = 0, rest = 0;
    for (const double influence : gaps_) {
      certain += influence >= threshold;
      rest += influence >= threshold ? 0 : influence;
    }
    if (rest == 0 || certain >= wanted) break;
    threshold = rest / (wanted - certain);
  }
  return threshold;
}

// A row's chance is in proportion to its influence, and its weight is divided by that chance, so
// that sums stay unbiased. No chance is so small that one row could stand for a great many.
void Sampler::draw_by_influence(const RowStatistics& all, double share, Random& random) {
  constexpr std::size_t strip = 2048;
  const std::size_t size = examples_.size();
  const double threshold = influence_threshold(all, share);
  const double scale = 1 / threshold, least = threshold == HUGE_VAL ? share : share / 16;
  const std::uint64_t seed = random.bits();
  Row* drawn = drawn_.reserve(size);
  std::vector<std::size_t> starts(ceil_div(size, strip) + 1);
  threads_.run_ranges(size, strip, 2 * size, [&](std::size_t begin, std::size_t end, std::size_t) {
    double influences[strip];
    all.write_influence({Row(begin), Row(end)}, 1, influences);
    // Systematic sampling: a row is drawn where the running sum of the chances passes a whole
    // number. Each strip starts at a random point, and the sum is kept in 32 bits after the point.
    std::uint64_t sum = Random(seed, begin).bits() >> 32;
    Row* next = drawn + begin;
    std::uint64_t steps[strip];
    vectorized([&] { chances_in_fixed_point(influences, end - begin, scale, least, steps); });
    std::size_t passed = 0;
    for (std::size_t i = 0; i < end - begin; ++i) {
      next[passed] = static_cast<Row>(begin + i);
      passed = (sum += steps[i]) >> 32;
    }
    next += passed;
    for (const Row row : std::span(drawn + begin, next))
      multipliers_[row] = 0x1p32 / static_cast<double>(static_cast<Fixed>(steps[row - begin]));
    starts[begin / strip + 1] = static_cast<std::size_t>(next - (drawn + begin));
  });
  for (std::size_t k = 1; k < starts.size(); ++k)
    rows_.insert(rows_.end(), drawn + (k - 1) * strip, drawn + (k - 1) * strip + starts[k]);
  if (rows_.empty()) rows_.push_back(static_cast<Row>(random.below(size)));
  size_ = rows_.size();
}

// Each class gives as many rows as the smallest has, and they stand for its whole weight.
void Sampler::balance(Random& random) {
  const std::vector<Row>& start = examples_.class_start;
  std::size_t smallest = examples_.size();
  for (std::size_t k = 0; k + 1 < start.size(); ++k)
    smallest = std::min<std::size_t>(smallest, start[k + 1] - start[k]);
  const std::size_t count = share_of(smallest);
  const auto weight_of = [&](Rows rows) {
    double total = 0;
    for (const Row row : rows) total += multipliers_[row];
    return total;
  };
  for (std::size_t k = 0; k + 1 < start.size(); ++k) {
    const RowRange range{start[k], start[k + 1]};
    choose(range, count, random);
    const Rows drawn = Rows(rows_).last(count);
    const double multiplier =
        weight_of(within(examples_.all(), range)) / std::max(weight_of(drawn), 1e-300);
    for (const Row row : drawn) multipliers_[row] = multiplier;
  }
  size_ = rows_.size();
}

}  // namespace adaboost_cpp
