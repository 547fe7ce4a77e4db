// The members of ClassWeights that change the weights.
#include <algorithm>
#include <numeric>

#include "runtime/strips.hpp"
#include "runtime/two_largest.hpp"
#include "tree/statistics/class_weights.hpp"

namespace adaboost_cpp {
namespace {

// A channel's total starts just under 2^60, and is quantised afresh when it leaves this range.
constexpr double least_total = 0x1p56;
constexpr double greatest_total = 0x1p62;

constexpr std::size_t reweighting_strip = 16384;

struct Added {
  std::uint64_t fixed = 0;
  double estimate = 0;
  void operator+=(const Added& other) {
    fixed += other.fixed;
    estimate += other.estimate;
  }
};

// Writes by how much each row's fixed-point value changes.
Added multiply_rows(Rows rows, double ratio, double scale, double* weights, Fixed* differences) {
  Fixed before = 0;
  std::uint64_t added = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    __builtin_prefetch(weights + rows[std::min(i + 32, rows.size() - 1)], 1);
    double& weight = weights[rows[i]];
    const Fixed old = to_fixed(weight * scale);
    weight = std::max(weight * ratio, least_weight);
    differences[i] = to_fixed(std::min(weight * scale, greatest_total)) - old;
    before += old;
    added += static_cast<std::uint64_t>(differences[i]);
  }
  return {added, static_cast<double>(before) * (ratio - 1)};
}

}  // namespace

double ClassWeights::restart() {
  std::ranges::fill(factors_, 1.0);
  drift_ += 1;
  std::vector<std::size_t> all(channels());
  std::iota(all.begin(), all.end(), std::size_t{0});
  remeasure(all);
  return normalize();
}

RowStatistics& ClassWeights::sample(Rows rows, const double* multipliers, bool) {
  if (!sample_) sample_ = std::make_unique<ClassWeights>(examples_, columns_, counted_, threads_);
  sample_->rows_ = rows;
  threads_.run_ranges(
      rows.size(), 4096, rows.size() * columns_ * 3, [&](std::size_t begin, std::size_t end, auto) {
        for (std::size_t k = 0; k < columns_; ++k)
          for (double* drawn = sample_->column(k).data();
               const Row row : rows.subspan(begin, end - begin))
            drawn[row] = std::max(weight_of(row, k) * multipliers[row], least_weight);
      });
  sample_->changes_.back().wholly = true;
  sample_->restart();
  return *sample_;
}

double ClassWeights::multiply(const RowPartition& nodes,
                              std::span<std::vector<Factor>> by_channel) {
  const bool by_rows = size_ * columns_ >= 4 * reweighting_strip * channels();
  threads_.run(channels(), by_rows ? 0 : size_ * columns_ / 3, [&](std::size_t channel, auto) {
    increments_[channel] =
        multiply_channel(channel, nodes, by_channel[channel], by_rows ? &threads_ : nullptr);
  });
  apply_increments();
  // Factors that differ by the ratio r move a share by at most ln(r) / 4, and so by (r - 1) / 4.
  TwoLargest<double> shifts;
  for (const std::vector<Factor>& groups : by_channel) {
    if (groups.empty()) continue;
    shifts.add(std::min((groups.back().factor / groups.front().factor - 1) / 4, 1.0));
  }
  drift_ += shifts.first + shifts.second;
  return normalize();
}

// Sorts the groups by factor, and returns the one that the most rows have.
double ClassWeights::common_factor(std::size_t channel, const RowPartition& nodes,
                                   std::vector<Factor>& groups) const {
  const std::array<RowRange, 2> held = ranges(channel);
  std::ranges::sort(groups, {}, &Factor::factor);
  double common = 1;
  std::size_t most = 0;
  for (std::size_t i = 0, run = 0; i < groups.size(); ++i) {
    Factor& group = groups[i];
    group.rows = nodes.count(group.node, held[0]) + nodes.count(group.node, held[1]);
    if (i == 0 || group.factor != groups[i - 1].factor) run = 0;
    run +=
        examples_.reducer.distributed() ? count_everywhere(nodes, group.node, channel) : group.rows;
    if (run > most) {
      most = run;
      common = group.factor;
    }
  }
  return common;
}

