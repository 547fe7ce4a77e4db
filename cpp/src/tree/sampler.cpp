#include "tree/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adaboost_cpp {

RowStatistics& Sampler::draw(RowStatistics& all, Random& random) {
  size_ = examples_.size();
  if (!draws_rows(options_)) return all;
  multipliers_.resize(examples_.size(), 1);
  if (options_.sampling != Sampling::none) all.write_shares(multipliers_.data());
  rows_.clear();
  size_ = share_of(examples_.size());
  switch (options_.sampling) {
    case Sampling::none:
      choose({0, static_cast<Row>(examples_.size())}, size_, random);
      break;
    case Sampling::bootstrap:
      bootstrap(random);
      break;
    case Sampling::balanced:
      balance(random);
      break;
  }
  return all.sample(rows_, multipliers_.data());
}

std::size_t Sampler::share_of(std::size_t rows) const {
  return std::max<std::size_t>(1, std::size_t(std::round(options_.subsample * double(rows))));
}

// Selection sampling (Knuth's algorithm S), which yields the rows in order.
void Sampler::choose(RowRange range, std::size_t count, Random& random) {
  std::size_t next = rows_.size();
  const std::size_t end = next + count;
  rows_.resize(end);
  for (Row row = range.begin; next < end; ++row) {
    rows_[next] = row;
    next += random.below(range.end - row) < end - next;
  }
}

// Sums of exponential gaps are sorted uniform draws, so one sweep over the weights places them.
void Sampler::bootstrap(Random& random) {
  gaps_.resize(size_ + 1);
  for (double& gap : gaps_) gap = 1 - random.uniform();
  kernels().log(gaps_.data(), gaps_.size());
  std::partial_sum(gaps_.begin(), gaps_.end(), gaps_.begin());
  const double scale =
      std::accumulate(multipliers_.begin(), multipliers_.end(), 0.0) / gaps_.back();
  // Draws are compared four at a time, since a loop's length would be mispredicted at every row.
  constexpr std::size_t group = 4;
  gaps_.pop_back();
  for (double& place : gaps_) place *= scale;
  gaps_.insert(gaps_.end(), group, HUGE_VAL);
  rows_.resize(examples_.size());
  double covered = 0;
  std::size_t next = 0, drawn = 0;
  for (const Row row : examples_.all()) {
    covered += multipliers_[row];
    const std::size_t first = next;
    for (std::size_t found = group; found == group; next += found) {
      found = 0;
      for (std::size_t k = 0; k < group; ++k) found += gaps_[next + k] < covered;
    }
    rows_[drawn] = row;
    drawn += next > first;
    multipliers_[row] = static_cast<double>(next - first) / multipliers_[row];
  }
  rows_.resize(drawn);
}

// Each class gives as many rows as the smallest has, and they stand for its whole weight.
void Sampler::balance(Random& random) {
  const std::vector<Row>& start = examples_.class_start;
  std::size_t smallest = examples_.size();
  for (std::size_t k = 0; k + 1 < start.size(); ++k)
    smallest = std::min<std::size_t>(smallest, start[k + 1] - start[k]);
  const std::size_t count = share_of(smallest);
  const auto weight_of = [&](Rows rows) {
    double total = 0;
    for (const Row row : rows) total += multipliers_[row];
    return total;
  };
  for (std::size_t k = 0; k + 1 < start.size(); ++k) {
    const RowRange range{start[k], start[k + 1]};
    choose(range, count, random);
    const Rows drawn = Rows(rows_).last(count);
    const double multiplier =
        weight_of(within(examples_.all(), range)) / std::max(weight_of(drawn), 1e-300);
    for (const Row row : drawn) multipliers_[row] = multiplier;
  }
  size_ = rows_.size();
}

}  // namespace adaboost_cpp
