#include "tree/split/search.hpp"

#include <algorithm>
#include <tuple>

namespace adaboost_cpp {
namespace {

BinRef bin_of(const NodeCells& node, const Candidate& candidate) {
  return {node.layout.slots[candidate.position], candidate.bin};
}

// Splits with equal keys differ only in the side of the missing values, or lie in one bin.
auto place_of(const Candidate& candidate) {
  return std::tuple(candidate.column, candidate.ordering, candidate.bin, !candidate.inside);
}

}  // namespace

std::optional<Choice> Search::find(NodeCells& node, Refiner* refiner) {
  SplitRules& rules = node.rules;
  rules.ties = Ties::of(node.stats, rules.criterion);
  // Among many classes, the quick formulas are good only to the greatest tolerance for ties.
  const bool many_classes =
      node.stats.scanned_as() == Channels::classes && rules.criterion != Criterion::error;
  const auto is_small = [&](double gain) { return rules.ties.tolerance(gain) < rules.ties.most; };
  // Gini's gain is at most twice the minority's share, so a nearly pure node needs no quick scan.
  rules.precise = many_classes && rules.criterion == Criterion::gini &&
                  is_small(2.5 * minority_weight(node.stats) / node.stats.weight());
  double best = scan_edges(node);
  if (many_classes && !rules.precise && is_small(best)) {
    rules.precise = true;
    best = scan_edges(node);
  }
  if (node.bounded) {
    refiner->score_by(rules);
    best = open_bins(node, *refiner, best);
  }
  std::optional<Choice> choice = first_tied(node, refiner, best - rules.ties.tolerance(best));
  if (choice) choice->where.gain = collectors_[0].gain_of(node, choice->left);
  return choice;
}

double Search::scan_edges(const NodeCells& node) {
  for (Collector& collector : collectors_) collector.clear();
  std::atomic<double> best{0};
  const std::size_t per_cell = node.stats.sums.size() * (node.bounded ? 2 : 1) *
                               (node.rules.criterion == Criterion::entropy ? 8 : 1);
  std::size_t cost = node.layout.cells * per_cell / 2;
  // Each class has its own order of the categories, so one such feature can outweigh a block.
  categorical_.clear();
  for (std::size_t k = 0; node.binned.has_categories() && k < node.layout.slots.size(); ++k) {
    if (!node.feature(k).categorical || !node.allows(k)) continue;
    categorical_.push_back(k);
    cost += 100 + node.bins(k) * node.stats.sums.size() * (10 + per_cell / 2);
  }
  // The numbers go first, since a gain among them spares ordering many of the categories.
  const std::size_t blocks = node.layout.blocks.size();
  threads_.run(blocks + categorical_.size(), cost, [&](std::size_t task, std::size_t thread) {
    if (task < blocks) return collectors_[thread].scan_block(node, task, best);
    collectors_[thread].scan_categories(node, categorical_[task - blocks], best);
  });
  // Timing decides what else a thread has listed, but not what passes this floor.
  const double floor = node.floor_under(best);
  candidates_.clear();
  for (std::size_t thread = 0; thread < collectors_.size(); ++thread)
    for (Candidate candidate : collectors_[thread].candidates()) {
      candidate.thread = static_cast<std::uint16_t>(thread);
      if (candidate.gain >= floor) candidates_.push_back(candidate);
    }
  return best;
}

double Search::open_bins(const NodeCells& node, Refiner& refiner, double best_edge) {
  // A bound that only equals the best edge can tie at most, so its bin waits for `first_tied`.
  const double least = best_edge + node.rules.ties.tolerance(best_edge) / 1000;
  const auto promises = [least](const Candidate& own) { return own.inside && own.gain > least; };
  bounded_.clear();
  for (Candidate& candidate : candidates_)
    if (promises(candidate))
      bounded_.push_back({bin_of(node, candidate), fixed(candidate), &candidate.gain});
  refiner.tighten(bounded_);

  opening_.clear();
  bins_.clear();
  for (Candidate& candidate : candidates_) {
    if (!promises(candidate)) continue;
    opening_.push_back(&candidate);
    bins_.push_back(bin_of(node, candidate));
  }
  const double floor = node.floor_under(best_edge);
  threads_.run(opening_.size(), refiner.prepare(bins_), [&](std::size_t task, std::size_t thread) {
    Candidate& candidate = *opening_[task];
    candidate.gain = refiner.best_gain(bins_[task], fixed(candidate), floor, thread);
  });
  double best = best_edge;
  for (const Candidate* candidate : opening_) best = std::max(best, candidate->gain);
  return best;
}

std::optional<Choice> Search::first_tied(const NodeCells& node, Refiner* refiner, double floor) {
  std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.gain < floor; });
  std::ranges::sort(candidates_, {}, [](const Candidate& candidate) {
    return std::pair(place_of(candidate), candidate.missing_left);
  });
  std::optional<Choice> choice;
  std::size_t position = 0;
  for (const Candidate& candidate : candidates_) {
    if (choice && place_of(candidate) != place_of(choice->where)) break;
    const Fixed* left = fixed(candidate);
    if (!candidate.inside) return Choice{candidate, {left, left + node.stats.sums.size()}};
    const BinRef bin = bin_of(node, candidate);
    refiner->prepare({&bin, 1});
    auto cut = refiner->first_cut(bin, left, floor);
    if (!cut || (choice && cut->position >= position)) continue;
    position = cut->position;
    choice = Choice{candidate, std::move(cut->left), cut->below, cut->above};
  }
  return choice;
}

}  // namespace adaboost_cpp