ClassWeights::Increment ClassWeights::multiply_channel(std::size_t channel,
                                                       const RowPartition& nodes,
                                                       std::vector<Factor>& groups,
                                                       Threads* threads) {
  const std::array<RowRange, 2> held = ranges(channel);
  const double common = common_factor(channel, nodes, groups);
  std::size_t all = 0;
  std::size_t changed = 0;
  for (const Factor& group : groups) {
    all += group.rows;
    changed += group.factor == common ? 0 : group.rows;
  }

  Sum& sum = sums_[channel];
  Change& change = changes_[channel];
  // Differences that nobody has read are lost here, and most rows are quicker to add afresh.
  change.wholly |= change.count > 0 || changed > all / 2;
  change.count = changed;
  change.rows.reserve(changed);
  change.fixed.reserve(changed);

  // Each strip of rows lists its changes after those of the strips before it.
  const std::size_t first = held[0].begin;
  const std::size_t span = (held[1].begin < held[1].end ? held[1].end : held[0].end) - first;
  const std::size_t strip = std::max(reweighting_strip, 256 * groups.size());
  const auto each_part = [&](std::size_t begin, std::size_t end, auto visit) {
    for (const Factor& group : groups)
      for (const RowRange range : held) {
        const RowRange part{std::max(range.begin, Row(first + begin)),
                            std::min(range.end, Row(first + end))};
        if (group.factor != common && part.begin < part.end) visit(group, part);
      }
  };
  std::vector<std::size_t> listed;
  for (std::size_t end = strip, count = 0; end < span; end += strip) {
    each_part(end - strip, end,
              [&](const Factor& group, RowRange part) { count += nodes.count(group.node, part); });
    listed.push_back(count);
  }
  const Added added =
      sum_strips(span, strip, 1, threads, [&](std::size_t begin, std::size_t end, auto) {
        Added own;
        std::size_t next = begin ? listed[begin / strip - 1] : 0;
        each_part(begin, end, [&](const Factor& group, RowRange part) {
          Row* rows = change.rows.data() + next;
          const std::size_t count = nodes.copy(group.node, part, rows);
          own += multiply_rows({rows, count}, group.factor / common, sum.scale,
                               stored_.data() + column_of(channel) * size_,
                               change.fixed.data() + next);
          next += count;
        });
        return own;
      });
  factors_[channel] *= common;
  sum.unit *= common;
  const double growth = groups.empty() ? 1 : groups.back().factor / common;
  return {static_cast<Fixed>(added.fixed), added.estimate,
          static_cast<double>(sum.fixed) * growth < 1.9 * greatest_total};
}

void ClassWeights::apply_increments() {
  reduce_increments();
  std::vector<std::size_t> strays;
  for (Sum& sum : sums_) {
    const Increment& increment = increments_[sum.channel];
    const double estimate = static_cast<double>(sum.fixed) + increment.estimate;
    if (estimate < least_total || estimate > greatest_total)
      strays.push_back(sum.channel);
    else
      sum.fixed += increment.fixed;
  }
  if (strays.empty()) return;
  remeasure(strays);
  for (const std::size_t channel : strays) recentre(channel);
}

void ClassWeights::remeasure(std::span<const std::size_t> which) {
  std::vector<Sum> sums;
  for (const std::size_t channel : which) sums.push_back({channel, 0});
  measure_sums(sums, {&rows_, 1});
  for (const Sum& sum : sums) {
    sums_[sum.channel] = sum;
    changes_[sum.channel].wholly = true;
  }
  root_is_reduced_ = false;
}

// Moves the stored weights back toward 1, by a power of two, which changes none of them.
void ClassWeights::recentre(std::size_t channel) {
  Sum& sum = sums_[channel];
  const double shift = sum.scale * 0x1p-59;
  if (shift > 0x1p-32 && shift < 0x1p32) return;
  double* weights = stored_.data() + column_of(channel) * size_;
  for (const RowRange range : ranges(channel))
    for (Row row = range.begin; row < range.end; ++row)
      weights[row] = std::max(weights[row] * shift, least_weight);
  factors_[channel] /= shift;
  sum.scale /= shift;
}

double ClassWeights::normalize() {
  double total = 0;
  for (const Sum& sum : sums_) total += sum.weight();
  for (Sum& sum : sums_) {
    const double factor = std::max(factors_[sum.channel] / total, least_weight);
    sum.unit *= factor / factors_[sum.channel];
    factors_[sum.channel] = factor;
    // Derived afresh where it can be, so that rounding does not pile up over the rounds.
    if (sum.fixed > 0) sum.unit = factor / sum.scale;
  }
  root_ = assemble(sums_, rows_.size() + examples_.rows_elsewhere);
  return total;
}

}  // namespace adaboost_cpp
