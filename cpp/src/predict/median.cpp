#include "predict/median.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "model/scores.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

Median::Median(std::span<const double> values, std::span<const double> weights)
    : sorted_(values.begin(), values.end()) {
  std::ranges::sort(sorted_);
  sorted_.erase(std::unique(sorted_.begin(), sorted_.end()), sorted_.end());
  for (const double value : values)
    rank_.push_back(
        static_cast<std::int32_t>(std::ranges::lower_bound(sorted_, value) - sorted_.begin()));
  const int exponent = 60 - std::ilogb(std::accumulate(weights.begin(), weights.end(), 0.0));
  double total = 0;
  for (const double weight : weights) {
    weights_.push_back(static_cast<std::int64_t>(std::ldexp(weight, exponent)) | 1);
    total += static_cast<double>(weights_.back());
    halves_.push_back(static_cast<std::int64_t>(std::ceil(total * (0.5 - score_tolerance))));
  }
}

void Median::write_ranks(const std::int32_t* positions, std::size_t count,
                         std::int64_t* ranks) const {
  for (std::size_t i = 0; i < count; ++i) ranks[i] = rank_[positions[i]];
  std::fill(ranks + count, ranks + block_rows, 0);
}

void Median::find(const std::int64_t* ranks, std::size_t learners, std::size_t count,
                  double* out) const {
  std::int64_t found[block_rows];
  kernels().median_rank(ranks, weights_.data(), learners, halves_[learners - 1],
                        static_cast<int>(std::bit_width(sorted_.size() - 1)), count, found);
  for (std::size_t i = 0; i < count; ++i) out[i] = sorted_[found[i]];
}

void median_of_rows(const double* predictions, std::size_t rows, std::span<const double> weights,
                    double* out) {
  std::vector<double> values;
  std::vector<std::int64_t> ranks(weights.size() * block_rows);
  std::int32_t positions[block_rows];
  for (std::size_t begin = 0; begin < rows; begin += block_rows) {
    const std::size_t count = std::min(block_rows, rows - begin);
    values.clear();
    for (std::size_t k = 0; k < weights.size(); ++k)
      values.insert(values.end(), predictions + k * rows + begin,
                    predictions + k * rows + begin + count);
    const Median median(values, weights);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      std::iota(positions, positions + count, static_cast<std::int32_t>(k * count));
      median.write_ranks(positions, count, ranks.data() + k * block_rows);
    }
    median.find(ranks.data(), weights.size(), count, out + begin);
  }
}

}  // namespace adaboost_cpp
