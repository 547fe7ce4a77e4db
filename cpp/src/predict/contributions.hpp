// What each leaf adds to a row's raw scores. The amounts are multiples of one power of two, so
// their sums are exact: every engine, in any order of the trees, gets the same bits.
#pragma once

#include <cstdint>
#include <vector>

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

struct Contributions {
  explicit Contributions(const Model& model);

  /// Adds `sign` times the contribution of `leaves[i]` to row i of the scores.
  void add(const std::int32_t* leaves, std::size_t rows, double* scores, double sign = 1) const {
    if (votes)
      for (std::size_t i = 0; i < rows; ++i)
        scores[i * outputs + static_cast<std::size_t>(votes[leaves[i]])] +=
            sign * amounts[leaves[i]];
    else if (outputs == 1)
      for (std::size_t i = 0; i < rows; ++i) scores[i] += sign * amounts[leaves[i]];
    else
      for (std::size_t i = 0; i < rows; ++i)
        for (std::size_t k = 0; k < outputs; ++k)
          scores[i * outputs + k] += sign * amounts[std::size_t(leaves[i]) * outputs + k];
  }

  std::size_t outputs;
  const double* votes = nullptr;  ///< Per node, if a leaf's one amount goes to one of many classes.
  std::vector<double> amounts;
  std::vector<double> tolerances;  ///< Per round: the tie tolerance of the scores so far.
};

}  // namespace adaboost_cpp
