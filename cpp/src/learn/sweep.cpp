#include "learn/sweep.hpp"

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
  near_.resize(node.totals.size());
  best_ = 0;
  prospects_.clear();
}

// The rows in the gap lie between the low and the high items, so no sweep passes them.
void Sweep::run(std::size_t feature, std::span<const Ranked> items, std::uint32_t gap_rank,
                double best) {
  feature_ = static_cast<std::uint32_t>(feature);
  best_ = std::max(best_, best);
  // No split gains more than n (1 + |T|^2) / (1 - n), which rules out most rare words unread.
  const double most = static_cast<double>(items.size()) * node_->largest_share;
  if (most < 0.5 && most * (1 + node_->squares) < (1 - most) * node_->tally->floor_under(best_))
    return;
  const std::span<const Ranked> missing = take_below(items, 1);
  const std::span<const Ranked> low = take_below(items, gap_rank);
  const std::size_t present = node_->tally->rows - missing.size();
  const auto from_both_ends = [&](std::span<const Ranked> along) {
    if (!low.empty()) from_end<1>(along, low, low.size() < present);
    if (!items.empty()) from_end<-1>(along, items, items.size() < present);
  };
  from_both_ends({});
  if (missing.empty()) return;
  from_both_ends(missing);
  const Sums sums = bring_over(missing);
  consider(sums.weight, sums.squares, sums.product, missing.size(), 0);
  send_back(missing);
}

// Returns a function that brings a row over to the near side.
auto Sweep::bringer(Sums& sums) {
  return [&sums, shares = node_->shares.data(), labels = node_->labels,
          totals = node_->totals.data(), near = near_.data()](Row row) {
    const double share = shares[row];
    const std::size_t label = labels[row];
    const double before = near[label];
    const double after = near[label] = before + share;
    sums.weight += share;
    sums.squares += share * (before + after);
    sums.product += share * totals[label];
  };
}

Sweep::Sums Sweep::bring_over(std::span<const Ranked> items) {
  Sums sums{};
  for (const auto bring = bringer(sums); const Ranked item : items) bring(item.row);
  return sums;
}

template <int step>
void Sweep::from_end(std::span<const Ranked> along, std::span<const Ranked> items,
                     bool others_beyond) {
  const Ranked* const first = step > 0 ? &items.front() : &items.back();
  const Ranked* const last = step > 0 ? &items.back() : &items.front();
  Sums sums = along.empty() ? Sums{} : bring_over(along);
  const auto bring = bringer(sums);
  double floor = node_->tally->floor_under(best_);
  double curve = node_->squares + 8 * node_->rounding + floor;
  const auto test = [&](const Ranked* item) {
    // Most thresholds are ruled out here, with no division.
    const double n = sums.weight;
    if (sums.squares + n * (n * curve - floor) < 2 * n * sums.product) [[likely]]
      return;
    consider(sums.weight, sums.squares, sums.product,
             along.size() + std::size_t(step * (item - first)) + 1, item->rank - (step < 0));
    floor = node_->tally->floor_under(best_);
    curve = node_->squares + 8 * node_->rounding + floor;
  };
  for (const Ranked* item = first; item != last; item += step) {
    bring(item->row);
    if (item->rank != item[step].rank) test(item);
  }
  bring(last->row);
  if (others_beyond) test(last);
  if (!along.empty()) send_back(along);
  send_back(items);
}

void Sweep::send_back(std::span<const Ranked> items) {
  if (8 * items.size() > near_.size())
    std::ranges::fill(near_, 0);
  else
    for (const Ranked item : items) near_[node_->labels[item.row]] = 0;
}

void Sweep::consider(double near, double squares, double product, std::size_t rows,
                     std::uint32_t top) {
  const SweptNode& node = *node_;
  const double least_far = 1 - near - node.rounding;
  const double most_far = 1 - near + node.rounding;
  if (std::min(rows, node.tally->rows - rows) < node.min_rows ||
      std::min(near + node.rounding, most_far) < node.min_share)
    return;
  const double spread = squares / near - 2 * product + near * node.squares;
  const double error = 8 * node.rounding * near;
  if (std::min(near - node.rounding, least_far) >= node.min_share)
    best_ = std::max(best_, (spread - error) / most_far);
  // No split gains more than twice the weight of a side.
  const double bound = std::min((spread + error) / std::max(least_far, 1e-100), 2 * most_far);
  if (bound >= node.tally->floor_under(best_)) prospects_.push_back({feature_, top, bound});
}

}  // namespace adaboost_cpp
