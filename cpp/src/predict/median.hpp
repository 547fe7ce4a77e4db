// The weighted median of a row's predictions: the least one at which their weights, in order of
// value, reach half of the total. Leaves are ranked once, so no row has to be sorted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace adaboost_cpp {

class Median {
 public:
  Median() = default;
  Median(std::span<const double> values, std::span<const double> weights);

  /// For `rows` rows of the first `learners` learners. A learner's predictions are given as
  /// positions in `values`, and start `stride` after those of the one before.
  void find(const std::int32_t* positions, std::size_t stride, std::size_t learners,
            std::size_t rows, double* out) const;

 private:
  std::vector<double> sorted_;
  std::vector<std::int32_t> rank_;
  std::vector<std::int64_t> weights_;  ///< In fixed point.
  std::vector<std::int64_t> halves_;   ///< By learner: half of the weight up to and with it.
};

/// The medians of finite predictions that are given as `rows` values per learner.
void median_of_rows(const double* predictions, std::size_t rows, std::span<const double> weights,
                    double* out);

}  // namespace adaboost_cpp
