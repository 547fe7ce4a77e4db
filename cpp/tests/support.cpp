#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adaboost_cpp::tests {
namespace {

double draw_cell(std::size_t column, Dice& dice) {
  const double value = static_cast<float>(2 * dice.uniform() - 1);
  if (column % 6 == 1) return dice.below(5) ? value : nan;
  if (column % 6 == category_column) return dice.below(12) ? double(dice.below(7) * 3) : nan;
  if (column % 6 == 3) return dice.below(5) ? 0 : value;
  if (column % 6 == 4) return std::round(4 * value);
  return column % 6 == 5 ? 3 : value;
}

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_classes(const Predictor& predictor, const Matrix& x) {
  const std::vector<std::int32_t>& classes = predictor.model().history().classes;
  const std::vector<double> probabilities = predictor.predict_proba(x);
  const std::vector<std::int32_t> labels = predictor.predict(x);
  for (std::size_t row = 0; row < x.rows; ++row) {
    const double* first = probabilities.data() + row * classes.size();
    const double* last = first + classes.size();
    REQUIRE(std::abs(std::accumulate(first, last, 0.0) - 1) < 1e-8);
    REQUIRE(labels[row] == classes[std::max_element(first, last) - first]);
  }
}

}  // namespace

Sample::Sample(std::size_t row_count, std::size_t column_count, int classes, std::uint64_t seed)
    : rows(row_count), columns(column_count) {
  Dice dice(seed);
  values.reserve(rows * columns);
  for (std::size_t row = 0; row < rows; ++row) {
    double target = dice.uniform() / 2;
    for (std::size_t column = 0; column < columns; ++column) {
      const double cell = values.emplace_back(draw_cell(column, dice));
      if (column == 0) target += cell;
      if (column == 1) target += std::isnan(cell) ? 0.5 : cell / 2;
      if (column == category_column) target += std::fmod(cell, 2) == 1 ? 0.4 : -0.4;
    }
    targets.push_back(target);
    const int position = std::clamp(static_cast<int>((target + 1) * classes / 2.5), 0, classes - 1);
    labels.push_back(10 * position - 3);
  }
}

SparseCopy::SparseCopy(const Sample& sample, Matrix::Layout layout) {
  const bool by_row = layout == Matrix::Layout::csr;
  for (std::size_t line = 0; line < (by_row ? sample.rows : sample.columns); ++line) {
    for (std::size_t index = 0; index < (by_row ? sample.columns : sample.rows); ++index) {
      const double value =
          sample.values[by_row ? line * sample.columns + index : index * sample.columns + line];
      if (value == 0) continue;
      values.push_back(value);
      indices.push_back(static_cast<std::int32_t>(index));
    }
    starts.push_back(static_cast<std::int64_t>(values.size()));
  }
  // With no spare capacity, AddressSanitizer sees a read past the end.
  values.shrink_to_fit();
  indices.shrink_to_fit();
  starts.shrink_to_fit();
  matrix = Matrix::sparse(layout, values.data(), indices.data(), starts.data(), values.size(),
                          sample.rows, sample.columns);
}

Options options_for(Algorithm algorithm, int max_depth, int rounds) {
  Options options;
  options.algorithm = algorithm;
  options.max_depth = max_depth;
  options.n_estimators = rounds;
  options.categorical_features = {category_column};
  return options;
}

bool is_regression(Algorithm algorithm) { return History(algorithm).is_regression(); }

bool identical(const Model& first, const Model& second) {
  const auto bytes_of = [](const Model& model) {
    std::string bytes = std::to_string(model.n_features()) + name_of(model.history().algorithm);
    const auto append = [&](const char* name, const auto& array) {
      const auto* begin = reinterpret_cast<const char*>(array.data());
      bytes.append(name).append(begin, begin + array.size() * sizeof array[0]);
    };
    History::each_array(model.history(), append);
    Trees::each_array(model.trees(), append);
    return bytes;
  };
  return bytes_of(first) == bytes_of(second);
}

void check_predictions(const Model& model, const Matrix& x) {
  const Predictor predictor(model);
  const std::vector<double> scores = predictor.raw_score(x);
  REQUIRE(all_finite(scores));
  REQUIRE(all_finite(model.feature_importances()));
  if (!model.history().is_regression()) check_classes(predictor, x);

  if (x.layout != Matrix::Layout::csc) {
    Matrix first_row = x;
    first_row.rows = 1;
    const std::vector<double> alone = predictor.raw_score(first_row);
    REQUIRE(std::equal(alone.begin(), alone.end(), scores.begin()));
  }
  std::vector<double> staged(scores.size());
  for (Stages stages(predictor, x); stages.next(staged.data());) REQUIRE(all_finite(staged));
  REQUIRE(staged == scores);

  std::vector<std::int32_t> leaves(x.rows);
  predictor.apply(x, 0, leaves.data());
  for (const std::int32_t leaf : leaves) REQUIRE(model.trees().feature.at(leaf) == -1);
  REQUIRE(all_finite(Predictor(model.truncate(1)).raw_score(x)));
}

void check_mentions(const std::string& message, const std::string& part) {
  INFO("expected '", part, "' in: ", message);
  CHECK(message.find(part) != std::string::npos);
}

}  // namespace adaboost_cpp::tests
