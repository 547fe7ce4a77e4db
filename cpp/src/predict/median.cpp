#include "predict/median.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "data/sort.hpp"
#include "model/scores.hpp"
#include "predict/blocks.hpp"
#include "runtime/per_thread.hpp"

namespace adaboost_cpp {

Median::Median(std::span<const double> values, std::span<const double> weights)
    : rank_(values.size()) {
  std::vector<Valued> order(values.size());
  for (Row i = 0; i < values.size(); ++i) order[i] = {values[i], i};
  ValueSorter().sort(order);
  for (const auto& [value, position] : order) {
    if (sorted_.empty() || sorted_.back() != value) sorted_.push_back(value);
    rank_[position] = static_cast<std::int32_t>(sorted_.size() - 1);
  }
  const int exponent = 60 - std::ilogb(std::accumulate(weights.begin(), weights.end(), 0.0));
  double total = 0;
  for (const double weight : weights) {
    weights_.push_back(static_cast<std::int64_t>(std::ldexp(weight, exponent)) | 1);
    total += static_cast<double>(weights_.back());
    halves_.push_back(static_cast<std::int64_t>(std::ceil(total * (0.5 - score_tolerance))));
  }
}

void Median::find(const std::int32_t* positions, std::size_t stride, std::size_t learners,
                  std::size_t rows, double* out) const {
  auto& storage = per_thread<Buffer<std::int64_t>, struct Ranks>();
  std::int64_t* ranks = storage.reserve(learners * block_rows);
  each_block(rows, [&](std::size_t first, std::size_t size) {
    for (std::size_t k = 0; k < learners; ++k) {
      std::int64_t* own = ranks + k * block_rows;
      for (std::size_t i = 0; i < size; ++i) own[i] = rank_[positions[k * stride + first + i]];
      std::fill(own + size, own + block_rows, 0);
    }
    std::int64_t found[block_rows];
    kernels().median_rank(ranks, weights_.data(), learners, halves_[learners - 1],
                          static_cast<int>(std::bit_width(sorted_.size() - 1)), size, found);
    for (std::size_t i = 0; i < size; ++i) out[first + i] = sorted_[found[i]];
  });
}

void median_of_rows(const double* predictions, std::size_t rows, std::span<const double> weights,
                    double* out) {
  std::vector<double> values;
  std::vector<std::int32_t> positions(weights.size() * block_rows);
  std::iota(positions.begin(), positions.end(), 0);
  each_block(rows, [&](std::size_t first, std::size_t size) {
    values.clear();
    for (std::size_t k = 0; k < weights.size(); ++k)
      std::copy_n(predictions + k * rows + first, size, std::back_inserter(values));
    Median(values, weights).find(positions.data(), size, weights.size(), size, out + first);
  });
}

}  // namespace adaboost_cpp
