// Generated tables, which have the same bits on every platform.
#pragma once

#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "adaboost_cpp/adaboost_cpp.hpp"

namespace adaboost_cpp::tests {

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Unlike the standard distributions, it gives the same numbers everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// Features are row-major, and exact as floats.
struct Sample {
  /// Columns cycle through: smooth, smooth with gaps, categories, mostly zero, ties, constant.
  Sample(std::size_t row_count, std::size_t column_count, int classes, std::uint64_t seed = 0);

  Matrix matrix() const { return Matrix::row_major(values.data(), rows, columns); }
  Dataset dataset() const { return dataset(matrix()); }
  Dataset dataset(const Matrix& features) const {
    return {features, labels.data(), targets.data(), weights.empty() ? nullptr : weights.data()};
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<double> values;
  std::vector<std::int32_t> labels;
  std::vector<double> targets;
  std::vector<double> weights;
};

inline constexpr int category_column = 2;

/// A sample's features as CSR or CSC.
struct SparseCopy {
  SparseCopy(const Sample& sample, Matrix::Layout layout);
  SparseCopy(const SparseCopy&) = delete;

  std::vector<double> values;
  std::vector<std::int32_t> indices;
  std::vector<std::int64_t> starts{0};
  Matrix matrix;
};

template <class Enum>
std::vector<Enum> every() {
  std::vector<Enum> all;
  for (const char* name : names_of(Enum{})) all.push_back(from_name<Enum>(name));
  return all;
}

/// For a Sample of three columns or more.
Options options_for(Algorithm algorithm, int max_depth = 2, int rounds = 6);
bool is_regression(Algorithm algorithm);

}  // namespace adaboost_cpp::tests
