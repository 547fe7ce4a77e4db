#include "model/scores.hpp"

#include <numeric>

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

void settle_ties(double* scores, std::size_t rows, std::size_t classes, double tolerance) {
  if (classes == 2) {
    for (std::size_t row = 0; row < rows; ++row)
      scores[row] = std::abs(scores[row]) > tolerance ? scores[row] : 0;
    return;
  }
  for (double* own = scores; own < scores + rows * classes; own += classes) {
    double top = own[0];
    for (std::size_t k = 1; k < classes; ++k) top = std::max(top, own[k]);
    for (std::size_t k = 0; k < classes; ++k) own[k] = own[k] < top - tolerance ? own[k] : top;
  }
}

void to_mean_shares(const History& forest, const double* sums, std::size_t rows, double* out) {
  const auto trees = static_cast<double>(forest.rounds());
  const std::size_t classes = forest.classes.size();
  if (classes != 2)
    for (std::size_t i = 0; i < rows * classes; ++i) out[i] = sums[i] / trees;
  else
    for (std::size_t row = 0; row < rows; ++row) {
      out[2 * row] = (trees - sums[row]) / (2 * trees);
      out[2 * row + 1] = (trees + sums[row]) / (2 * trees);
    }
}

void to_probabilities(const double* scores, std::size_t rows, std::size_t classes,
                      double temperature, double* out) {
  // A class that is behind stays behind, however small the temperature.
  const auto exponent = [=](double deficit) {
    return deficit > 0 ? -std::max(2 * temperature * deficit, 1e-15) : 0;
  };
  if (classes == 2) {
    double odds[block_rows];
    for (std::size_t begin = 0; begin < rows; begin += block_rows) {
      const std::size_t count = std::min(block_rows, rows - begin);
      for (std::size_t i = 0; i < count; ++i) odds[i] = exponent(std::abs(scores[begin + i]));
      kernels().exp(odds, count);
      for (std::size_t i = 0, row = begin; i < count; ++i, ++row) {
        const std::size_t top = scores[row] > 0;
        const double likelier = 1 / (1 + odds[i]);
        out[2 * row + top] = likelier;
        out[2 * row + 1 - top] = odds[i] * likelier;
      }
    }
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const double* own = scores + row * classes;
    double top = own[0];
    for (std::size_t k = 1; k < classes; ++k) top = std::max(top, own[k]);
    for (std::size_t k = 0; k < classes; ++k) out[row * classes + k] = exponent(top - own[k]);
  }
  kernels().exp(out, rows * classes);
  for (double* own = out; own < out + rows * classes; own += classes) {
    const double scale = 1 / std::accumulate(own, own + classes, 0.0);
    for (std::size_t k = 0; k < classes; ++k) own[k] *= scale;
  }
}

}  // namespace adaboost_cpp
