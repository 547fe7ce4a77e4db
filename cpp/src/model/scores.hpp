// From leaves to raw scores, and from raw scores to classes and probabilities. With two classes a
// row has one score, the second class's lead; otherwise it has one per class.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// Raw scores tie if they are this close, relative to the most that they could be.
inline constexpr double score_tolerance = 1e-12;

/// Adds alpha times the value of node `leaves[i]` to row i of the scores.
void add_leaves(const History& kind, const double* values, const std::int32_t* leaves,
                std::size_t rows, double alpha, double* scores);

/// The lowest class that ties for the top score.
inline std::size_t top_class(const double* scores, std::size_t classes, double tolerance) {
  if (classes == 2) return scores[0] > tolerance;
  const double floor = *std::max_element(scores, scores + classes) - tolerance;
  std::size_t top = 0;
  while (scores[top] < floor) ++top;
  return top;
}

/// Makes scores that tie for the top equal, so that everything derived from them agrees.
void settle_ties(double* scores, std::size_t rows, std::size_t classes, double tolerance);

/// Turns a forest's sums over its trees into means. Other scores stay as they are.
inline void average_if_forest(const History& kind, std::size_t trees, double* scores,
                              std::size_t rows) {
  for (std::size_t i = 0; kind.is_forest() && i < rows * kind.outputs(); ++i)
    scores[i] /= static_cast<double>(trees);
}

/// A forest's probabilities, from its sums over the trees.
void to_mean_shares(const History& forest, const double* sums, std::size_t rows, double* out);

/// The softmax of 2 * temperature * scores, with one column per class.
void to_probabilities(const double* scores, std::size_t rows, std::size_t classes,
                      double temperature, double* out);

}  // namespace adaboost_cpp
