#include "tree/split/sweep.hpp"

#include <type_traits>
#include <utility>

namespace adaboost_cpp {
namespace {

// Removes the items of lower ranks from the front, and returns them.
std::span<const Ranked> take_below(std::span<const Ranked>& items, std::uint32_t rank) {
  if (items.empty() || items.front().rank >= rank) return {};
  if (items.back().rank < rank) return std::exchange(items, {});
  const auto count =
      std::size_t(std::ranges::lower_bound(items, rank, {}, &Ranked::rank) - items.begin());
  return std::exchange(items, items.subspan(count)).first(count);
}

}  // namespace

void Sweep::start(const SweptNode& node) {
  node_ = &node;
  classes_.resize(node.totals.size());
  best_ = 0;
  candidates_.clear();
}

void Sweep::run(std::size_t feature, Items items, std::uint32_t gap_rank, double best) {
  feature_ = static_cast<std::uint32_t>(feature);
  best_ = std::max(best_, best);
  if (node_->criterion == Criterion::entropy)
    return from_both_ends<RunningEntropy>(items, gap_rank);
  // Gini's gain is at most n (1 + |T|^2) / (1 - n), which rules out most rare words unread.
  const double most = static_cast<double>(items.size()) * node_->largest_share;
  if (most < 0.5 && most * (1 + node_->squares) < (1 - most) * floor()) return;
  if (node_->is_gini_pair()) return from_both_ends<RunningPair>(items, gap_rank);
  from_both_ends<RunningGini>(items, gap_rank);
}

void Sweep::keep_all(std::size_t feature, std::size_t ranks) {
  for (std::uint32_t top = 1; top < std::max<std::size_t>(ranks, 2); ++top)
    candidates_.push_back({static_cast<std::uint32_t>(feature), top, HUGE_VAL});
}

// The rows in the gap lie between the low and the high items, so no sweep passes them.
template <class Running>
void Sweep::from_both_ends(Items items, std::uint32_t gap_rank) {
  const Items missing = take_below(items, 1);
  const Items low = take_below(items, gap_rank);
  const std::size_t present = node_->stats->rows - missing.size();
  const auto bring_with = [&](Items along) {
    if (!low.empty()) from_end<Running, 1>(along, low, low.size() < present);
    if (!items.empty()) from_end<Running, -1>(along, items, items.size() < present);
  };
  bring_with({});
  if (missing.empty()) return;
  bring_with(missing);
  from_end<Running, 1>({}, missing, present > 0);
}

// Brings `along` over to the near side, and then the items one by one from one end.
template <class Running, int step>
void Sweep::from_end(Items along, Items items, bool others_beyond) {
  const Ranked* const first = step > 0 ? &items.front() : &items.back();
  const Ranked* const last = step > 0 ? &items.back() : &items.front();
  Running running(*node_, classes_.data());
  double level = floor();
  const auto test = [&](const Ranked* item) {
    if (running.is_under(level)) [[likely]]
      return;
    consider(running.range(), running.near(), along.size() + std::size_t(step * (item - first)) + 1,
             item->rank - (step < 0));
    level = floor();
  };
  for (const Ranked item : along) running.bring(item.row);
  for (const Ranked* item = first; item != last; item += step) {
    running.bring(item->row);
    if (item->rank != item[step].rank) test(item);
  }
  running.bring(last->row);
  if (others_beyond) test(last);
  send_back<Running>(along);
  send_back<Running>(items);
}

template <class Running>
void Sweep::send_back(Items items) {
  if (std::is_same_v<Running, RunningPair>) return;
  if (4 * items.size() > classes_.size())
    std::ranges::fill(classes_, NearClass{});
  else
    for (const Ranked item : items) classes_[node_->labels[item.row]] = {};
}

void Sweep::consider(GainRange gain, double near, std::size_t rows, std::uint32_t top) {
  const double lighter = std::min(near, 1 - near);
  if (std::min(rows, node_->stats->rows - rows) < node_->min_rows ||
      lighter + node_->rounding < node_->min_share)
    return;
  if (lighter - node_->rounding >= node_->min_share) best_ = std::max(best_, gain.least);
  if (gain.most >= floor()) candidates_.push_back({feature_, top, gain.most});
}

}  // namespace adaboost_cpp
