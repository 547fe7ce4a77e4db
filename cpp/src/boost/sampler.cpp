#include "boost/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adaboost_cpp {

Weights& Sampler::draw(Weights& weights, Random& random) {
  size_ = examples_.size();
  if (!draws_rows(options_)) return weights;
  if (!sample_) {
    sample_.emplace(examples_, weights.form(), weights.columns(), weights.root().counted, threads_);
    multipliers_.assign(examples_.size(), 1);
  }
  rows_.clear();
  size_ = share_of(examples_.size());
  switch (options_.sampling) {
    case Sampling::none:
      choose({0, static_cast<Row>(examples_.size())}, size_, random);
      break;
    case Sampling::bootstrap:
      bootstrap(weights, random);
      break;
    case Sampling::balanced:
      balance(weights, random);
      break;
  }
  sample_->take_sample(weights, rows_, multipliers_.data());
  return *sample_;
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
void Sampler::bootstrap(const Weights& weights, Random& random) {
  gaps_.resize(size_ + 1);
  for (double& gap : gaps_) gap = 1 - random.uniform();
  kernels().log(gaps_.data(), gaps_.size());
  std::partial_sum(gaps_.begin(), gaps_.end(), gaps_.begin());
  double total = 0;
  for (const Row row : examples_.all()) total += multipliers_[row] = weights.weight_of(row);
  const double scale = total / gaps_.back();
  double covered = 0;
  std::size_t next = 0;
  for (const Row row : examples_.all()) {
    covered += multipliers_[row];
    const std::size_t first = next;
    while (next < size_ && gaps_[next] * scale < covered) ++next;
    if (next == first) continue;
    rows_.push_back(row);
    multipliers_[row] = static_cast<double>(next - first) / multipliers_[row];
  }
}

// Each class gives as many rows as the smallest has, and they stand for its whole weight.
void Sampler::balance(const Weights& weights, Random& random) {
  const std::vector<Row>& start = examples_.class_start;
  std::size_t smallest = examples_.size();
  for (std::size_t k = 0; k + 1 < start.size(); ++k)
    smallest = std::min<std::size_t>(smallest, start[k + 1] - start[k]);
  const std::size_t count = share_of(smallest);
  const auto weight_of = [&](Rows rows) {
    double total = 0;
    for (const Row row : rows) total += weights.weight_of(row);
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
