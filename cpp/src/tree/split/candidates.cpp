#include "tree/split/candidates.hpp"

#include <algorithm>

#include "runtime/raise_to.hpp"

namespace adaboost_cpp {
namespace {

// Each step can be undone, so no two features get the same place.
std::uint32_t shuffled(std::uint32_t column, std::uint32_t shuffle) {
  for (int step = 0; shuffle && step < 3; ++step) {
    column = (column + shuffle) * 0x9e3779b1;
    column ^= column >> 15;
  }
  return column;
}

}  // namespace

void Collector::scan_block(const NodeCells& node, std::size_t index, std::atomic<double>& best) {
  const Block& block = node.layout.blocks[index];
  bind(node);
  unsigned numbers = 0;
  unsigned with_missing = 0;
  for (std::size_t lane = 0; lane < block.used; ++lane) {
    const std::size_t position = block.first + lane;
    if (!node.allows(position)) continue;
    const Feature& feature = node.feature(position);
    if (feature.categorical) continue;
    numbers |= 1u << lane;
    scorer_.direct(lane, feature.index);
    if (feature.has_missing && node.occupied(position, 0)) with_missing |= 1u << lane;
  }
  if (numbers) scan_numbers(node, block, numbers, false, best);
  if (with_missing) scan_numbers(node, block, with_missing, true, best);
}

void Collector::scan_numbers(const NodeCells& node, const Block& block, unsigned lane_set,
                             bool missing_left, std::atomic<double>& best) {
  unsigned openable = 0;
  for (std::size_t lane = 0; node.bounded && lane < block.used; ++lane) {
    const Feature& feature = node.feature(block.first + lane);
    openable |= lane_set & unsigned{feature.openable} << lane;
    scorer_.close(lane, feature.mode_code - 1);
  }
  for (std::size_t k = 0; k < (openable ? node.stats.planes() : node.stats.sums.size()); ++k) {
    ScanChannel& channel = scorer_.channel(k);
    channel.cells = node.histogram[node.packed() ? 0 : k].cells + block.offset + lanes;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      channel.start[lane] = missing_left ? node.fixed(k, block.first + lane, 0) : 0;
  }
  scorer_.scan(block.bins - 1, lane_set, openable ? Scorer::gains_and_bounds : Scorer::gains,
               scores_, node.packed() ? scorer_.channel(0).cells : nullptr);

  double peak = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane)
    if (lane_set >> lane & 1) peak = std::max(peak, scores_.best_gain[lane]);
  const double floor = node.floor_under(raise_to(best, peak));
  for (std::size_t lane = 0; lane < block.used; ++lane) {
    const bool bounded = (openable >> lane & 1) && scores_.best_bound[lane] >= floor;
    if (!bounded && (!(lane_set >> lane & 1) || scores_.best_gain[lane] < floor)) continue;
    // Small nodes are full of ties, and a later feature that only ties cannot win.
    const double hope = std::max(scores_.best_gain[lane], bounded ? scores_.best_bound[lane] : 0);
    if (hope > leader_.gain ||
        shuffled(node.feature(block.first + lane).index, node.shuffle) <= leader_.column)
      collect(node, block.first + lane, missing_left, bounded, floor);
  }
}

// Lower thresholds win ties, so a split is listed only if it beats those before it.
void Collector::collect(const NodeCells& node, std::size_t position, bool missing_left,
                        bool bounded, double floor) {
  const std::size_t bins = node.bins(position);
  const double* gains = scores_.gain.data() + position % lanes;
  const double* bounds = bounded ? scores_.bound.data() + position % lanes : gains;
  left_.assign(node.stats.sums.size(), 0);
  auto advance_to = [&, summed = std::size_t{missing_left ? 0u : 1u}](std::size_t bin) mutable {
    node.add_bins(position, summed, bin, left_);
    summed = bin;
  };
  double record = -1;
  const auto none_of_four = [floor](const double* own) {
    return std::max(std::max(own[0], own[lanes]), std::max(own[2 * lanes], own[3 * lanes])) < floor;
  };
  for (std::size_t bin = 1; bin < bins; ++bin) {
    while (bin + 4 < bins && none_of_four(gains + (bin - 1) * lanes) &&
           (!bounded || none_of_four(bounds + (bin - 1) * lanes)))
      bin += 4;
    const double gain = gains[(bin - 1) * lanes];
    const double bound = bounds[(bin - 1) * lanes];
    if (std::max(gain, bound) < floor || !node.occupied(position, bin)) continue;
    Candidate candidate{bound, 0, 0, 0, static_cast<std::uint16_t>(bin), true, missing_left, 0, 0};
    if (bounded && bound >= floor && bound > record && !node.feature(position).bins[bin].single()) {
      advance_to(bin);
      push(node, position, candidate);
    }
    if (gain < floor || gain <= record) continue;
    advance_to(bin + 1);
    if (std::ranges::equal(left_, node.stats.sums, {}, {}, &Sum::fixed)) return;
    candidate.gain = record = gain;
    candidate.inside = false;
    push(node, position, candidate);
  }
}

