// The members of Weights that change the weights.
#include <algorithm>

#include "learn/weights.hpp"

namespace adaboost_cpp {
namespace {

// A channel's total starts just under 2^60 ticks, and gets new ticks when it leaves this range.
constexpr double fewest_ticks = 0x1p56;
constexpr double most_ticks = 0x1p62;

}  // namespace

double Weights::restart() {
  std::ranges::fill(factors_, 1.0);
  drift_ += 1;
  const std::array<double, 2> range = target_range(rows_);
  threads_.run(channels(), rows_.size() * columns_ * 3, [&](std::size_t channel, std::size_t) {
    sums_[channel] = measure_channel(channel, rows_, range[0], range[1]);
    changes_[channel].wholly = true;
  });
  return normalize();
}

void Weights::take_sample(const Weights& other, Rows rows, const double* multipliers) {
  rows_ = rows;
  target_limit_ = other.target_limit_;
  for (std::size_t k = 0; k < columns_; ++k) {
    for (const Row row : rows)
      column(k)[row] = std::max(other.weight_of(row, k) * multipliers[row], least_weight);
    if (form_ == Form::targets)
      std::copy_n(other.targets_.data() + k * size_, size_, targets(k).data());
  }
  changes_.back().wholly = true;
  restart();
}

double Weights::multiply(const NodeRows& nodes, std::span<std::vector<Factor>> by_channel) {
  threads_.run(channels(), size_ * columns_ / 3, [&](std::size_t channel, std::size_t) {
    multiply_channel(channel, nodes, by_channel[channel]);
  });
  // Factors that differ by the ratio r move a share by at most ln(r) / 4, and so by (r - 1) / 4.
  double largest = 0;
  double second = 0;
  for (const std::vector<Factor>& groups : by_channel) {
    if (groups.empty()) continue;
    const double shift = std::min((groups.back().factor / groups.front().factor - 1) / 4, 1.0);
    second = std::max(second, std::min(largest, shift));
    largest = std::max(largest, shift);
  }
  drift_ += largest + second;
  return normalize();
}

void Weights::multiply_channel(std::size_t channel, const NodeRows& nodes,
                               std::vector<Factor>& groups) {
  const std::array<RowRange, 2> held = ranges(channel);
  std::ranges::sort(groups, {}, &Factor::factor);
  double common = 1;
  std::size_t most = 0;
  std::size_t all = 0;
  for (std::size_t i = 0, run = 0; i < groups.size(); ++i) {
    const std::size_t count =
        nodes.count(groups[i].node, held[0]) + nodes.count(groups[i].node, held[1]);
    run = count + (i > 0 && groups[i].factor == groups[i - 1].factor ? run : 0);
    all += count;
    if (run > most) {
      most = run;
      common = groups[i].factor;
    }
  }

  Sum& sum = sums_[channel];
  Change& change = changes_[channel];
  // Differences that nobody has read are lost here, and most rows are quicker to add afresh.
  change.wholly |= change.count > 0 || all - most > all / 2;
  change.count = all - most;
  Row* rows = change.rows.reserve(change.count);
  Ticks* differences = change.ticks.reserve(change.count);
  double* weights = stored_.data() + column_of(channel) * size_;
  const double scale = sum.scale;
  double estimate = static_cast<double>(sum.ticks);
  auto ticks = static_cast<std::uint64_t>(sum.ticks);
  for (const Factor& group : groups) {
    if (group.factor == common) continue;
    std::size_t count = nodes.copy(group.node, held[0], rows);
    count += nodes.copy(group.node, held[1], rows + count);
    const double ratio = group.factor / common;
    Ticks before = 0;
    for (std::size_t i = 0; i < count; ++i) {
      __builtin_prefetch(weights + rows[std::min(i + 32, count - 1)], 1);
      double& weight = weights[rows[i]];
      const Ticks old = to_ticks(weight * scale);
      weight = std::max(weight * ratio, least_weight);
      differences[i] = to_ticks(std::min(weight * scale, most_ticks)) - old;
      before += old;
      ticks += static_cast<std::uint64_t>(differences[i]);
    }
    estimate += static_cast<double>(before) * (ratio - 1);
    rows += count;
    differences += count;
  }
  factors_[channel] *= common;
  sum.unit *= common;
  sum.ticks = static_cast<Ticks>(ticks);
  if (estimate < fewest_ticks || estimate > most_ticks) rescale(channel);
}

// Also moves the stored weights back toward 1, by a power of two, which changes none of them.
void Weights::rescale(std::size_t channel) {
  Sum& sum = sums_[channel];
  sum = measure_channel(channel, rows_, 0, 1);
  changes_[channel].wholly = true;
  const double shift = sum.scale * 0x1p-59;
  if (shift > 0x1p-32 && shift < 0x1p32) return;
  double* weights = stored_.data() + column_of(channel) * size_;
  for (const RowRange range : ranges(channel))
    for (Row row = range.begin; row < range.end; ++row)
      weights[row] = std::max(weights[row] * shift, least_weight);
  factors_[channel] /= shift;
  sum.scale /= shift;
}

double Weights::normalize() {
  double total = 0;
  for (const Sum& sum : sums_) total += sum.weight();
  for (Sum& sum : sums_) {
    const double factor = std::max(factors_[sum.channel] / total, least_weight);
    sum.unit *= factor / factors_[sum.channel];
    factors_[sum.channel] = factor;
    // Derived afresh where it can be, so that rounding does not pile up over the rounds.
    if (form_ != Form::targets && sum.ticks > 0) sum.unit = factor / sum.scale;
  }
  root_ = assemble(sums_, rows_.size());
  return total;
}

}  // namespace adaboost_cpp
