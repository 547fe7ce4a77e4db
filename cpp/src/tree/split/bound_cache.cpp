#include "tree/split/bound_cache.hpp"

#include <algorithm>

#include "runtime/two_largest.hpp"

namespace adaboost_cpp {

void BoundCache::enter(const CarriedRoot& root, const NodeStatistics& stats,
                       const Histogram& histogram) {
  root_ = &root.histogram;
  stats_ = &stats;
  histogram_ = &histogram;
  comparable_ =
      root.weights && !root.histogram.empty() &&
      std::ranges::equal(stats.sums, root.weights->root().sums, [](const Sum& a, const Sum& b) {
        return a.channel == b.channel && a.scale == b.scale;
      });
  if (comparable_) drift_ = root.weights->drift();
}

// Taking a share of a channel's weight out of the bin moves its passed share by at most that.
double BoundCache::distance_from_root(std::size_t cell) const {
  TwoLargest<double> shares;
  for (std::size_t k = 0; k < stats_->weights().size(); ++k) {
    const Fixed whole = (*root_)[k].cells[cell];
    const Fixed gone = whole - (*histogram_)[k].cells[cell];
    shares.add(gone ? static_cast<double>(gone) / static_cast<double>(whole) : 0);
  }
  return shares.first + shares.second;
}

bool BoundCache::rules_out(BinRef bin, const Fixed* start, double floor, Scorer& scorer,
                           Scores& scores, Buffer<Fixed>& scratch) const {
  const std::size_t cell = cell_of(bin);
  double spread = 1 + drift_ - expiries_[cell].load(std::memory_order_relaxed);
  if (!comparable_ || spread >= 1 || (spread += distance_from_root(cell)) >= 1) return false;
  const std::size_t sums = stats_->sums.size();
  Fixed* cells = scratch.reserve(sums * lanes);
  for (std::size_t k = 0; k < sums; ++k, cells += lanes) {
    const Fixed whole = (*histogram_)[k].cells[cell];
    const Fixed part = std::min(whole, static_cast<Fixed>(static_cast<double>(whole) * spread) + 1);
    ScanChannel& channel = scorer.channel(k);
    channel.cells = cells;
    std::fill_n(cells, lanes, part);
    std::fill_n(channel.start, lanes, start[k]);
    channel.start[1] += whole - part;
  }
  scorer.scan(1, 0b11, Scorer::bounds_alone, scores);
  return std::max(scores.best_bound[0], scores.best_bound[1]) < floor;
}

void BoundCache::measure(BinRef bin, const Fixed* run_sums, std::size_t runs) {
  const std::size_t cell = cell_of(bin);
  const double distance = comparable_ ? distance_from_root(cell) : 1;
  if (distance >= 0.5) return;
  // Within a run, a channel has passed at most what it has at the end, and at least its start.
  // Longer bins are judged by groups of runs.
  constexpr std::size_t most_groups = 64;
  const std::size_t step = ceil_div(runs, most_groups);
  const std::size_t groups = ceil_div(runs, step);
  double least[most_groups], most[most_groups];
  std::fill_n(least, groups, 1);
  std::fill_n(most, groups, 0);
  for (std::size_t k = 0; k < stats_->weights().size(); ++k, run_sums += runs) {
    const Fixed whole = (*histogram_)[k].cells[cell];
    if (whole == 0) continue;
    const double scale = 1 / static_cast<double>(whole);
    Fixed passed = 0;
    for (std::size_t group = 0, run = 0; group < groups; ++group) {
      least[group] = std::min(least[group], static_cast<double>(passed) * scale);
      for (const std::size_t end = std::min(runs, run + step); run < end; ++run)
        passed += run_sums[run];
      most[group] = std::max(most[group], static_cast<double>(passed) * scale);
    }
  }
  double spread = 0;
  for (std::size_t group = 0; group < groups; ++group)
    spread = std::max(spread, most[group] - least[group]);
  const double expiry = drift_ + 1 - (spread + distance + 1e-6);
  if (expiry > expiries_[cell].load(std::memory_order_relaxed))
    expiries_[cell].store(expiry, std::memory_order_relaxed);
}

}  // namespace adaboost_cpp
