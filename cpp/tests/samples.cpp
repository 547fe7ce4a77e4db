#include "samples.hpp"

#include <algorithm>
#include <cmath>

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

}  // namespace adaboost_cpp::tests
