#include "predict/outputs.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "model/scores.hpp"
#include "predict/blocks.hpp"
#include "runtime/buffer.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/require.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {
namespace {

// scikit-learn's scale: a vote counts 1 for its class and -1 / (K - 1) for each other. Only
// classes with weight count toward K.
Line decision_line(const Stage& stage) {
  const DecisionScale scale = stage.history.form.decision_scale;
  if (scale == DecisionScale::raw) return {};
  const std::size_t all = stage.history.classes.size();
  const auto classes = static_cast<double>(
      std::max(all - stage.history.weightless.size(), std::min<std::size_t>(all, 2)));
  if (all > 2 && stage.history.has_votes())
    return {stage.total_alpha, classes / (classes - 1) / stage.total_alpha, 1, -1 / (classes - 1)};
  const bool per_class = classes <= 2 || scale == DecisionScale::symmetric;
  return {0, (per_class ? 2 * (classes - 1) : 1) / stage.total_alpha};
}

// A forest's outputs are means over its trees.
void write_means(const Stage& stage, Output output, const Sums& sums, double* out) {
  kernels().settle(sums, {}, out);
  const auto trees = static_cast<double>(stage.rounds);
  if (output == Output::probabilities && stage.history.classes.size() == 2)
    for (std::size_t row = sums.rows; row-- > 0;) {
      const double lead = out[row];
      out[2 * row] = (trees - lead) / (2 * trees);
      out[2 * row + 1] = (trees + lead) / (2 * trees);
    }
  else
    for (std::size_t i = 0; i < sums.rows * sums.columns; ++i) out[i] /= trees;
}

// Turns a softmax over all classes into one over those with weight.
void drop_weightless(const History& history, std::size_t rows, double* probabilities) {
  const std::size_t classes = history.classes.size();
  for (double* row = probabilities; row < probabilities + rows * classes; row += classes) {
    for (const std::int32_t k : history.weightless) row[k] = 0;
    const double total = std::accumulate(row, row + classes, 0.0);
    for (std::size_t k = 0; k < classes; ++k) row[k] /= total;
  }
}

double log_odds_factor(const History& history, std::size_t rounds) {
  return (history.form.link == Link::half_logit ? 2 : 1) *
         (history.temperature.empty() ? 1 : history.temperature[rounds - 1]);
}

void write_block(const Stage& stage, Output output, const Sums& sums, double* out) {
  const History& history = stage.history;
  if (history.is_forest())
    write_means(stage, output, sums, out);
  else if (output != Output::probabilities)
    kernels().settle(sums, output == Output::decisions ? decision_line(stage) : Line{}, out);
  else if (history.classes.size() == 1)
    std::fill_n(out, sums.rows, 1);
  else {
    kernels().softmax(sums, log_odds_factor(history, stage.rounds), out);
    if (!history.weightless.empty()) drop_weightless(history, sums.rows, out);
  }
  if (output == Output::targets && history.form.link == Link::log) kernels().exp(out, sums.rows);
}

// The base score comes last, so that a large one costs the sum of the trees no precision. The
// result lasts until the thread's next call.
const double* add_base_score(const History& history, const double* sums, std::size_t rows) {
  const std::vector<double>& base = history.base_score;
  if (base.empty()) return sums;
  auto& storage = per_thread<Buffer<double>, struct BasedScores>();
  double* scores = storage.reserve(rows * base.size());
  for (std::size_t k = 0; k < base.size(); ++k)
    for (std::size_t i = k; i < rows * base.size(); i += base.size()) scores[i] = sums[i] + base[k];
  return scores;
}

}  // namespace

void require_classes(const History& history) {
  require(!history.is_regression(),
          "A regression model has no classes; predict_targets gives its predictions.");
}

std::size_t columns_of(const History& history, Output output) {
  if (output == Output::targets)
    require(history.is_regression(), "A classifier has no targets; predict gives its labels.");
  else if (output != Output::raw_score)
    require_classes(history);
  return output == Output::probabilities ? history.classes.size() : history.outputs();
}

void write_output(const Stage& stage, Output output, const double* sums, std::size_t rows,
                  double* out) {
  const std::size_t outputs = stage.history.outputs();
  const std::size_t columns = columns_of(stage.history, output);
  const double tolerance = stage.history.classes.size() > 1 ? stage.tolerance : -1;
  each_block(rows, [&](std::size_t first, std::size_t size) {
    const double* scores = add_base_score(stage.history, sums + first * outputs, size);
    write_block(stage, output, {scores, size, outputs, tolerance, stage.cold},
                out + first * columns);
  });
}

void write_class_index(const Stage& stage, const double* sums, std::size_t rows,
                       std::int64_t* out) {
  each_block(rows, [&](std::size_t first, std::size_t size) {
    const History& history = stage.history;
    top_classes(add_base_score(history, sums + first * history.outputs(), size), size,
                history.classes.size(), stage.tolerance, out + first);
  });
}

void write_labels(const Stage& stage, const LabelTable& labels, const double* sums,
                  std::size_t rows, std::byte* out) {
  const auto write = [&, names = static_cast<const std::byte*>(labels.values)](auto bytes) {
    each_block(rows, [&](std::size_t first, std::size_t size) {
      std::int64_t classes[block_rows];
      write_class_index(stage, sums + first * stage.history.outputs(), size, classes);
      std::byte* to = out + first * bytes;
      for (std::size_t i = 0; i < size; ++i)
        std::memcpy(to + i * bytes, names + classes[i] * bytes, bytes);
    });
  };
  // A copy of a known size is one instruction, and any other is a call.
  switch (labels.bytes) {
    case 1:
      return write(std::integral_constant<std::size_t, 1>{});
    case 4:
      return write(std::integral_constant<std::size_t, 4>{});
    case 8:
      return write(std::integral_constant<std::size_t, 8>{});
    default:
      return write(labels.bytes);
  }
}

}  // namespace adaboost_cpp