double Collector::gain_of(const NodeCells& node, const std::vector<Fixed>& left) {
  static constexpr Fixed nothing[lanes] = {};
  SplitRules rules = node.rules;
  rules.precise = true;
  scorer_.bind(rules, node.stats);
  for (std::size_t k = 0; k < left.size(); ++k) {
    scorer_.channel(k).cells = nothing;
    std::ranges::fill(scorer_.channel(k).start, left[k]);
  }
  scorer_.scan(1, 1, Scorer::gains, scores_);
  return scores_.gain[0];
}

void Collector::push(const NodeCells& node, std::size_t position, Candidate candidate) {
  candidate.column = shuffled(node.feature(position).index, node.shuffle);
  candidate.position = static_cast<std::uint32_t>(position);
  candidate.fixed = fixed_.size();
  candidates_.push_back(candidate);
  if (!candidate.inside && candidate.gain >= leader_.gain) leader_ = candidate;
  for (const Fixed fixed : left_) fixed_.push_back(fixed);
}

// Each lane scans one order of the categories.
void Collector::scan_categories(const NodeCells& node, std::size_t position,
                                std::atomic<double>& best) {
  const std::size_t sums = node.stats.sums.size();
  bind(node);
  categories_.read(node, position);
  if (categories_.bins().size() < 2) return;
  const bool by_squares =
      node.stats.kind == Channels::gradients || node.rules.criterion == Criterion::gini;
  if (by_squares && categories_.bound(node.stats) < node.floor_under(best)) return;
  const std::size_t cuts = categories_.bins().size() - 1;
  Fixed* cells = ordered_.reserve(sums * cuts * lanes);
  std::fill_n(cells, sums * cuts * lanes, 0);
  double record = -1;
  for (std::size_t first = 0; first < categories_.orderings(); first += lanes) {
    const std::size_t used = std::min(lanes, categories_.orderings() - first);
    for (std::size_t lane = 0; lane < used; ++lane) categories_.order(first + lane, orders_[lane]);
    for (std::size_t k = 0; k < sums; ++k) {
      Fixed* own = cells + k * cuts * lanes;
      const Fixed* fixed = categories_.fixed(k);
      scorer_.channel(k).cells = own;
      std::ranges::fill(scorer_.channel(k).start, 0);
      for (std::size_t lane = 0; lane < used; ++lane) {
        const Code* order = orders_[lane].data();
#pragma GCC unroll 4
        for (std::size_t cut = 0; cut < cuts; ++cut) own[cut * lanes + lane] = fixed[order[cut]];
      }
    }
    scorer_.scan(cuts, (1u << used) - 1, Scorer::gains, scores_);
    const double peak = *std::max_element(scores_.best_gain, scores_.best_gain + used);
    const double floor = node.floor_under(raise_to(best, peak));
    for (std::size_t lane = 0; lane < used; ++lane) {
      if (scores_.best_gain[lane] < floor) continue;
      left_.assign(sums, 0);
      for (std::size_t cut = 0; cut < cuts; ++cut) {
        for (std::size_t k = 0; k < sums; ++k) left_[k] += cells[(k * cuts + cut) * lanes + lane];
        const double gain = scores_.gain[cut * lanes + lane];
        if (gain < floor || gain <= record) continue;
        record = gain;
        push(node, position,
             {gain, 0, 0, static_cast<std::uint16_t>(first + lane), static_cast<std::uint16_t>(cut),
              false, false, 0, 0});
      }
    }
  }
}

}  // namespace adaboost_cpp
