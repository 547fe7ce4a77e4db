#include "learn/envelopes.hpp"

#include <algorithm>

#include "runtime/two_largest.hpp"

namespace adaboost_cpp {

void Envelopes::enter(const CarriedRoot& root, const Tally& tally, const Histogram& histogram) {
  root_ = &root.histogram;
  tally_ = &tally;
  histogram_ = &histogram;
  comparable_ =
      root.weights && !root.histogram.empty() &&
      std::ranges::equal(tally.sums, root.weights->root().sums, [](const Sum& a, const Sum& b) {
        return a.channel == b.channel && a.scale == b.scale;
      });
  if (comparable_) drift_ = root.weights->drift();
}

// Taking a share of a channel's weight out of the bin moves its passed share by at most that.
double Envelopes::distance_from_root(std::size_t cell) const {
  TwoLargest<double> shares;
  for (std::size_t k = 0; k < tally_->weights().size(); ++k) {
    const Ticks whole = (*root_)[k].cells[cell];
    const Ticks gone = whole - (*histogram_)[k].cells[cell];
    shares.add(gone ? static_cast<double>(gone) / static_cast<double>(whole) : 0);
  }
  return shares.first + shares.second;
}

bool Envelopes::rules_out(BinRef bin, const Ticks* start, double floor, Scorer& scorer,
                          Scores& scores, Buffer<Ticks>& scratch) const {
  const std::size_t cell = cell_of(bin);
  double spread = 1 + drift_ - expiries_[cell].load(std::memory_order_relaxed);
  if (!comparable_ || spread >= 1 || (spread += distance_from_root(cell)) >= 1) return false;
  const std::size_t sums = tally_->sums.size();
  Ticks* cells = scratch.reserve(sums * lanes);
  for (std::size_t k = 0; k < sums; ++k, cells += lanes) {
    const Ticks whole = (*histogram_)[k].cells[cell];
    const Ticks part = std::min(whole, static_cast<Ticks>(static_cast<double>(whole) * spread) + 1);
    ScanChannel& channel = scorer.channel(k);
    channel.cells = cells;
    std::fill_n(cells, lanes, part);
    std::fill_n(channel.start, lanes, start[k]);
    channel.start[1] += whole - part;
  }
  scorer.scan(1, 0b11, Scorer::bounds_alone, scores);
  return std::max(scores.best_bound[0], scores.best_bound[1]) < floor;
}

void Envelopes::measure(BinRef bin, const Ticks* run_ticks, std::size_t runs) {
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
  for (std::size_t k = 0; k < tally_->weights().size(); ++k, run_ticks += runs) {
    const Ticks whole = (*histogram_)[k].cells[cell];
    if (whole == 0) continue;
    const double scale = 1 / static_cast<double>(whole);
    Ticks passed = 0;
    for (std::size_t group = 0, run = 0; group < groups; ++group) {
      least[group] = std::min(least[group], static_cast<double>(passed) * scale);
      for (const std::size_t end = std::min(runs, run + step); run < end; ++run)
        passed += run_ticks[run];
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
