#include "predict/outputs.hpp"

#include <algorithm>
#include <cmath>

#include "model/scores.hpp"
#include "runtime/require.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {
namespace {

double sum_of(const double* values, std::size_t count) {
  double even = 0;
  double odd = count % 2 ? values[count - 1] : 0;
  for (std::size_t k = 1; k < count; k += 2) {
    even += values[k - 1];
    odd += values[k];
  }
  return even + odd;
}

// A class that is behind stays behind, however small the temperature.
double exponent_of(const Stage& stage, double temperature, double deficit) {
  return deficit > stage.tolerance ? -std::max(2 * temperature * deficit, 1e-15) : 0;
}

void write_two_probabilities(const Stage stage, const double* sums, std::size_t rows, double* out) {
  const double temperature = stage.history.temperature[stage.rounds - 1];
  double odds[block_rows];
  for (std::size_t begin = 0; begin < rows; begin += block_rows) {
    const std::size_t count = std::min(block_rows, rows - begin);
    for (std::size_t i = 0; i < count; ++i)
      odds[i] = exponent_of(stage, temperature, std::abs(sums[begin + i]));
    kernels().exp(odds, count);
    for (std::size_t i = 0, row = begin; i < count; ++i, ++row) {
      const double likelier = 1 / (1 + odds[i]);
      const double other = odds[i] * likelier;
      out[2 * row] = sums[row] > 0 ? other : likelier;
      out[2 * row + 1] = sums[row] > 0 ? likelier : other;
    }
  }
}

// The softmax of 2 * temperature * sums.
void write_probabilities(const Stage stage, const double* sums, std::size_t rows, double* out) {
  const std::size_t classes = stage.history.classes.size();
  if (classes == 2) return write_two_probabilities(stage, sums, rows, out);
  const double temperature = stage.history.temperature[stage.rounds - 1];
  for (std::size_t first = 0; first < rows * classes; first += classes) {
    const double top = top_score(sums + first, classes);
    for (std::size_t k = first; k < first + classes; ++k)
      out[k] = exponent_of(stage, temperature, top - sums[k]);
  }
  kernels().exp(out, rows * classes);
  for (double* own = out; own < out + rows * classes; own += classes) {
    const double scale = 1 / sum_of(own, classes);
    for (std::size_t k = 0; k < classes; ++k) own[k] *= scale;
  }
}

// Scores that tie for the top become equal, so that everything derived from them agrees.
void write_settled(const Stage stage, const double* sums, std::size_t rows, double* out) {
  const std::size_t classes = stage.history.classes.size();
  if (classes <= 2) {
    const double tolerance = classes == 2 ? stage.tolerance : -1;
    for (std::size_t row = 0; row < rows; ++row)
      out[row] = std::abs(sums[row]) > tolerance ? sums[row] : 0;
    return;
  }
  for (std::size_t first = 0; first < rows * classes; first += classes) {
    const double top = top_score(sums + first, classes);
    for (std::size_t k = first; k < first + classes; ++k)
      out[k] = top - sums[k] > stage.tolerance ? sums[k] : top;
  }
}

// scikit-learn's scale: a vote counts 1 for its class and -1 / (K - 1) for each other.
void scale_as_decisions(const Stage& stage, double* scores, std::size_t rows) {
  const std::size_t classes = stage.history.classes.size();
  const auto others = static_cast<double>(classes - 1);
  if (classes <= 2 || !stage.history.has_votes()) {
    const bool per_class = classes <= 2 || stage.history.algorithm == Algorithm::samme_r;
    const double factor = (per_class ? 2 * others : 1) / stage.total_alpha;
    for (std::size_t i = 0; i < rows * stage.history.outputs(); ++i) scores[i] *= factor;
    return;
  }
  const double against = 1 / others;
  for (double* own = scores; own < scores + rows * classes; own += classes) {
    // The votes' own sum is the total alpha too, and keeps a share of 1 exact.
    const double total = sum_of(own, classes);
    for (std::size_t k = 0; k < classes; ++k) {
      const double share = own[k] / total;
      own[k] = share + (share - 1) * against;
    }
  }
}

}  // namespace

std::size_t columns_of(const History& history, Output output) {
  require(output == Output::raw_score || !history.is_regression(),
          "A regression model has no classes; raw_score gives its predictions.");
  return output == Output::probabilities ? history.classes.size() : history.outputs();
}

void write_output(const Stage& stage, Output output, const double* sums, std::size_t rows,
                  double* out) {
  const History& history = stage.history;
  if (output == Output::probabilities && !history.is_forest())
    return write_probabilities(stage, sums, rows, out);
  write_settled(stage, sums, rows, out);
  if (!history.is_forest()) {
    if (output == Output::decisions) scale_as_decisions(stage, out, rows);
    return;
  }
  // A forest's outputs are means over its trees.
  const auto trees = static_cast<double>(stage.rounds);
  if (output == Output::probabilities && history.classes.size() == 2)
    for (std::size_t row = rows; row-- > 0;) {
      const double lead = out[row];
      out[2 * row] = (trees - lead) / (2 * trees);
      out[2 * row + 1] = (trees + lead) / (2 * trees);
    }
  else
    for (std::size_t i = 0; i < rows * history.outputs(); ++i) out[i] /= trees;
}

void write_class_index(const Stage& stage, const double* sums, std::size_t rows,
                       std::int64_t* out) {
  const std::size_t classes = stage.history.classes.size();
  const std::size_t outputs = stage.history.outputs();
  const double tolerance = stage.tolerance;
  for (std::size_t row = 0; row < rows; ++row)
    out[row] = static_cast<std::int64_t>(top_class(sums + row * outputs, classes, tolerance));
}

}  // namespace adaboost_cpp
