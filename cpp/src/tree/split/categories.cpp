#include "tree/split/categories.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace adaboost_cpp {

void Categories::read(const NodeCells& node, std::size_t position) {
  const std::size_t all_bins = node.bins(position), first = node.layout.cell(position, 0);
  const std::size_t planes = node.packed() ? 1 : node.stats.sums.size();
  std::size_t count = 0;
  for (std::size_t bin = 0; bin < all_bins; ++bin) {
    Fixed any = 0;
    for (std::size_t k = 0; k < planes; ++k) any |= node.histogram[k].cells[first + bin * lanes];
    bins_[count] = static_cast<Code>(bin);
    count += any != 0;
  }
  count_ = count;
  Fixed* __restrict next = fixed_.reserve(node.stats.sums.size() * count);
  for (std::size_t k = 0; k < node.stats.sums.size(); ++k, next += count) {
    const Fixed* cells = node.histogram[node.packed() ? 0 : k].cells + first;
    for (std::size_t i = 0; i < count; ++i) next[i] = cells[bins_[i] * lanes];
    for (std::size_t i = 0; node.packed() && i < count; ++i) next[i] = NodeCells::field(k, next[i]);
  }

  const std::span<const Sum> sums = node.stats.weights();
  const bool paired = node.stats.scanned_as() != Channels::classes;
  by_mean_ = node.stats.kind == Channels::gradients;
  const std::size_t all = sums.size() / (paired ? 2 : 1);
  double* own = own_.reserve(all * count);
  double* others = others_.reserve(all * count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto weight = [&](std::size_t k) {
      return static_cast<double>(fixed(k)[i]) * (sums[k].unit + sums[k].gradient_unit);
    };
    // The others are those before and those after: the total less one's own could cancel.
    double before = 0, after = 0;
    for (std::size_t k = 0; k < all; ++k) {
      others[k * count + i] = paired ? weight(2 * k) : before;
      before += own[k * count + i] = weight(paired ? 2 * k + 1 : k);
    }
    for (std::size_t k = all; !paired && k-- > 0; after += own[k * count + i])
      others[k * count + i] += after;
  }
  choose_orderings(problems_ = all);
}

// What giving every category a leaf of its own would gain, with no penalty on those leaves.
double Categories::bound(const NodeStatistics& stats) const {
  double gain = 0;
  for (std::size_t k = 0; k < problems_; ++k) {
    const double* own = own_.data() + k * count_;
    const double* others = others_.data() + k * count_;
    const auto weight_of = [&](std::size_t i) { return by_mean_ ? others[i] : own[i] + others[i]; };
    double total = 0, weight = 1e-300, squares = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      total += own[i];
      weight += weight_of(i);
      squares += own[i] * (own[i] / (weight_of(i) + 1e-300));
    }
    gain += squares * (1 + 1e-9) - total * (total / (weight + stats.l2));
  }
  return (stats.scanned_as() == Channels::two_class ? 2 : 1) * gain / stats.weight();
}

// Each order's scan reads every class, so trying all would take time in their square.
void Categories::choose_orderings(std::size_t all) {
  constexpr std::size_t most = 32;
  tried_.resize(all);
  std::iota(tried_.begin(), tried_.end(), 0);
  if (all <= most) return;
  std::vector<std::pair<float, std::size_t>> by_weight;
  for (std::size_t k = 0; k < all; ++k) {
    double weight = 0;
    for (std::size_t i = 0; i < count_; ++i) weight += std::abs(own_[k * count_ + i]);
    by_weight.emplace_back(-weight, k);
  }
  std::ranges::nth_element(by_weight, by_weight.begin() + most);
  tried_.resize(most);
  for (std::size_t k = 0; k < most; ++k) tried_[k] = by_weight[k].second;
  std::ranges::sort(tried_);
}

void Categories::order(std::size_t ordering, std::vector<Code>& places) const {
  const double* own = own_.data() + tried_[ordering] * count_;
  const double* others = others_.data() + tried_[ordering] * count_;
  double least = 0, most = 0, means[256];
  for (std::size_t i = 0; by_mean_ && i < count_; ++i) {
    const double mean = means[i] = own[i] / others[i];
    least = i ? std::min(least, mean) : mean;
    most = i ? std::max(most, mean) : mean;
  }
  std::array<std::uint64_t, 256> keys;
  places.resize(count_);
  std::size_t without = 0, with = 0;
  for (std::size_t i = 0; i < count_; ++i) {
    // In single precision, keys that are equal but for rounding stay in the order of their bins.
    const auto key = static_cast<float>(by_mean_ ? 1 + (means[i] - least) / (most - least + 1e-300)
                                        : own[i] < others[i] * 1e30 ? own[i] / others[i]
                                                                    : 1e30);
    places[without] = static_cast<Code>(i);
    keys[with] = std::uint64_t{std::bit_cast<std::uint32_t>(key)} << 8 | i;
    without += key == 0;
    with += key != 0;
  }
  // Counting the smaller keys has no branches to mispredict, which beats sorting for a few.
  const bool few = with <= 24;
  if (!few) std::sort(keys.begin(), keys.begin() + with);
  for (std::size_t i = 0; i < with; ++i) {
    std::size_t rank = few ? 0 : i;
    for (std::size_t other = 0; few && other < with; ++other) rank += keys[other] < keys[i];
    places[without + rank] = static_cast<Code>(keys[i]);
  }
}

}  // namespace adaboost_cpp
