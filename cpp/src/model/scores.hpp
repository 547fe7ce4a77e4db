// From leaves to raw scores, and from raw scores to classes. With two classes a row
// has one score, the second class's lead; otherwise it has one per class.
#pragma once

#include <cstddef>
#include <cstdint>

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// Raw scores tie if they are this close, relative to the most that they could be.
inline constexpr double score_tolerance = 1e-12;

/// Adds alpha times the value of node `leaves[i]` to row i of the scores. Of `kind`, only the form
/// and the classes are read.
void add_leaves(const History& kind, const double* values, const std::int32_t* leaves,
                std::size_t rows, double alpha, double* scores);

/// For up to `block_rows` rows: the lowest class that ties for the top score.
void top_classes(const double* scores, std::size_t rows, std::size_t classes, double tolerance,
                 std::int64_t* out);

inline std::size_t top_class(const double* scores, std::size_t classes, double tolerance) {
  std::int64_t found;
  top_classes(scores, 1, classes, tolerance, &found);
  return static_cast<std::size_t>(found);
}

}  // namespace adaboost_cpp
