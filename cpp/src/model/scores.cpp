#include "model/scores.hpp"

#include <algorithm>

#include "simd/kernels.hpp"

namespace adaboost_cpp {

void add_leaves(const History& kind, const double* values, const std::int32_t* leaves,
                std::size_t rows, double alpha, double* scores) {
  const std::size_t outputs = kind.outputs();
  if (!kind.has_votes())
    for (std::size_t i = 0; i < rows; ++i)
      for (std::size_t k = 0; k < outputs; ++k)
        scores[i * outputs + k] +=
            alpha * values[static_cast<std::size_t>(leaves[i]) * outputs + k];
  else if (kind.classes.size() == 2)
    for (std::size_t i = 0; i < rows; ++i) scores[i] += alpha * (2 * values[leaves[i]] - 1);
  else
    for (std::size_t i = 0; i < rows; ++i)
      scores[i * outputs + static_cast<std::size_t>(values[leaves[i]])] += alpha;
}

void top_classes(const double* scores, std::size_t rows, std::size_t classes, double tolerance,
                 std::int64_t* out) {
  if (classes == 1)
    std::fill_n(out, rows, 0);
  else
    kernels().top_classes({scores, rows, classes == 2 ? 1 : classes, tolerance}, out);
}

}  // namespace adaboost_cpp
