#include "tree/histogram/histograms.hpp"

#include <algorithm>
#include <utility>

namespace adaboost_cpp {
namespace {

constexpr std::size_t memory_budget = std::size_t{1} << 27;

std::array<Rows, 2> channel_rows(const RowStatistics& statistics, std::size_t channel, Rows rows) {
  const auto ranges = statistics.ranges(channel);
  return {within(rows, ranges[0]), within(rows, ranges[1])};
}

std::size_t size_of(const std::array<Rows, 2>& parts) { return parts[0].size() + parts[1].size(); }

}  // namespace

Fixed* Histograms::acquire() {
  if (idle_.empty()) return planes_.emplace_back(binned_.layout().cells).data();
  Fixed* cells = idle_.back();
  idle_.pop_back();
  return cells;
}

void Histograms::release(Histogram& histogram) {
  for (const Plane& plane : histogram)
    if (plane.owned) idle_.push_back(plane.cells);
  histogram.clear();
}

bool Histograms::crowded() const {
  const std::size_t held = planes_.size() - idle_.size();
  return held > 4 * std::max<std::size_t>(carried_.size(), 4) &&
         held * binned_.layout().cells * sizeof(Fixed) > memory_budget;
}

void Histograms::plan(const RowStatistics& statistics, const Sum& sum, Rows rows, Fixed* cells) {
  updates_.push_back({cells, sum, channel_rows(statistics, sum.channel, rows)});
}

std::size_t Histograms::most_at_once(const NodeStatistics& stats) const {
  return memory_budget / (2 * stats.planes() * binned_.layout().cells * sizeof(Fixed) + 1);
}

Histogram Histograms::root(ClassWeights& weights) {
  if (!reducer_.distributed()) return carry(weights);
  weights.on_multiply([this, &weights] { queue_root(weights); });
  if (!weights.root_is_reduced()) queue_root(weights);
  reducer_.exchange();
  return reduced_root_;
}

// A shard carries the histogram of its own rows, so the shards add up copies.
void Histograms::queue_root(ClassWeights& weights) {
  const Histogram own = carry(weights);
  const std::size_t cells = binned_.layout().cells;
  while (reduced_root_.size() < own.size()) reduced_root_.push_back({acquire(), false});
  for (std::size_t k = 0; k < own.size(); ++k) {
    std::copy_n(own[k].cells, cells, reduced_root_[k].cells);
    reducer_.add({reduced_root_[k].cells, cells});
  }
}

Histogram Histograms::carry(ClassWeights& weights) {
  carried_.resize(weights.channels() + 1);
  Histogram histogram;
  histogram.reserve(weights.root().sums.size());
  for (const Sum& sum : weights.root().sums) {
    Fixed*& cells = carried_[sum.channel];
    if (!cells) cells = acquire();
    ClassWeights::Change& change = weights.change(sum.channel);
    if (change.wholly)
      plan(weights, sum, weights.rows(), cells);
    else if (change.count > 0)
      updates_.push_back({cells,
                          std::nullopt,
                          {Rows{change.rows.data(), change.count}},
                          change.fixed.data(),
                          nullptr,
                          nullptr,
                          sum.fixed});
    change.wholly = false;
    change.count = 0;
    histogram.push_back({cells, false});
  }
  filler_.run(weights, weights.root(), updates_);
  updates_.clear();
  return histogram;
}

bool Histograms::fits_words(const RowStatistics& statistics, const NodeStatistics& stats,
                            std::array<Rows, 2> rows) const {
  if (stats.packable_rows == 0 || binned_.table().sparse()) return false;
  if (stats.rows <= stats.packable_rows) return true;
  // That limit lets every row be the heaviest. Looking at the rows pays if the planes are large.
  constexpr Fixed limit = Fixed{1} << Packed::bits;
  if (reducer_.distributed() || stats.rows > std::min(Packed::most_rows, binned_.layout().cells) ||
      stats.sums[0].fixed >= limit)
    return false;
  const Fixed* words = static_cast<const GradientPairs&>(statistics).packed();
  // Neither the positive nor the negative gradients add up to more than half of this.
  Fixed sizes = std::abs(stats.sums[1].fixed);
  for (const Rows part : rows)
    for (const Row row : part) sizes += std::abs(Packed::gradient(words[row]));
  return sizes < 2 * limit;
}

void Histograms::pack(Histogram& histogram) {
  Fixed* __restrict words = histogram[0].cells;
  const Fixed* gradients = histogram[1].cells;
  const std::size_t size = binned_.layout().cells;
  for (std::size_t cell = 0; cell < size; ++cell)
    words[cell] = Packed::word(words[cell], gradients[cell], Fixed{0});
  if (histogram.size() > 2)
    std::transform(words, words + size, histogram[2].cells, words, std::plus());
  histogram[0].owned = false;
  release(histogram);
  histogram = {{words, true, true}};
}

Histogram Histograms::build(const RowStatistics& statistics, const NodeStatistics& stats,
                            Rows rows) {
  Histogram histogram;
  const bool packed = fits_words(statistics, stats, {rows});
  for (std::size_t k = 0; k < (packed ? 1 : stats.planes()); ++k) {
    histogram.push_back({acquire(), true, packed});
    plan(statistics, stats.plane(k), rows, histogram.back().cells);
  }
  run(statistics, stats);
  reducer_.exchange();
  return histogram;
}

std::array<Histogram, 2> Histograms::divide(const RowStatistics& statistics,
                                            const NodeStatistics& stats,
                                            std::span<const Fixed> left, Histogram& histogram,
                                            const std::array<Child, 2>& children) {
  // All shards must choose the same child to build, so they go by its weight and not by their rows.
  const auto size_on = [&](std::size_t side, std::size_t k) {
    if (!reducer_.distributed())
      return size_of(channel_rows(statistics, stats.plane(k).channel, children[side].rows));
    if (stats.kind == Channels::gradients) k = 0;
    return static_cast<std::size_t>(side == 0 ? left[k] : stats.sums[k].fixed - left[k]);
  };
  std::array<Histogram, 2> result;
  if (!histogram[0].packed && fits_words(statistics, stats, {children[0].rows, children[1].rows}))
    pack(histogram);
  const bool packed = histogram[0].packed;
  for (std::size_t k = 0; k < (packed ? 1 : stats.planes()); ++k) {
    const Sum sum = stats.plane(k);
    const auto wanted = [&](std::size_t side) {
      const NodeStatistics* child = children[side].stats;
      const std::size_t next = result[side].size();
      return child && next < child->planes() && child->plane(next).channel == sum.channel;
    };
    const std::array sizes{size_on(0, k), size_on(1, k)};
    const std::size_t small = sizes[1] < sizes[0];
    const bool subtracts = wanted(1 - small) && sizes[small] > 0;
    Plane rest = histogram[k];
    if (wanted(small) || subtracts) {
      const Plane part{acquire(), true, packed};
      plan(statistics, sum, children[small].rows, part.cells);
      (wanted(small) ? result[small] : spent_).push_back(part);
    }
    if (subtracts) {
      if (!rest.owned) rest = {acquire(), true};
      updates_.back().whole = histogram[k].cells;
      updates_.back().rest = rest.cells;
    }
    (wanted(1 - small) ? result[1 - small] : spent_).push_back(rest);
  }
  run(statistics, stats);
  histogram.clear();
  return result;
}

void Histograms::finish_divisions() {
  for (const PlaneUpdate& update : postponed_)
    kernels().subtract(update.whole, update.cells, binned_.layout().cells, update.rest);
  postponed_.clear();
  release(spent_);
}

void Histograms::run(const RowStatistics& statistics, const NodeStatistics& stats) {
  if (reducer_.distributed())
    for (PlaneUpdate& update : updates_) {
      reducer_.add({update.cells, binned_.layout().cells});
      if (update.whole) postponed_.push_back(update);
      update.whole = nullptr;
    }
  filler_.run(statistics, stats, updates_);
  updates_.clear();
}

}  // namespace adaboost_cpp
