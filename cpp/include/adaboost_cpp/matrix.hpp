// A read-only view of the caller's table of features. It owns nothing and is never written to.
// NaN is a missing value; infinities are ordinary values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace adaboost_cpp {

inline constexpr std::size_t max_rows = 2'000'000'000;
inline constexpr std::size_t max_columns = 100'000'000;

struct Matrix {
  enum class Layout { dense, csr, csc };

  /// Element (i, j) is at `values[i * row_stride + j * column_stride]`.
  template <class Value>
  static Matrix strided(const Value* values, std::size_t rows, std::size_t columns,
                        std::ptrdiff_t row_stride, std::ptrdiff_t column_stride) {
    static_assert(std::is_same_v<Value, float> || std::is_same_v<Value, double>);
    Matrix matrix;
    matrix.rows = rows;
    matrix.columns = columns;
    matrix.values = values;
    matrix.single_precision = std::is_same_v<Value, float>;
    matrix.row_stride = row_stride;
    matrix.column_stride = column_stride;
    return matrix;
  }

  template <class Value>
  static Matrix row_major(const Value* values, std::size_t rows, std::size_t columns) {
    return strided(values, rows, columns, static_cast<std::ptrdiff_t>(columns), 1);
  }

  template <class Value>
  static Matrix column_major(const Value* values, std::size_t rows, std::size_t columns) {
    return strided(values, rows, columns, 1, static_cast<std::ptrdiff_t>(rows));
  }

  /// CSR or CSC with `stored` entries. Indices may be unsorted, and duplicates add up.
  template <class Value, class Index, class Start>
  static Matrix sparse(Layout layout, const Value* values, const Index* indices,
                       const Start* starts, std::size_t stored, std::size_t rows,
                       std::size_t columns) {
    static_assert(std::is_integral_v<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8));
    static_assert(std::is_integral_v<Start> && (sizeof(Start) == 4 || sizeof(Start) == 8));
    Matrix matrix = strided(values, rows, columns, 0, 0);
    matrix.layout = layout;
    matrix.indices = {indices, sizeof(Index) == 8};
    matrix.starts = {starts, sizeof(Start) == 8};
    matrix.stored = stored;
    return matrix;
  }

  /// An array of 32-bit or 64-bit integers.
  struct Integers {
    const void* data = nullptr;
    bool wide = false;

    std::size_t operator[](std::size_t i) const {
      return static_cast<std::size_t>(wide ? static_cast<const std::int64_t*>(data)[i]
                                           : static_cast<const std::int32_t*>(data)[i]);
    }
  };

  Layout layout = Layout::dense;
  std::size_t rows = 0;
  std::size_t columns = 0;
  const void* values = nullptr;
  bool single_precision = false;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;
  Integers indices;
  Integers starts;
  std::size_t stored = 0;
};

}  // namespace adaboost_cpp
