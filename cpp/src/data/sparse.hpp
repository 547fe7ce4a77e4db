// Checks on matrix views, and sparse copies with sorted indices and no duplicates.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/matrix.hpp"
#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Calls `body` with the matrix's values as `const float*` or `const double*`.
template <class Body>
decltype(auto) with_values(const Matrix& matrix, Body&& body) {
  if (matrix.single_precision) return body(static_cast<const float*>(matrix.values));
  return body(static_cast<const double*>(matrix.values));
}

void check_row_count(std::size_t rows, const char* name);
/// Throws unless the shape is within the limits and the arrays exist.
void check_matrix(const Matrix& matrix, const char* name);

/// A sparse matrix that owns some or all of its arrays. A line is a row of CSR, or a column of CSC.
struct Compressed {
  std::vector<std::int64_t> starts;
  Buffer<Row> indices;
  Buffer<double> values;
  Matrix view;
  bool ascending = true;  ///< Whether the indices rise strictly in every line.
};

/// Copies a sparse matrix's starts and indices, and throws unless they are in range. Another thread
/// may write to the caller's arrays, so only a copy stays valid. The values are not copied.
Compressed copy_structure(const Matrix& matrix, const char* name);

/// CSR as CSC or the reverse, without zeros. `lines` picks and renumbers the lines that are read;
/// if it is empty, all are. `matrix` must be the view of a Compressed.
Compressed flip(const Matrix& matrix, std::span<const Row> lines = {});

}  // namespace adaboost_cpp
